#include "iotdb/table_scan.h"
#include "source/query/table_series.h"

Models models_split(const GPtrArray *devices)
{
    Models models = { g_ptr_array_new(), g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref) };
    g_autoptr(GHashTable) lists = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t d = 0; d < devices->len; d++) {
        const Device *device = ((const DeviceSeries *)devices->pdata[d])->device;
        g_autofree char *name = device->table ? table_describe(device->database, device->table) : NULL;
        GPtrArray *list = name ? g_hash_table_lookup(lists, name) : models.tree;
        if (!list) {
            g_ptr_array_add(models.tables, list = g_ptr_array_new());
            g_hash_table_insert(lists, g_steal_pointer(&name), list);
        }
        g_ptr_array_add(list, devices->pdata[d]);
    }
    return models;
}

void models_clear(Models *models)
{
    g_ptr_array_unref(models->tree);
    g_ptr_array_unref(models->tables);
}

typedef struct {
    Receiver *receiver;
    uint64_t *counter;
} Delivery;

/* Searches backwards from `*hint`, which makes it cheap for names that are asked for last to first. */
static TimeRange wanted_of(const DeviceSeries *entry, const char *name, size_t *hint)
{
    for (size_t left = entry->series->len; left > 0; left--) {
        *hint = (*hint ? *hint : entry->series->len) - 1;
        if (g_str_equal(series_at(entry, *hint)->name, name))
            return series_at(entry, *hint)->wanted;
    }
    return TIME_RANGE_EMPTY;
}

/* Leaves only the wanted values. Sets `filled` for each row that still has one. */
static void keep_wanted(Rows *rows, const DeviceSeries *entry, uint8_t *filled)
{
    size_t count = rows_count(rows), hint = 0;
    for (guint c = rows->columns->len; c-- > 0;) {
        Vector *values = &rows_column(rows, c)->values;
        TimeRange wanted = wanted_of(entry, rows_column(rows, c)->name, &hint);
        size_t start = times_first_from(rows_times(rows), count, wanted.first);
        size_t end = times_first_after(rows_times(rows), count, wanted.last);
        if (start >= end || vector_count_present(values, start, end - start) == 0) {
            g_array_remove_index(rows->columns, c);
            continue;
        }
        for (size_t row = 0; row < count; row++) {
            if (row < start || row >= end)
                values->cells[row] = values->present[row] = 0;
            filled[row] |= values->present[row];
        }
    }
}

static bool deliver(const TableItem *item, Rows *rows, void *context, GError **error)
{
    const Delivery *delivery = context;
    size_t count = rows_count(rows);
    g_autofree uint8_t *filled = g_malloc0(count);
    keep_wanted(rows, item->data, filled);
    if (rows->columns->len == 0)
        return true;
    *delivery->counter += rows_count_points(rows);
    if (!memchr(filled, 0, count))
        return receiver_take_rows(delivery->receiver, rows, error);

    g_autoptr(Rows) dense = rows_new_like(rows);
    for (size_t row = 0, run; row < count; row += run + 1) {
        const uint8_t *empty = memchr(filled + row, 0, count - row);
        run = (empty ? (size_t)(empty - filled) : count) - row;
        if (run > 0)
            rows_append(dense, rows, row, run);
    }
    return receiver_take_rows(delivery->receiver, dense, error);
}

bool read_table(const TableShare *share, Receiver *receiver, uint64_t *counter, GError **error)
{
    g_autoptr(GArray) items = g_array_new(false, false, sizeof(TableItem));
    g_autoptr(GArray) fields = table_columns_new();
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    bool fresh = true;
    for (size_t d = 0; d < share->devices->len; d++) {
        DeviceSeries *entry = share->devices->pdata[d];
        TableItem item = { entry->device, TIME_RANGE_EMPTY, entry };
        for (size_t i = 0; i < entry->series->len; i++) {
            const Series *series = series_at(entry, i);
            if (range_is_empty(series->wanted))
                continue;
            item.range = range_join(item.range, series->wanted);
            fresh &= series->fresh;
            if (g_hash_table_add(names, series->name))
                table_columns_add(fields, (TableColumn){ series->name, COLUMN_FIELD, series->type, NULL });
        }
        if (!range_is_empty(item.range))
            g_array_append_val(items, item);
    }
    Delivery delivery = { receiver, counter };
    TableScan scan = { share->table, fields, share_is_most(share, items->len), fresh, deliver, &delivery };
    return !share->table || table_scan(share->server, &scan, (const TableItem *)(void *)items->data, items->len, error);
}
