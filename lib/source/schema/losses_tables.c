/* A table, a column or a device is dropped after the values that were sent into it, each of which says what it was. */
#include "model/table_change.h"
#include "source/schema/search.h"

/* --- What has changed --- */

static Change *column_change_new(const char *database, const char *table, const char *name)
{
    Change *column = table_change_new(CHANGE_COLUMN, database, table);
    column->name = g_strdup(name);
    return column;
}

/* A table can only gain tags, and only after those that it has. */
static bool keeps_tags(const Change *table, const Change *old)
{
    size_t place = 0;
    for (size_t i = 0; i < change_column_count(old); i++) {
        if (change_column(old, i)->role != COLUMN_TAG)
            continue;
        while (place < change_column_count(table) && change_column(table, place)->role != COLUMN_TAG)
            place++;
        if (place == change_column_count(table) ||
            !g_str_equal(change_column(table, place++)->name, change_column(old, i)->name))
            return false;
    }
    return true;
}

static bool was_being_removed(const Change *old, const Known *known, const char *name)
{
    return known->stamp < STAMP_LEAST && old->removed && g_strv_contains((const char *const *)old->removed, name);
}

static void compare_table(Search *search, const Change *table, const Change *old, const Known *known,
                          GStrvBuilder *removed)
{
    if (known->stamp == STAMP_DROPPING || !keeps_tags(table, old)) {
        search_add_drop(search, change_copy(old));
        return;
    }
    if (!table->comment && (old->comment || was_being_removed(old, known, "")))
        g_strv_builder_add(removed, "");
    for (size_t i = 0; i < change_column_count(old); i++) {
        const TableColumn *before = change_column(old, i), *now = table_columns_find(table->columns, before->name);
        if (now && now->role == before->role && now->type == before->type) {
            if (!now->comment && (before->comment || was_being_removed(old, known, now->name)))
                g_strv_builder_add(removed, now->name);
        } else if (before->role != COLUMN_TIME) {
            search_add_drop(search, column_change_new(table->database, table->table, before->name));
        }
    }
}

/* A value that went with its column is not an overwrite, and is left to that column's drop. */
static void compare_device(Search *search, const Change *device, const Change *old, const Known *known,
                           GStrvBuilder *removed)
{
    if (known->stamp == STAMP_DROPPING)
        search_add_drop(search, change_copy(old));
    g_autofree char *name = table_describe(device->database, device->table);
    const Change *table = g_hash_table_lookup(search->look->tables, name);
    for (size_t i = 0; i < change_column_count(table); i++) {
        const TableColumn *column = change_column(table, i);
        if (column->role == COLUMN_ATTRIBUTE && !pairs_find(device->attributes, column->name) &&
            (pairs_find(old->attributes, column->name) || was_being_removed(old, known, column->name)))
            g_strv_builder_add(removed, column->name);
    }
}

void tables_compare(Search *search, Change *item, const Change *old, const Known *known)
{
    g_autoptr(GStrvBuilder) removed = g_strv_builder_new();
    if (item->kind == CHANGE_DEVICE)
        compare_device(search, item, old, known, removed);
    else if (!item->implied)
        compare_table(search, item, old, known, removed);
    item->removed = g_strv_builder_end(removed);
    if (!item->removed[0])
        g_clear_pointer(&item->removed, g_strfreev);
}

/* --- What goes with it --- */

/* Takes the item over. */
static bool goes(const Search *search, Change *item)
{
    g_autofree char *name = change_describe(item);
    change_free(item);
    return g_hash_table_contains(search->losses->drops, name);
}

static bool holder_goes(const Search *search, const char *database, const char *table)
{
    return search->holders_go && (goes(search, table_change_new(CHANGE_TABLE_DATABASE, database, NULL)) ||
                                  (table && goes(search, table_change_new(CHANGE_TABLE, database, table))));
}

static void drop_attribute_values(Search *search, const Change *device)
{
    for (char **pair = device->attributes; pair && *pair; pair += 2) {
        if (!goes(search, column_change_new(device->database, device->table, *pair)))
            continue;
        Change *values = device_change_new(device->device, *pair);
        values->attributes = g_strdupv((char *[]){ pair[0], pair[1], NULL });
        search_add_drop(search, values);
    }
}

bool tables_drop_dependents(Search *search, GError **error)
{
    GHashTableIter all;
    g_hash_table_iter_init(&all, search->look->known);
    for (gpointer name, known; search->holders_go && g_hash_table_iter_next(&all, &name, &known);) {
        ChangeKind kind = ((const Known *)known)->kind;
        if (kind != CHANGE_TABLE && kind != CHANGE_TABLE_TTL && kind != CHANGE_DEVICE)
            continue;
        g_autoptr(Change) item = record_load(search->record, name, error);
        if (!item)
            return false;
        if (kind == CHANGE_DEVICE)
            drop_attribute_values(search, item);
        if (holder_goes(search, item->database, item->table))
            search_add_drop(search, g_steal_pointer(&item));
    }
    return true;
}

void tables_drop_sent(Search *search, const Device *device, const char *field)
{
    if (!device->database)
        return;
    if (holder_goes(search, device->database, device->table))
        search_add_drop(search, device_change_new(device, NULL));
    if (goes(search, device_change_new(device, NULL)) ||
        (search->holders_go && goes(search, column_change_new(device->database, device->table, field))))
        search_add_drop(search, device_change_new(device, field));
}
