/* Queries about some devices of one table. A table is a CHANGE_TABLE with its columns. */
#pragma once

#include "iotdb/table_sql.h"
#include "model/selection.h"
#include "model/table_change.h"

/* The server reserves memory for each column of a query. */
#define TABLE_QUERY_FIELDS 100

/* Sets `found` to the table as it is now, without its TTL; or to NULL if there is none. */
bool table_fetch(Connection *tables, const char *database, const char *table, Change **found, GError **error);

/* Clears `error` and is true if the last statement named a database, table or column that is not there. */
bool table_forgive_absence(const Connection *tables, GError **error);

/* Whether it is worth asking the server for selected tables. */
static inline bool server_has_tables(const Server *server, const Selection *selection)
{
    return server_facts(server)->major >= 2 && selection_reaches_tables(selection);
}

/* Adds the selected tables that the login is shown to `tables`, with their TTLs but without their columns. */
bool tables_list_selected(Connection *connection, const Selection *selection, GPtrArray *tables, GError **error);

/* A condition for at least those times; empty for all. */
char *table_time_condition(const Change *table, const Server *server, TimeRange range);

typedef struct {
    const Device *device; /* its tags count by their names */
    TimeRange range;
    void *data; /* the caller's */
} TableItem;

typedef struct TableQuery TableQuery;

/* For as many of the first `*count` items as one statement can name, which `*count` then is. Results may have other
 * devices too. `most` says that the items are most of the table, which is then asked whole. It borrows the table. */
TableQuery *table_query_new(const Change *table, const TableItem *items, size_t *count, bool most);
void table_query_free(TableQuery *query);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableQuery, table_query_free)

typedef enum {
    TABLE_ROWS,         /* those of a device are in time order within a partition */
    TABLE_ROWS_ORDERED, /* and beyond it */
    TABLE_BY_DEVICE     /* one row of aggregates for each */
} ResultShape;

/* A statement for the tags and then `columns`. `times` is a condition, or empty. */
char *table_query_text(const TableQuery *query, const char *columns, const char *times, ResultShape shape);

/* Opens such a statement for the time and then the fields. PIPE_ERROR_NO_INPUT if one has another type. */
Query *table_query_rows(const TableQuery *query, Connection *tables, const TableColumn *fields, size_t width,
                        const char *times, ResultShape shape, GError **error);

/* Runs a statement TABLE_BY_DEVICE, and calls `visit` for each row. `width` is the number of `columns`. */
typedef bool (*TableRowVisit)(const ResultBlock *block, size_t row, void *context, GError **error);
bool table_query_aggregate(const TableQuery *query, Connection *tables, const char *columns, size_t width,
                           const char *times, TableRowVisit visit, void *context, GError **error);

/* The place of the first column after the tags in a result. */
size_t table_query_first_column(const TableQuery *query);

/* The device of a row of a result. PIPE_ERROR_DATA if a tag holds a NUL. */
Device *table_query_device(const TableQuery *query, const ResultBlock *block, size_t row, GError **error);

/* The index of the item that a row of a result is about, or -1. Sets `end` to the next row of another device. */
ssize_t table_query_find(TableQuery *query, const ResultBlock *block, size_t row, size_t *end);
