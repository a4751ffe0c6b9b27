#include "text/gather.h"

#include "base/limits.h"
#include "stream/outlet.h"

#define HELD_BYTES (32 * MIB)
#define ROW_BYTES 16
#define CELL_BYTES (sizeof(Cell) + 1)
#define COLUMN_BYTES 512
#define DEVICE_BYTES 1024
/* Of a device that is not aligned; the outlet looks columns up one by one. */
#define FRAME_COLUMNS 1024

typedef struct {
    Rows *rows; /* in the order of arrival; a column ends at its last value */
    bool renamed;
    GHashTable *columns; /* from a name to its index plus 1 */
} Held;

struct Gather {
    Outlet outlet;
    bool renamed; /* of the rows that are in the outlet */
    PointsFunc take_frame;
    void *context;

    GPtrArray *held;     /* of Held, in the order of arrival */
    GHashTable *devices; /* from a device's key to its Held */
    size_t size;         /* counts the nulls too, which a flush fills in */
};

static void held_free(gpointer data)
{
    Held *held = data;
    g_hash_table_unref(held->columns);
    rows_free(held->rows);
    g_free(held);
}

static bool pass_frame(Points *points, void *context, GError **error)
{
    const Gather *gather = context;
    points->renamed = gather->renamed;
    return gather->take_frame(points, gather->context, error);
}

Gather *gather_new(Partitioning partitioning, PointsFunc take_frame, void *context)
{
    Gather *gather = g_new(Gather, 1);
    *gather = (Gather){
        .take_frame = take_frame,
        .context = context,
        .held = g_ptr_array_new_with_free_func(held_free),
        .devices = g_hash_table_new(g_str_hash, g_str_equal),
    };
    outlet_init(&gather->outlet, partitioning, pass_frame, gather);
    return gather;
}

void gather_free(Gather *gather)
{
    if (!gather)
        return;
    outlet_clear(&gather->outlet);
    g_hash_table_unref(gather->devices);
    g_ptr_array_unref(gather->held);
    g_free(gather);
}

static bool flush_device(Gather *gather, const Held *held, GError **error)
{
    const Rows *rows = held->rows;
    g_autoptr(GArray) times = g_array_copy(rows->times);
    times_normalize(times);
    g_autofree size_t *places = g_new0(size_t, rows_count(rows));
    for (size_t row = 0; row < rows_count(rows); row++)
        places[row] = times_first_from(&g_array_index(times, int64_t, 0), times->len, rows_times(rows)[row]);

    gather->renamed = held->renamed;
    size_t width = rows->columns->len, step = rows->aligned ? width : FRAME_COLUMNS;
    for (size_t first = 0; first < width; first += step) {
        g_autoptr(Rows) sorted = rows_new(rows->device, rows->aligned);
        g_array_append_vals(sorted->times, times->data, times->len);
        for (size_t i = first; i < MIN(first + step, width); i++) {
            const RowsColumn *from = rows_column(rows, i);
            Vector *to = rows_add_column(sorted, from->name, from->values.type);
            for (size_t row = 0; row < from->values.count; row++)
                if (from->values.present[row])
                    vector_copy_cell(to, places[row], &from->values, row);
        }
        if (!receiver_take_rows(&gather->outlet.receiver, sorted, error) || !outlet_flush(&gather->outlet, error))
            return false;
    }
    return true;
}

bool gather_flush(Gather *gather, GError **error)
{
    bool sound = true;
    for (size_t i = 0; sound && i < gather->held->len; i++)
        sound = flush_device(gather, gather->held->pdata[i], error);
    g_hash_table_remove_all(gather->devices);
    g_ptr_array_set_size(gather->held, 0);
    gather->size = 0;
    return sound;
}

static Vector *find_column(const Held *held, const char *name)
{
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(held->columns, name));
    return number ? &rows_column(held->rows, number - 1)->values : NULL;
}

static bool can_join(const Held *held, const LooseRow *row)
{
    const Device *device = held->rows->device;
    if (held->rows->aligned != row->aligned || held->renamed != row->renamed ||
        (device->table &&
         !g_strv_equal((const char *const *)device->tag_names, (const char *const *)row->device->tag_names)))
        return false;
    /* New columns are null in all earlier rows, which could take far more room than the row itself. */
    size_t new_columns = 0;
    for (size_t i = 0; i < row->values->len; i++) {
        const LooseValue *value = &g_array_index(row->values, LooseValue, i);
        const Vector *column = find_column(held, value->name);
        if (column && column->type != value->type)
            return false;
        new_columns += !column;
    }
    return new_columns * rows_count(held->rows) * CELL_BYTES <= HELD_BYTES;
}

static Held *add_device(Gather *gather, const LooseRow *row)
{
    Held *held = g_new(Held, 1);
    *held = (Held){ rows_new(row->device, row->aligned), row->renamed, g_hash_table_new(g_str_hash, g_str_equal) };
    g_ptr_array_add(gather->held, held);
    g_hash_table_insert(gather->devices, held->rows->device->key, held);
    gather->size += DEVICE_BYTES + 3 * strlen(row->device->key);
    for (size_t i = 0; i < row->device->tag_count; i++)
        gather->size += 64 + strlen(row->device->tag_names[i]);
    return held;
}

static Vector *add_column(Gather *gather, Held *held, const LooseValue *value)
{
    Rows *rows = held->rows;
    Vector *column = rows_add_column(rows, value->name, value->type);
    size_t number = rows->columns->len;
    g_hash_table_insert(held->columns, rows_column(rows, number - 1)->name, GSIZE_TO_POINTER(number));
    gather->size += COLUMN_BYTES + strlen(value->name) + rows_count(rows) * CELL_BYTES;
    return column;
}

bool gather_add(Gather *gather, const LooseRow *row, GError **error)
{
    Held *held = g_hash_table_lookup(gather->devices, row->device->key);
    if (held && !can_join(held, row)) {
        if (!gather_flush(gather, error))
            return false;
        held = NULL;
    }
    if (!held)
        held = add_device(gather, row);

    size_t index = rows_count(held->rows);
    for (size_t i = 0; i < row->values->len; i++) {
        const LooseValue *value = &g_array_index(row->values, LooseValue, i);
        Vector *column = find_column(held, value->name);
        if (!column)
            column = add_column(gather, held, value);
        g_assert(column->count <= index); /* the names of a row are distinct */
        vector_grow_null(column, index - column->count);
        Cell cell = value->text ? vector_store_text(column, bytes_of(value->text)) : value->cell;
        *vector_grow(column, 1) = cell;
        gather->size += bytes_of(value->text).size;
    }
    /* A row in another partition than the last may come to be a frame of its own. */
    if (index > 0 &&
        !range_holds(partition_of(gather->outlet.partitioning, row->time), rows_times(held->rows)[index - 1]))
        gather->size += DEVICE_BYTES + row->values->len * COLUMN_BYTES;
    g_array_append_val(held->rows->times, row->time);
    gather->size += ROW_BYTES + held->rows->columns->len * CELL_BYTES;
    return gather->size < HELD_BYTES || gather_flush(gather, error);
}
