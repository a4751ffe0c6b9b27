/* Reading the results of SHOW and LIST row by row. */
#pragma once

#include "iotdb/query.h"

/* `fields` holds the chosen columns as text, NULL where null or absent. A visitor may change them in place. */
typedef bool (*RowVisit)(char **fields, void *context, GError **error);

#define COLUMNS(...) ((const char *[]){ __VA_ARGS__, NULL })

/* `names` ends with NULL; the first must be in the result. "A|B" is a column that versions name differently. */
bool show_rows(Connection *connection, const char *sql, const char *const *names, RowVisit visit, void *context,
               GError **error);

/* The named column of the last row, or NULL if there is none. */
bool show_value(Connection *connection, const char *sql, const char *name, char **value, GError **error);

/* Milliseconds, as a column shows them. NULL and INF are INT64_MAX. */
bool show_parse_ttl(const char *shown, int64_t *ms);

/* Clears `error` and is true if the login lacked a right. */
bool show_forgive_denial(GError **error);

/* The same if the server is too old to know the statement. */
bool show_forgive_age(const Connection *connection, GError **error);

/* The same in either case. */
bool show_forgive_refusal(const Connection *connection, GError **error);
