/* Reads the rows of some devices of one table. */
#pragma once

#include "iotdb/table_query.h"
#include "model/rows.h"

typedef struct {
    const Change *table;  /* as last seen */
    const GArray *fields; /* of TableColumn */
    bool most;            /* as for table_query_new() */
    bool fresh;           /* any value that a row has had will do, so none is checked for being stale */

    /* Is given some of the fields, in rows that may be null in all of them. Each field of an item comes in time order,
     * and each row once. It may change the rows. */
    bool (*take)(const TableItem *item, Rows *rows, void *context, GError **error);
    void *context;
} TableScan;

/* Retries as server_run() does. PIPE_ERROR_NO_INPUT if the table or a field is gone, or has another type. */
bool table_scan(Server *server, const TableScan *scan, const TableItem *items, size_t count, GError **error);
