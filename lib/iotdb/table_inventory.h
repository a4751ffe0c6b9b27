/* The table model's catalogue as Changes. `tables` is a connection from connection_tables(). Each listing adds to
 * `items` what the login is shown, but for what is half made or half dropped. */
#pragma once

#include "iotdb/server.h"
#include "model/table_change.h"

/* Here each has its TTL as `ttl_ms`. `usual_ms` and `unusual` are as for inventory_databases(). */
bool inventory_table_databases(Connection *tables, GPtrArray *items, int64_t usual_ms, GPtrArray *unusual,
                               GError **error);

/* With their TTLs and comments, and as `tags` their other properties that are not the usual ones; but no
 * columns. The names of views go to `views`, if that is not NULL. */
bool inventory_tables(Connection *tables, const char *database, GPtrArray *items, GPtrArray *views, GError **error);

/* Gives a table its columns. The names of those of an unknown type go to `unknown`, if that is not NULL. */
bool inventory_columns(Connection *tables, Change *table, GPtrArray *unknown, GError **error);

/* From the names of a table's columns to its TableColumns, while those stay as they are. */
GHashTable *table_index_columns(const Change *table);

/* Calls `visit` for each device of a table that `clause` picks, such as " LIMIT 1" or "". It takes the change over.
 * `exact` is false if a tag or an attribute was cut at a NUL. */
typedef void (*DeviceVisit)(Change *device, bool exact, void *context);
bool inventory_devices(Connection *tables, const Change *table, const char *clause, DeviceVisit visit, void *context,
                       GError **error);

/* The own grants of a user or of a role, and the other is NULL. It takes the tree's connection, of any version. */
bool inventory_table_grants(Connection *connection, const char *user, const char *role, GPtrArray *items,
                            GError **error);

/* Those that the login has, also by its roles. Where a version has none, it adds one on any table. */
bool inventory_table_rights(Connection *tables, GPtrArray *items, GError **error);
