/* Statements and their results. Several queries may be open on one connection. */
#pragma once

#include "iotdb/server.h"
#include "model/device.h"
#include "model/vector.h"

typedef struct Query Query;

/* Some rows of a result, in its order. */
typedef struct {
    size_t rows;
    int64_t *times;  /* meaningless in a result without times */
    Vector *columns; /* in the order of the result's names, with their real types */
} ResultBlock;

/* Appends the text between quotes, and doubles those within it. Returns `sql`. */
GString *sql_append_quoted(GString *sql, const char *text, char quote);

/* Appends the series' path from below root, for a SELECT ... FROM root. */
void statement_append_series(GString *sql, const Device *device, const char *measurement);

/* Whether a condition for the range should name its end. If not, the caller minds it. */
bool query_may_name_end(const Server *server, TimeRange range);

/* Appends FROM and WHERE. Returns false if it had to leave out the end of the range, which the caller then minds. */
bool statement_append_range(GString *sql, const Server *server, TimeRange range);

/* Runs a statement that has no result. */
bool statement_run(Connection *connection, const char *sql, GError **error);

/* A query never times out for being read slowly, and holds a few MiB at most besides one row, however wide or long its
 * rows are. Free it before the attempt that opened it returns. */
Query *query_open(Connection *connection, const char *sql, GError **error);
void query_free(Query *query);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Query, query_free)

size_t query_width(const Query *query);
const char *query_column_name(const Query *query, size_t column);
DataType query_column_type(const Query *query, size_t column);

/* The column of that name, or -1. */
int query_find_column(const Query *query, const char *name);

/* A copy of a text value; NULL for a null, and for a column that is -1 or not text. */
char *result_string(const ResultBlock *block, int column, size_t row);

/* Sets `block` to the next rows, which live until the next call, or to NULL after the last. Never an empty block. */
bool query_next(Query *query, const ResultBlock **block, GError **error);
