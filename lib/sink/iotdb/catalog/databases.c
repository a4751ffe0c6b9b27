#include "iotdb/show.h"
#include "model/path.h"
#include "sink/iotdb/catalog/applier.h"

/* The first that is `path`, holds it, or lies within it. */
static const char *find_overlapping(const GPtrArray *databases, const char *path)
{
    for (size_t i = 0; i < databases->len; i++) {
        const char *database = ((const Change *)databases->pdata[i])->path;
        if (path_is_within(path, database) || path_is_within(database, path))
            return database;
    }
    return NULL;
}

static bool create(Applier *applier, GPtrArray *databases, const char *path, GError **error)
{
    g_autofree char *sql = path_to_sql(path);
    if (!applier_sql(applier, error, "CREATE DATABASE %s", sql))
        return false;
    g_ptr_array_add(databases, change_new(CHANGE_DATABASE, path));
    return true;
}

bool ensure_database(Applier *applier, GPtrArray *databases, const char *path, GError **error)
{
    for (size_t length = path_node_length(path); path[length];) {
        length += 1 + path_node_length(path + length + 1);
        g_autofree char *prefix = g_strndup(path, length);
        const char *other = find_overlapping(databases, prefix);
        if (other && path_is_within(prefix, other))
            return true;
        if (other)
            continue;
        if (create(applier, databases, prefix, error))
            return true;
        /* A login without the right leaves it to the server, which may make one by itself. */
        g_ptr_array_add(databases, change_new(CHANGE_DATABASE, prefix));
        return show_forgive_denial(error);
    }
    return true;
}

bool may_hold_series(Applier *applier, const char *path, bool *holds, GError **error)
{
    g_auto(Sight) sight = { 0 };
    g_autofree char *top = sql_rule(path), *sql = g_strdup_printf("SHOW TIMESERIES %s.** LIMIT 1", top);
    g_autofree char *first = NULL;
    if (!show_value(applier->connection, sql, "Timeseries", &first, error) ||
        !sight_learn(applier->connection, &sight, error))
        return false;
    *holds = first || !sight_has_below(&sight, path);
    return true;
}

static bool drop(Applier *applier, const Change *database, GError **error)
{
    g_autoptr(GPtrArray) templates = list_templates(applier, error);
    bool holds;
    if (!templates || !may_hold_series(applier, database->path, &holds, error))
        return false;
    for (size_t i = 0; i < templates->len; i++) {
        const Change *item = templates->pdata[i];
        holds |= item->kind == CHANGE_MOUNT && path_is_within(item->path, database->path);
    }
    if (holds)
        return applier_tell(applier, database, "is dropped at the source but stays here, since it may hold more");
    g_autofree char *sql = path_to_sql(database->path);
    return applier_sql(applier, error, "DELETE DATABASE %s", sql);
}

static bool apply_database(Applier *applier, GPtrArray *databases, const Change *change, GError **error)
{
    const char *other = find_overlapping(databases, change->path);
    bool there = g_strcmp0(other, change->path) == 0;
    if (change->drop)
        return !there || drop(applier, change, error);
    if (!other)
        return create(applier, databases, change->path, error);
    return there || applier_tell(applier, change, "is not made, since %s is a database here", other);
}

bool apply_databases(Applier *applier, Run run, G_GNUC_UNUSED void *unused, GError **error)
{
    g_autoptr(GPtrArray) databases = change_list_new();
    if (!inventory_databases(applier->connection, databases, 0, NULL, error))
        return false;
    for (size_t i = 0; i < run.count; i++)
        if (!apply_database(applier, databases, run.changes[i], error))
            return false;
    return true;
}
