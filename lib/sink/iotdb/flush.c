#include "sink/iotdb/flush.h"

#include "iotdb/query.h"
#include "iotdb/show.h"
#include "model/path.h"

static gboolean meets_database(void *path, G_GNUC_UNUSED void *value, void *database)
{
    return path_is_within(path, database) || path_is_within(database, path);
}

static gboolean is_unflushed(void *path, G_GNUC_UNUSED void *times, void *courier)
{
    return !g_hash_table_find(((Courier *)courier)->flushed, meets_database, path);
}

typedef struct {
    GHashTable *touched;
    GPtrArray *databases;
} Search;

static bool note_database(char **fields, void *context, G_GNUC_UNUSED GError **error)
{
    const Search *search = context;
    if (g_hash_table_find(search->touched, meets_database, fields[0]))
        g_ptr_array_add(search->databases, g_strdup(fields[0]));
    return true;
}

static bool flush(Courier *courier, Connection *connection, GHashTable *touched, FlushKind kind, GError **error)
{
    g_autoptr(GPtrArray) databases = g_ptr_array_new_with_free_func(g_free);
    /* It asks every time, since a write creates databases. */
    if (!show_rows(connection, "SHOW DATABASES", (const char *[]){ "Database", NULL }, note_database,
                   &(Search){ touched, databases }, error))
        return false;
    /* Rows in a database that the login cannot see are reached by flushing all. */
    if (databases->len == 0 && kind != FLUSH_WRITTEN)
        return true;

    g_autoptr(GString) sql = g_string_new("FLUSH");
    for (guint i = 0; i < databases->len; i++) {
        g_autofree char *name = path_to_sql(databases->pdata[i]);
        g_string_append_printf(sql, "%s %s", i ? "," : "", name);
    }
    g_autoptr(GMutexLocker) alone = g_mutex_locker_new(&courier->target->flushing);
    if (!statement_run(connection, sql->str, error))
        return false;
    for (guint i = 0; i < databases->len; i++)
        g_hash_table_replace(courier->flushed, g_strdup(databases->pdata[i]), courier);
    return true;
}

bool courier_flush(Courier *courier, Connection *connection, GHashTable *touched, FlushKind kind, GError **error)
{
    if (kind == FLUSH_BEFORE_WRITING && !g_hash_table_find(touched, is_unflushed, courier))
        return true;
    g_autoptr(GError) fault = NULL;
    if (flush(courier, connection, touched, kind, &fault) ||
        (kind == FLUSH_IF_ALLOWED && g_error_matches(fault, PIPE_ERROR, PIPE_ERROR_DENIED)))
        return true;
    g_propagate_error(error, g_steal_pointer(&fault));
    return false;
}

/* The server checks the right before it looks for the database. */
static bool attempt_probe(Connection *connection, G_GNUC_UNUSED void *context, GError **error)
{
    g_autoptr(GError) fault = NULL;
    if (statement_run(connection, "FLUSH root.tspipe_no_such_database", &fault) || strstr(fault->message, "not exist"))
        return true;
    if (g_error_matches(fault, PIPE_ERROR, PIPE_ERROR_DENIED))
        return fail(error, PIPE_ERROR_DENIED,
                    "%s; tablets are durable only after a FLUSH, so grant %s that right, or send files", fault->message,
                    connection_user(connection));
    g_propagate_error(error, g_steal_pointer(&fault));
    return false;
}

bool flush_check_right(Server *server, GError **error)
{
    return server_run(server, attempt_probe, NULL, error);
}
