/* What one must ask a server in order to read its files. Each call retries as server_run() does. */
#pragma once

#include "iotdb/catalog.h"
#include "model/selection.h"

/* One copy of a data region. */
typedef struct {
    char *database, *region;
    char *node_id, *host, *port; /* of the DataNode that has it */
    bool whole;                  /* it is not being added or removed */
    bool leader;
} Replica;

/* A GArray of Replica, of the tree model and maybe of the table model too. */
GArray *storage_replicas(Server *server, bool with_tables, GError **error);

/* Returns once the databases' memtables are in sealed files. NULL stands for all databases of both models. */
bool storage_flush(Server *server, const char *const *databases, GError **error);

/* Adds the TTLs of the selected tables that the login is shown, and sets `any` if there is such a table. */
bool storage_add_table_ttls(Server *server, const Selection *selection, Ttls *ttls, bool *any, GError **error);
bool ttls_know_table(const Ttls *ttls, const char *database, const char *table);
int64_t ttls_first_alive_in_table(const Ttls *ttls, const char *database, const char *table);

/* Calls `visit` with the full path and type of each series that matches `pattern`, which is ready for a statement. It
 * takes one query, where catalog_list_series() takes several. After a retry a series may be visited again. */
typedef void (*TypeVisit)(const char *path, DataType type, void *context);
bool storage_list_types(Server *server, const char *pattern, TypeVisit visit, void *context, GError **error);
