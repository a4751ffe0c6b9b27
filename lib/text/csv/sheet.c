#include "text/csv/sheet.h"

#include "base/strings.h"

static void sheet_free(gpointer data)
{
    Sheet *sheet = data;
    for (size_t i = 0; i < sheet->columns->len; i++)
        g_free(g_array_index(sheet->columns, SheetColumn, i).name);
    g_array_unref(sheet->columns);
    g_ptr_array_unref(sheet->piles);
    g_ptr_array_unref(sheet->attributes);
    device_unref(sheet->model);
    g_free(sheet);
}

GPtrArray *sheets_new(void)
{
    return g_ptr_array_new_with_free_func(sheet_free);
}

static int compare_homes(const Device *a, const Device *b)
{
    if (!a->table || !b->table)
        return !a->table - !b->table;
    int order = g_strcmp0(a->database, b->database);
    return order ? order : strcmp(a->table, b->table);
}

static Sheet *ensure_sheet(GPtrArray *sheets, const Device *device, bool by_series)
{
    guint place = 0;
    while (place < sheets->len && compare_homes(((Sheet *)sheets->pdata[place])->model, device) < 0)
        place++;
    if (place == sheets->len || compare_homes(((Sheet *)sheets->pdata[place])->model, device) != 0) {
        Sheet fresh = { device_ref(device),
                        g_ptr_array_new(),
                        by_series && !device->table,
                        false,
                        g_array_new(false, false, sizeof(SheetColumn)),
                        g_ptr_array_new_with_free_func(g_free) };
        g_ptr_array_insert(sheets, (gint)place, g_memdup2(&fresh, sizeof fresh));
    }
    Sheet *sheet = sheets->pdata[place];
    if (device->tag_count > sheet->model->tag_count) {
        device_unref(sheet->model);
        sheet->model = device_ref(device);
    }
    return sheet;
}

static int compare_columns(gconstpointer a, gconstpointer b)
{
    const SheetColumn *left = a, *right = b;
    int order = strcmp(left->name, right->name);
    return order ? order : (int)left->type - (int)right->type;
}

static void add_columns(Sheet *sheet, const Rows *shape)
{
    for (size_t i = 0; i < shape->columns->len; i++) {
        const RowsColumn *from = rows_column(shape, i);
        SheetColumn column = { sheet->by_series ? device_series_name(shape->device, from->name) : g_strdup(from->name),
                               from->values.type };
        g_array_append_val(sheet->columns, column);
    }
}

static void drop_repeats(Sheet *sheet)
{
    g_array_sort(sheet->columns, compare_columns);
    SheetColumn *columns = (SheetColumn *)(void *)sheet->columns->data;
    guint count = 0;
    for (guint i = 0; i < sheet->columns->len; i++) {
        if (count > 0 && compare_columns(&columns[count - 1], &columns[i]) == 0) {
            g_free(columns[i].name);
            continue;
        }
        sheet->clash |= count > 0 && g_str_equal(columns[count - 1].name, columns[i].name);
        columns[count++] = columns[i];
    }
    g_array_set_size(sheet->columns, count);
}

void sheets_deal(GPtrArray *sheets, const GPtrArray *piles, bool by_series)
{
    for (size_t i = 0; i < sheets->len; i++)
        g_ptr_array_set_size(((Sheet *)sheets->pdata[i])->piles, 0);
    for (size_t i = 0; i < piles->len; i++) {
        Pile *pile = piles->pdata[i];
        Sheet *sheet = ensure_sheet(sheets, pile->shape->device, by_series);
        g_ptr_array_add(sheet->piles, pile);
        add_columns(sheet, pile->shape);
    }
    for (size_t i = 0; i < sheets->len; i++)
        drop_repeats(sheets->pdata[i]);
}

GHashTable *attributes_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)change_free);
}

void attributes_take(GHashTable *attributes, const Change *change)
{
    const Change *old = g_hash_table_lookup(attributes, change->device->key);
    g_autoptr(GStrvBuilder) pairs = g_strv_builder_new();
    if (change->attributes)
        g_strv_builder_addv(pairs, (const char **)change->attributes);
    for (GStrv pair = old ? old->attributes : NULL; pair && *pair; pair += 2)
        if (!pairs_find(change->attributes, pair[0]) &&
            !(change->removed && g_strv_contains((const char *const *)change->removed, pair[0])))
            g_strv_builder_add_many(pairs, pair[0], pair[1], NULL);
    Change *merged = change_copy(change);
    g_strfreev(merged->attributes);
    merged->attributes = g_strv_builder_end(pairs);
    g_hash_table_replace(attributes, merged->device->key, merged);
}

void sheet_add_attributes(Sheet *sheet, GHashTable *attributes)
{
    for (size_t i = 0; i < sheet->piles->len; i++) {
        const Change *change =
            g_hash_table_lookup(attributes, ((const Pile *)sheet->piles->pdata[i])->shape->device->key);
        for (GStrv pair = change ? change->attributes : NULL; pair && *pair; pair += 2)
            if (!g_ptr_array_find_with_equal_func(sheet->attributes, *pair, g_str_equal, NULL))
                g_ptr_array_add(sheet->attributes, g_strdup(*pair));
    }
    g_ptr_array_sort(sheet->attributes, strings_compare);
}

size_t sheet_find(const Sheet *sheet, const char *name, DataType type)
{
    guint place = 0;
    bool found = g_array_binary_search(sheet->columns, &(SheetColumn){ (char *)name, type }, compare_columns, &place);
    g_assert(found);
    return place;
}
