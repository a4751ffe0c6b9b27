/* Where three files hold a row of a table and the newest lacks a column, a server may give the value of the oldest,
 * even in a query of that one column. It does so only for a row that follows another in the result, and then depending
 * on which rows come before it. So a query of one time is right, and queries of random halves of the times disagree
 * with a stale value about every other try. */
#pragma once

#include "iotdb/table_query.h"
#include "model/rows.h"

/* Sets `doubtful` unless the server's account of such a query shows that it merges no three files. */
bool table_may_be_stale(Connection *tables, const Server *server, const Change *table, const TableQuery *query,
                        TimeRange range, bool *doubtful, GError **error);

/* Replaces the stale values in `held`: Rows of distinct devices, with the same columns, as a query gave them. */
bool table_recheck(Connection *tables, const Server *server, const Change *table, const GPtrArray *held,
                   GError **error);
