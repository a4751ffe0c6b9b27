#include "sink/iotdb/catalog/applier.h"

#include <inttypes.h>

/* `index` holds the target's databases and rules, and is kept up with our statements. */

static char *statement_for(const char *rule, const Change *value)
{
    g_autofree char *path = sql_rule(rule);
    if (!value)
        return g_strconcat("UNSET TTL FROM ", path, NULL);
    return value->ttl_ms == TTL_FOR_EVER ? g_strdup_printf("SET TTL TO %s INF", path)
                                         : g_strdup_printf("SET TTL TO %s %" PRId64, path, value->ttl_ms);
}

/* A statement on a database's own path does the same to all below it, which was not asked for. */
static bool restore_wide_rule(Applier *applier, GHashTable *index, const Change *change, GError **error)
{
    if (!find_item(index, &(Change){ .kind = CHANGE_DATABASE, .path = change->path }))
        return true;
    g_autofree char *rule = g_strconcat(change->path, ".**", NULL);
    const Change *wide = find_item(index, &(Change){ .kind = CHANGE_TTL, .path = rule });
    if (change->drop ? !wide : wide && wide->ttl_ms == change->ttl_ms)
        return true;
    g_autofree char *sql = statement_for(rule, wide);
    return applier_sql(applier, error, "%s", sql);
}

static bool set(Applier *applier, GHashTable *index, const Change *change, int64_t note, GError **error)
{
    const Change *old = find_item(index, change);
    if (old && note < NOTE_MADE)
        return old->ttl_ms == change->ttl_ms ||
               applier_tell(applier, change, "is not carried: the target has one of its own there");
    if (old && note < change->inherited)
        return true;

    g_autofree char *sql = statement_for(change->path, change);
    g_hash_table_insert(index, change_describe(change), (void *)change);
    return applier_make(applier, change, sql, error) && restore_wide_rule(applier, index, change, error);
}

static bool unset(Applier *applier, GHashTable *index, const Change *change, int64_t note, GError **error)
{
    const Change *old = find_item(index, change);
    if (old && note >= NOTE_MADE && note < change->inherited)
        return true;

    bool used = false;
    g_autofree char *stem = rule_stem(change->path);
    if (old && change->vacated && !may_hold_series(applier, stem, &used, error))
        return false;
    if (old && (used || note < NOTE_MADE || old->ttl_ms != change->ttl_ms)) {
        applier_tell(applier, change, "is gone at the source but stays here, since %s",
                     used ? "other series are under it" : "this pipe did not set it");
    } else if (old) {
        g_autofree char *sql = statement_for(change->path, NULL), *name = change_describe(change);
        g_hash_table_remove(index, name);
        if (!applier_sql(applier, error, "%s", sql) || !restore_wide_rule(applier, index, change, error))
            return false;
    }
    return note_set(applier, change, NOTE_UNKNOWN, error);
}

static bool apply_ttl(Applier *applier, GHashTable *index, const Change *change, GError **error)
{
    if (g_str_equal(change->path, "root.**"))
        return applier_tell(applier, change, "is not carried: it would reach all that the target holds");
    int64_t note;
    return note_get(applier, change, &note, error) && (change->drop ? unset : set)(applier, index, change, note, error);
}

bool apply_ttls(Applier *applier, Run run, G_GNUC_UNUSED void *unused, GError **error)
{
    g_autoptr(GPtrArray) items = change_list_new();
    if (!inventory_databases(applier->connection, items, 0, NULL, error) ||
        !inventory_ttls(applier->connection, items, error))
        return false;
    g_autoptr(GHashTable) index = index_items(items);
    for (size_t i = 0; i < run.count; i++)
        if (!apply_ttl(applier, index, run.changes[i], error))
            return false;
    return true;
}
