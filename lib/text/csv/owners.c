#include "text/csv/owners.h"

#include "model/table_change.h"
#include "text/csv/names.h"

static void owner_free(gpointer data)
{
    Owner *owner = data;
    device_unref(owner->device);
    g_free(owner->measurement);
    g_clear_pointer(&owner->attributes, g_ptr_array_unref);
    g_free(owner);
}

static void free_string(gpointer string)
{
    g_string_free(string, true);
}

void owners_init(Owners *owners, Sorter *sorter, bool aligned)
{
    *owners = (Owners){
        .sorter = sorter,
        .aligned = aligned,
        .all = g_ptr_array_new_with_free_func(owner_free),
        .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .by_cells = g_hash_table_new_full((GHashFunc)g_string_hash, (GEqualFunc)g_string_equal, free_string, NULL),
        .cells = g_string_new(NULL),
        .last_cells = g_string_new(NULL),
    };
}

void owners_clear(Owners *owners)
{
    g_hash_table_unref(owners->by_cells);
    g_hash_table_unref(owners->by_name);
    g_ptr_array_unref(owners->all);
    g_string_free(owners->cells, true);
    g_string_free(owners->last_cells, true);
}

void owners_change_header(Owners *owners)
{
    g_hash_table_remove_all(owners->by_cells);
    owners->last = NULL;
}

Owner *owners_ensure(Owners *owners, const Device *device, const char *measurement)
{
    g_autofree char *name = g_strconcat(device->key, " ", measurement, NULL);
    Owner *owner = g_hash_table_lookup(owners->by_name, name);
    if (owner)
        return owner;
    owner = g_new(Owner, 1);
    *owner = (Owner){ device_ref(device), g_strdup(measurement),
                      sorter_add_lane(owners->sorter, device, owners->aligned || device->table), INT64_MIN, NULL };
    g_ptr_array_add(owners->all, owner);
    g_hash_table_insert(owners->by_name, g_steal_pointer(&name), owner);
    return owner;
}

static bool is_null_tag(const CsvWalk *walk, size_t index)
{
    Spot cell = csv_walk_spot(walk, index);
    return csv_walk_is_empty(walk, &cell);
}

static Device *read_table_device(const CsvWalk *walk, GError **error)
{
    const CsvHeader *header = walk->header;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GPtrArray) tags = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < header->needed; i++) {
        if (header->columns[i].role != CSV_TAG)
            continue;
        Spot cell = csv_walk_text(walk, i);
        char *tag = NULL;
        if (!is_null_tag(walk, i) && !(tag = csv_read_name(&cell, error)))
            return NULL;
        g_ptr_array_add(names, header->columns[i].name);
        g_ptr_array_add(tags, tag);
    }
    return device_new_table(header->database, header->table, names->len, (const char *const *)names->pdata,
                            (const char *const *)tags->pdata);
}

/* The points layout has table/tag/tag/column, and leaves the names of the tags to --tag. */
static Device *read_table_series(const CsvWalk *walk, const Spot *cell, const char *name, char **field, GError **error)
{
    const CsvOptions *options = walk->options;
    size_t count = options->tags ? g_strv_length((GStrv)options->tags) : 0;
    g_auto(GStrv) parts = g_strsplit(name, "/", 0);
    if (g_strv_length(parts) != count + 2 || !*parts[0] || !*parts[count + 1]) {
        spot_set_error(cell, error, "is neither a path from root nor a table, %zu tags and a column; give each --tag",
                       count);
        return NULL;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) tags = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        g_ptr_array_add(names, g_utf8_strdown(options->tags[i], -1));
        g_ptr_array_add(tags, g_str_equal(parts[i + 1], "\\N") ? NULL : parts[i + 1]);
    }
    g_autofree char *table = g_utf8_strdown(parts[0], -1);
    *field = g_utf8_strdown(parts[count + 1], -1);
    return device_new_table(options->database, table, count, (const char *const *)names->pdata,
                            (const char *const *)tags->pdata);
}

static Device *read_owner(const CsvWalk *walk, char **measurement, GError **error)
{
    const CsvHeader *header = walk->header;
    if (header->table)
        return read_table_device(walk, error);
    Spot cell = csv_walk_text(walk, header->series != CSV_NO_COLUMN ? header->series : header->device);
    cell.text = csv_trim(cell.text);
    g_autofree char *name = csv_read_name(&cell, error);
    if (!name)
        return NULL;
    if (header->series == CSV_NO_COLUMN)
        return csv_read_device(&cell, name, header->prefix, error);
    return csv_is_path(name) ? csv_read_series(&cell, name, measurement, error)
                             : read_table_series(walk, &cell, name, measurement, error);
}

static void append_cell(GString *cells, const CsvWalk *walk, size_t index)
{
    Bytes text = walk->records.cells[index].text;
    size_t mark = text.size * 2 + csv_walk_is_quoted(walk, index);
    g_string_append_len(cells, (const char *)&mark, sizeof mark);
    g_string_append_len(cells, (const char *)text.data, (gssize)text.size);
}

Owner *owners_of_row(Owners *owners, const CsvWalk *walk, GError **error)
{
    const CsvHeader *header = walk->header;
    GString *cells = g_string_truncate(owners->cells, 0);
    if (!header->table)
        append_cell(cells, walk, header->series != CSV_NO_COLUMN ? header->series : header->device);
    for (size_t i = 0; header->table && i < header->needed; i++)
        if (header->columns[i].role == CSV_TAG)
            append_cell(cells, walk, i);
    if (owners->last && cells->len == owners->last_cells->len &&
        memcmp(cells->str, owners->last_cells->str, cells->len) == 0)
        return owners->last;

    owners->cells = owners->last_cells;
    owners->last_cells = cells;
    if ((owners->last = g_hash_table_lookup(owners->by_cells, cells)))
        return owners->last;
    g_autofree char *measurement = NULL;
    g_autoptr(Device) device = read_owner(walk, &measurement, error);
    if (!device)
        return NULL;
    owners->last = owners_ensure(owners, device, measurement);
    g_hash_table_insert(owners->by_cells, g_string_new_len(cells->str, (gssize)cells->len), owners->last);
    return owners->last;
}

bool owner_take_attribute(Owner *owner, const CsvWalk *walk, size_t index, GError **error)
{
    if (is_null_tag(walk, index))
        return true;
    if (!owner->attributes)
        owner->attributes = g_ptr_array_new_null_terminated(2, g_free, true);
    GPtrArray *pairs = owner->attributes;
    const char *name = walk->header->columns[index].name;
    guint place = 0;
    while (place < pairs->len && !g_str_equal(pairs->pdata[place], name))
        place += 2;
    Spot cell = csv_walk_text(walk, index);
    if (place < pairs->len && bytes_compare(cell.text, bytes_of_string(pairs->pdata[place + 1])) == 0)
        return true;

    char *value = csv_read_name(&cell, error);
    if (!value)
        return false;
    if (place < pairs->len)
        g_ptr_array_remove_range(pairs, place, 2);
    g_ptr_array_add(pairs, g_strdup(name));
    g_ptr_array_add(pairs, value);
    return true;
}

static void ensure_column(Change *table, char *name, ColumnRole role)
{
    if (!table_columns_find(table->columns, name))
        change_add_column(table, (TableColumn){ name, role, TYPE_STRING, NULL });
}

static Change *ensure_table(GHashTable *tables, const Device *device, GPtrArray *changes)
{
    g_autofree char *name = table_describe(device->database, device->table);
    Change *table = g_hash_table_lookup(tables, name);
    if (!table) {
        table = table_change_new(CHANGE_TABLE, device->database, device->table);
        table->implied = true;
        g_ptr_array_insert(changes, (gint)g_hash_table_size(tables), table);
        g_hash_table_insert(tables, g_steal_pointer(&name), table);
    }
    for (size_t i = 0; i < device->tag_count; i++)
        ensure_column(table, device->tag_names[i], COLUMN_TAG);
    return table;
}

bool owners_list_attributes(const Owners *owners, GPtrArray *changes, GError **error)
{
    g_autoptr(GHashTable) tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < owners->all->len; i++) {
        const Owner *owner = owners->all->pdata[i];
        if (!owner->attributes)
            continue;
        if (!owner->device->database)
            return fail(error, PIPE_ERROR_USAGE, "table %s has attribute values, which need --database",
                        owner->device->table);
        Change *table = ensure_table(tables, owner->device, changes), *change = device_change_new(owner->device, NULL);
        for (size_t pair = 0; pair < owner->attributes->len; pair += 2)
            ensure_column(table, owner->attributes->pdata[pair], COLUMN_ATTRIBUTE);
        change->attributes = g_strdupv((GStrv)owner->attributes->pdata);
        g_ptr_array_add(changes, change);
    }
    for (size_t i = 0; i < changes->len; i++) {
        const char *fault = change_fault(changes->pdata[i]);
        g_autofree char *item = fault ? change_describe(changes->pdata[i]) : NULL;
        if (fault)
            return fail(error, PIPE_ERROR_DATA, "the %s cannot be sent: %s", item, fault);
    }
    return true;
}
