#include "iotdb/storage.h"

#include "iotdb/show.h"
#include "iotdb/table_query.h"
#include "iotdb/ttl.h"
#include "model/path.h"

static void clear_replica(gpointer data)
{
    Replica *replica = data;
    g_free(replica->database);
    g_free(replica->region);
    g_free(replica->node_id);
    g_free(replica->host);
    g_free(replica->port);
}

typedef struct {
    GArray *replicas;
    bool with_tables;
} ReplicaListing;

static char *copy_field(const char *field)
{
    return g_strdup(field ? field : "");
}

static bool note_replica(char **fields, void *replicas, GError **error G_GNUC_UNUSED)
{
    if (strcmp(fields[0], "DataRegion") != 0)
        return true;
    Replica replica = { .database = copy_field(fields[1]),
                        .region = copy_field(fields[2]),
                        .node_id = copy_field(fields[3]),
                        .host = copy_field(fields[4]),
                        .port = copy_field(fields[5]),
                        .whole = g_strcmp0(fields[6], "Adding") != 0 && g_strcmp0(fields[6], "Removing") != 0,
                        .leader = g_strcmp0(fields[7], "Leader") == 0 };
    g_array_append_val((GArray *)replicas, replica);
    return true;
}

static bool show_replicas(Connection *connection, GArray *replicas, GError **error)
{
    static const char *const columns[] = { "Type",    "Database", "RegionId", "DataNodeId", "RpcAddress",
                                           "RpcPort", "Status",   "Role",     NULL };
    return show_rows(connection, "SHOW REGIONS", columns, note_replica, replicas, error);
}

static bool list_replicas(Connection *connection, void *context, GError **error)
{
    const ReplicaListing *listing = context;
    g_array_set_size(listing->replicas, 0);
    if (!show_replicas(connection, listing->replicas, error))
        return false;
    if (!listing->with_tables)
        return true;
    Connection *tables = connection_tables(connection, error);
    return tables && show_replicas(tables, listing->replicas, error);
}

GArray *storage_replicas(Server *server, bool with_tables, GError **error)
{
    g_autoptr(GArray) replicas = g_array_new(false, false, sizeof(Replica));
    g_array_set_clear_func(replicas, clear_replica);
    ReplicaListing listing = { replicas, with_tables && server_facts(server)->major >= 2 };
    return server_run(server, list_replicas, &listing, error) ? g_steal_pointer(&replicas) : NULL;
}

static bool run_statement(Connection *connection, void *sql, GError **error)
{
    return statement_run(connection, sql, error);
}

bool storage_flush(Server *server, const char *const *databases, GError **error)
{
    g_autoptr(GString) sql = g_string_new("FLUSH");
    for (size_t i = 0; databases && databases[i]; i++) {
        g_autofree char *quoted = path_to_sql(databases[i]);
        g_string_append_printf(sql, "%s %s", i ? "," : "", quoted);
    }
    return server_run(server, run_statement, sql->str, error);
}

/* No rule of the tree model looks like this, as no table's database starts with "root.". */
static char *table_rule(const char *database, const char *table)
{
    return g_strconcat(database, "/", table, NULL);
}

typedef struct {
    const Selection *selection;
    GPtrArray *tables;
} TableListing;

static bool list_tables(Connection *connection, void *context, GError **error)
{
    const TableListing *listing = context;
    g_ptr_array_set_size(listing->tables, 0);
    return tables_list_selected(connection, listing->selection, listing->tables, error);
}

bool storage_add_table_ttls(Server *server, const Selection *selection, Ttls *ttls, bool *any, GError **error)
{
    g_autoptr(GPtrArray) tables = change_list_new();
    if (server_has_tables(server, selection) &&
        !server_run_tables(server, list_tables, &(TableListing){ selection, tables }, error))
        return false;
    for (size_t i = 0; i < tables->len; i++) {
        const Change *table = tables->pdata[i];
        g_autofree char *rule = table_rule(table->database, table->table);
        ttls_set(ttls, rule, table->ttl_ms);
    }
    *any = tables->len > 0;
    return true;
}

bool ttls_know_table(const Ttls *ttls, const char *database, const char *table)
{
    g_autofree char *rule = table_rule(database, table);
    return ttls_has_rule(ttls, rule);
}

int64_t ttls_first_alive_in_table(const Ttls *ttls, const char *database, const char *table)
{
    g_autofree char *rule = table_rule(database, table);
    return ttls_first_alive(ttls, rule);
}

typedef struct {
    const char *sql;
    TypeVisit visit;
    void *context;
} TypeListing;

static bool note_type(char **fields, void *context, GError **error G_GNUC_UNUSED)
{
    const TypeListing *listing = context;
    DataType type;
    if (fields[1] && type_parse(fields[1], &type))
        listing->visit(fields[0], type, listing->context);
    return true;
}

static bool list_types(Connection *connection, void *context, GError **error)
{
    const TypeListing *listing = context;
    return show_rows(connection, listing->sql, (const char *[]){ "Timeseries", "DataType", NULL }, note_type, context,
                     error);
}

bool storage_list_types(Server *server, const char *pattern, TypeVisit visit, void *context, GError **error)
{
    g_autofree char *sql = g_strconcat("SHOW TIMESERIES ", pattern, NULL);
    return server_run(server, list_types, &(TypeListing){ sql, visit, context }, error);
}
