#include "iotdb/table_inventory.h"
#include "iotdb/table_sql.h"
#include "source/schema/search.h"

#include <math.h>

void losses_clear(Losses *losses)
{
    g_clear_pointer(&losses->drops, g_hash_table_unref);
}

static bool overlaps_database(const Look *look, const char *rule)
{
    g_autofree char *stem = rule_stem(rule);
    for (size_t i = 0; i < look->databases->len; i++) {
        const char *database = ((const Change *)look->databases->pdata[i])->path;
        if (path_is_within(stem, database) || path_is_within(database, stem))
            return true;
    }
    return false;
}

void search_add_drop(Search *search, Change *item)
{
    char *name = change_describe(item);
    if (g_hash_table_contains(search->losses->drops, name)) {
        g_free(name);
        change_free(item);
        return;
    }
    item->drop = true;
    item->vacated = item->kind == CHANGE_TTL && !overlaps_database(search->look, item->path);
    if (item->kind == CHANGE_DATABASE || item->kind == CHANGE_MOUNT)
        g_ptr_array_add(search->roots, item->path);
    search->devices_go |= item->kind == CHANGE_DEVICE;
    search->holders_go |= item->kind >= CHANGE_TABLE_DATABASE && item->kind <= CHANGE_COLUMN;
    g_hash_table_insert(search->losses->drops, name, item);
}

/* --- What is missing --- */

static bool learn_rights(const Look *look, Sight *sight, GPtrArray *table_rights, GError **error)
{
    if (!sight_learn(look->connection, sight, error))
        return false;
    if (look->table_rights->len == 0)
        return true;
    Connection *tables = connection_tables(look->connection, error);
    return tables && inventory_table_rights(tables, table_rights, error);
}

static bool find_missing(Search *search, bool all_series, GError **error)
{
    const Look *look = search->look;
    g_auto(Sight) after = { 0 }; /* a right may have gone during the look */
    g_autoptr(GPtrArray) rights_after = change_list_new();
    GHashTableIter all;
    g_hash_table_iter_init(&all, look->known);
    for (gpointer name, value; g_hash_table_iter_next(&all, &name, &value);) {
        const Known *known = value;
        if (known->seen == look->number || !(look->scopes & change_scope(known->kind)) ||
            (known->kind == CHANGE_SERIES && !all_series) || (known->kind == CHANGE_DEVICE && !look->devices))
            continue;
        g_autoptr(Change) item = record_load(search->record, name, error);
        if (!item || (!after.schema && !learn_rights(look, &after, rights_after, error)))
            return false;
        if (look_would_find(look, &look->sight, look->table_rights, item) &&
            look_would_find(look, &after, rights_after, item))
            search_add_drop(search, g_steal_pointer(&item));
    }
    return true;
}

/* --- What was dropped and made again --- */

/* An interrupted run may not have removed the keys that it meant to. */
static void list_removed_keys(Change *series, const Change *old, bool doubtful)
{
    g_autoptr(GStrvBuilder) removed = g_strv_builder_new();
    for (char **pair = old->tags; pair && *pair; pair += 2)
        if (!pairs_find(series->tags, *pair))
            g_strv_builder_add(removed, *pair);
    for (char **pair = old->attributes; pair && *pair; pair += 2)
        if (!pairs_find(series->attributes, *pair))
            g_strv_builder_add(removed, *pair);
    if (doubtful && old->removed)
        g_strv_builder_addv(removed, (const char **)old->removed);
    series->removed = g_strv_builder_end(removed);
    if (!series->removed[0])
        g_clear_pointer(&series->removed, g_strfreev);
}

/* A template can only gain fields. */
static bool grew_from(const Change *template, const Change *old)
{
    for (size_t i = 0; i < change_field_count(old); i++) {
        const Field *field = &g_array_index(old->fields, Field, i), *now = change_find_field(template, field->name);
        if (!now || now->form.type != field->form.type)
            return false;
    }
    return true;
}

static bool compare_with_old(Search *search, Change *item, GError **error)
{
    g_autofree char *name = change_describe(item);
    const Known *known = g_hash_table_lookup(search->look->known, name);
    if (!known || (item->kind != CHANGE_SERIES && item->kind != CHANGE_TEMPLATE && item->kind != CHANGE_TABLE &&
                   item->kind != CHANGE_DEVICE))
        return true;
    g_autoptr(Change) old = record_load(search->record, name, error);
    if (!old)
        return false;

    if (change_is_in_tables(item->kind)) {
        tables_compare(search, item, old, known);
    } else if (item->kind == CHANGE_SERIES) {
        list_removed_keys(item, old, known->stamp < STAMP_LEAST);
        if (known->stamp == STAMP_DROPPING || old->form.type != item->form.type)
            search_add_drop(search, g_steal_pointer(&old));
    } else if (known->stamp == STAMP_DROPPING || !grew_from(item, old)) {
        const GPtrArray *mounts = search->look->mounts;
        for (size_t i = 0; i < mounts->len; i++)
            if (g_str_equal(((const Change *)mounts->pdata[i])->name, item->name))
                search_add_drop(search, change_copy(mounts->pdata[i]));
        search_add_drop(search, g_steal_pointer(&old));
    }
    return true;
}

/* --- What goes with a database, or with a template's path --- */

static bool is_uprooted(const Search *search, const char *path)
{
    for (size_t i = 0; i < search->roots->len; i++)
        if (path_is_within(path, search->roots->pdata[i]))
            return true;
    return false;
}

static bool drop_known_series(Search *search, GError **error)
{
    GHashTableIter all;
    g_hash_table_iter_init(&all, search->look->known);
    for (gpointer name, known; g_hash_table_iter_next(&all, &name, &known);) {
        if (((const Known *)known)->kind != CHANGE_SERIES || !is_uprooted(search, strchr(name, ' ') + 1))
            continue;
        Change *series = record_load(search->record, name, error);
        if (!series)
            return false;
        search_add_drop(search, series);
    }
    return true;
}

/* Points are sent also where the definitions of their series are not. */
static bool drop_sent_series(Search *search, Ledger *ledger, GError **error)
{
    g_autoptr(GBytes) id = NULL;
    while (ledger_next_series(ledger, &id, error)) {
        if (!id)
            return true;
        Cursor in = cursor_over(bytes_of(id));
        g_autofree char *measurement = NULL;
        g_autoptr(Device) device = series_id_read(&in, &measurement);
        g_autofree char *path = device && !device->table ? device_series_name(device, measurement) : NULL;
        if (path && is_uprooted(search, path))
            search_add_drop(search, change_new(CHANGE_SERIES, path));
        else if (device && device->table)
            tables_drop_sent(search, device, measurement);
    }
    return false;
}

/* They were listed before the database or the template was found gone, so the next look must tell. */
static void discard_uprooted(const Search *search)
{
    GArray *fresh = search->look->fresh;
    for (guint i = fresh->len; i-- > 0;) {
        const Change *item = g_array_index(fresh, Fresh, i).change;
        if (item->kind == CHANGE_SERIES && is_uprooted(search, item->path))
            g_array_remove_index_fast(fresh, i);
    }
}

bool losses_find(Losses *losses, Look *look, bool all_series, Record *record, Ledger *ledger, GError **error)
{
    losses->drops = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)change_free);
    if (!ledger)
        return true;
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    Search search = { losses, look, record, .roots = roots };
    if (!find_missing(&search, all_series, error))
        return false;
    for (size_t i = 0; i < look->fresh->len; i++)
        if (!compare_with_old(&search, g_array_index(look->fresh, Fresh, i).change, error))
            return false;

    losses->uprooted = roots->len > 0 || search.devices_go || search.holders_go;
    discard_uprooted(&search);
    return !losses->uprooted || (drop_known_series(&search, error) && tables_drop_dependents(&search, error) &&
                                 drop_sent_series(&search, ledger, error));
}

static GBytes *id_of(const Change *series)
{
    if (series->device)
        return series_id_new(series->device, series->name);
    g_autoptr(Device) device = device_of_series(series->path);
    return series_id_new(device, path_last_node(series->path));
}

bool losses_take_sent(Ledger *ledger, Change *series, GError **error)
{
    g_autoptr(GBytes) id = id_of(series);
    g_autoptr(GArray) windows = ledger_windows(ledger, id, TIME_RANGE_ALL, error);
    for (size_t i = 0; windows && i < windows->len; i++) {
        const Window *window = &g_array_index(windows, Window, i);
        const Digest *digest = &window->digest;
        change_add_sent(
            series, (Sent){ digest->times, digest->count, window->doubtful ? NAN : digest->sum, digest->magnitude });
        if (!ledger_replace(ledger, id, window, NULL, error))
            return false;
    }
    return windows && ledger_forget_before(ledger, id, INT64_MAX, error) &&
           (windows->len == 0 || ledger_forget_periods(ledger, TIME_RANGE_ALL, error));
}
