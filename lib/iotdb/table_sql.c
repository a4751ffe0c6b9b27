#include "iotdb/table_sql.h"

#include "iotdb/session.h"

/* A connection of its own, since 2.0.1 cannot change a session's dialect. */
Connection *connection_tables(Connection *connection, GError **error)
{
    FrameTransport *transport = connection->rpc.transport;
    if (!connection->tables)
        connection->tables =
            connection_open(connection->login, connection->node, DIALECT_TABLE, transport->watch, error);
    if (!connection->tables) /* whatever answers there next must show again that it is the same cluster */
        g_clear_pointer(&transport->link, link_free);
    return connection->tables;
}

typedef struct {
    ServerAttempt attempt;
    void *context;
} Errand;

static bool attempt_in_tables(Connection *connection, void *context, GError **error)
{
    const Errand *errand = context;
    Connection *tables = connection_tables(connection, error);
    return tables && errand->attempt(tables, errand->context, error);
}

bool server_run_tables(Server *server, ServerAttempt attempt, void *context, GError **error)
{
    return server_run(server, attempt_in_tables, &(Errand){ attempt, context }, error);
}

bool server_has_early_tables(const Server *server)
{
    return g_regex_match_simple("^2\\.0\\.[01]\\b", server_facts(server)->version, 0, 0);
}

void sql_append_name(GString *sql, const char *name)
{
    sql_append_quoted(sql, name, '"');
}

void sql_append_table(GString *sql, const char *database, const char *table)
{
    sql_append_name(sql, database);
    g_string_append_c(sql, '.');
    sql_append_name(sql, table);
}

void sql_append_text(GString *sql, const char *text)
{
    if (text)
        sql_append_quoted(sql, text, '\'');
    else
        g_string_append(sql, "NULL");
}

GString *statement_about(const char *start, const Change *change)
{
    GString *sql = g_string_new(start);
    if (change->table)
        sql_append_table(sql, change->database, change->table);
    else
        sql_append_name(sql, change->database);
    return sql;
}

void sql_append_column(GString *sql, const TableColumn *column)
{
    sql_append_name(sql, column->name);
    g_string_append_printf(sql, " %s %s", type_name(column->type), column_role_name(column->role));
}

void sql_append_device(GString *sql, const Device *device)
{
    g_string_append(sql, device->tag_count ? "" : "TRUE");
    for (size_t t = 0; t < device->tag_count; t++) {
        sql_append_name(g_string_append(sql, t ? " AND " : ""), device->tag_names[t]);
        sql_append_text(g_string_append(sql, device->tags[t] ? " = " : " IS "), device->tags[t]);
    }
}
