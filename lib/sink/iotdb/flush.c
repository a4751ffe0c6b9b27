#include "sink/iotdb/flush.h"

#include "iotdb/rights.h"
#include "iotdb/show.h"
#include "iotdb/table_query.h"
#include "model/path.h"

#define EVERY_DATABASE "root"

static bool is_optional(FlushKind kind)
{
    return kind == FLUSH_IF_ALLOWED || kind == FLUSH_RECOUNT;
}

static gboolean meets_database(void *path, G_GNUC_UNUSED void *value, void *database)
{
    return path_is_within(path, database) || path_is_within(database, path);
}

typedef struct {
    GHashTable *touched;
    GHashTable *databases;
} Search;

static bool note_database(char **fields, void *context, G_GNUC_UNUSED GError **error)
{
    const Search *search = context;
    if (g_hash_table_find(search->touched, meets_database, fields[0]))
        g_hash_table_add(search->databases, g_strdup(fields[0]));
    return true;
}

static gboolean is_outside(void *path, G_GNUC_UNUSED void *times, void *databases)
{
    return !g_hash_table_find(databases, meets_database, path);
}

/* A cluster flushes the nodes that answer, and lists a status for each of the others. */
static const char *absentees_in(const GError *fault)
{
    static const char *const only_absentees =
        "\\[(TSStatus\\(code:1007, message:Failed to FLUSH on DataNode[^()]*\\([^()]*\\)[^()]*\\)(, )?)+\\]";
    return g_regex_match_simple(only_absentees, fault->message, 0, 0) ? strstr(fault->message, "[TSStatus") : NULL;
}

static bool run_flush(Courier *courier, Connection *connection, const char *sql, FlushKind kind, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) alone = g_mutex_locker_new(&courier->target->flushing);
    g_autofree char *before = g_steal_pointer(&courier->absentees);
    g_autoptr(GError) fault = NULL;
    if (statement_run(connection, sql, &fault))
        return true;
    courier->absentees = g_strdup(absentees_in(fault));
    if (courier->absentees && (kind == FLUSH_RECOUNT || g_strcmp0(before, courier->absentees) == 0))
        return true;
    g_propagate_error(error, g_steal_pointer(&fault));
    return false;
}

static bool flush_databases(Courier *courier, Connection *connection, GHashTable *databases, FlushKind kind,
                            GError **error)
{
    g_autoptr(GString) sql = g_string_new("FLUSH");
    const char *separator = " ";
    GHashTableIter each;
    g_hash_table_iter_init(&each, databases);
    for (void *name; g_hash_table_iter_next(&each, &name, NULL); separator = ", ") {
        g_autofree char *path = path_to_sql(name);
        g_string_append_printf(sql, "%s%s", separator, path);
    }

    return run_flush(courier, connection, g_hash_table_contains(databases, EVERY_DATABASE) ? "FLUSH" : sql->str, kind,
                     error);
}

/* The next attempt looks for the database again, and writes again what went with it. */
static bool retry_if_dropped(const Connection *connection, GError **error)
{
    return table_forgive_absence(connection, error) &&
           fail(error, PIPE_ERROR_UNREACHABLE, "%s: a database was dropped before its FLUSH",
                connection_name(connection));
}

static void note_flushed(void *name, G_GNUC_UNUSED void *value, void *courier)
{
    g_hash_table_add(((Courier *)courier)->flushed, g_strdup(name));
}

static bool flush_tree(Courier *courier, Connection *connection, GHashTable *touched, FlushKind kind, GError **error)
{
    if (g_hash_table_size(touched) == 0 ||
        (kind == FLUSH_BEFORE_WRITING && !g_hash_table_find(touched, is_outside, courier->flushed)))
        return true;

    /* It asks every time, since a write creates databases. */
    g_autoptr(GHashTable) databases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!show_rows(connection, "SHOW DATABASES", (const char *[]){ "Database", NULL }, note_database,
                   &(Search){ touched, databases }, error))
        return false;

    /* A database that the login cannot see is reached only by flushing all. Before a write it may not exist yet. */
    bool unseen = !is_optional(kind) && g_hash_table_find(touched, is_outside, databases);
    if (unseen && kind == FLUSH_BEFORE_WRITING && !rights_hide_schema(connection, &unseen, error))
        return false;
    if (unseen)
        g_hash_table_add(databases, g_strdup(EVERY_DATABASE));

    if (g_hash_table_size(databases) > 0 && !flush_databases(courier, connection, databases, kind, error))
        return retry_if_dropped(connection, error);
    g_hash_table_foreach(databases, note_flushed, courier);
    return true;
}

static bool flush_tables(Courier *courier, Connection *connection, const char *database, FlushKind kind, GError **error)
{
    if (kind == FLUSH_BEFORE_WRITING && g_hash_table_contains(courier->flushed, database))
        return true;
    Connection *tables = connection_tables(connection, error);
    if (!tables)
        return false;
    g_autoptr(GString) sql = g_string_new("FLUSH ");
    sql_append_name(sql, database);
    if (!run_flush(courier, tables, sql->str, kind, error))
        return (kind == FLUSH_WRITTEN ? retry_if_dropped : table_forgive_absence)(tables, error);
    g_hash_table_add(courier->flushed, g_strdup(database));
    return true;
}

static bool flush(Courier *courier, Connection *connection, GHashTable *touched, FlushKind kind, GError **error)
{
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) databases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTableIter each;
    g_hash_table_iter_init(&each, touched);
    for (void *key; g_hash_table_iter_next(&each, &key, NULL);) {
        char *database = touched_table_database(key);
        if (!database)
            g_hash_table_add(paths, key);
        else if (g_hash_table_add(databases, database) && !flush_tables(courier, connection, database, kind, error))
            return false;
    }
    return flush_tree(courier, connection, paths, kind, error);
}

bool courier_flush(Courier *courier, Connection *connection, GHashTable *touched, FlushKind kind, GError **error)
{
    g_autoptr(GError) fault = NULL;
    if (flush(courier, connection, touched, kind, &fault) ||
        (is_optional(kind) && g_error_matches(fault, PIPE_ERROR, PIPE_ERROR_DENIED)))
        return true;
    g_propagate_error(error, g_steal_pointer(&fault));
    return false;
}

bool flush_recount_absentees(Courier *courier, Connection *connection, GHashTable *touched, GError **error)
{
    g_autofree char *stale = g_steal_pointer(&courier->absentees);
    return !stale || courier_flush(courier, connection, touched, FLUSH_RECOUNT, error);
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
