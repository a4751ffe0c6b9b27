/* Asked for several columns of an aligned device or a table, a server gives stale values where three files overlap.
 * Only files of rows that came out of order overlap others, and the server tells how many of those a query meets. */
#pragma once

#include "iotdb/server.h"

/* Runs the query `sql`, which should be cheap, and sets `ordered` if it met no such file. A server that does not tell
 * leaves it false. Rows that are written later can only make a value as stale as the moment of this call. */
bool query_finds_order(Connection *connection, const char *sql, bool *ordered, GError **error);

/* The same, but sets `may` unless it shows that no row is in three files. */
bool query_may_merge_three(Connection *connection, const char *sql, bool *may, GError **error);
