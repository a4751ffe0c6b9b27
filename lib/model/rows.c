#include "model/rows.h"

static void clear_column(gpointer data)
{
    RowsColumn *column = data;
    g_free(column->name);
    vector_clear(&column->values);
}

Rows *rows_new(const Device *device, bool aligned)
{
    Rows *rows = g_new(Rows, 1);
    *rows = (Rows){
        .device = device_ref(device),
        .aligned = aligned,
        .times = g_array_sized_new(false, false, sizeof(int64_t), 1),
        .columns = g_array_new(false, false, sizeof(RowsColumn)),
    };
    g_array_set_clear_func(rows->columns, clear_column);
    return rows;
}

void rows_free(Rows *rows)
{
    if (!rows)
        return;
    device_unref(rows->device);
    g_array_unref(rows->times);
    g_array_unref(rows->columns);
    g_free(rows);
}

Rows *rows_new_like(const Rows *model)
{
    Rows *rows = rows_new(model->device, model->aligned);
    for (size_t i = 0; i < model->columns->len; i++)
        rows_add_column(rows, rows_column(model, i)->name, rows_column(model, i)->values.type);
    return rows;
}

Vector *rows_add_column(Rows *rows, const char *name, DataType type)
{
    RowsColumn column = { .name = g_strdup(name) };
    vector_init(&column.values, type);
    vector_grow_null(&column.values, rows_count(rows));
    g_array_append_val(rows->columns, column);
    return &rows_column(rows, rows->columns->len - 1)->values;
}

TimeRange rows_range(const Rows *rows)
{
    size_t count = rows_count(rows);
    return count ? (TimeRange){ rows_times(rows)[0], rows_times(rows)[count - 1] } : TIME_RANGE_EMPTY;
}

uint64_t rows_count_points(const Rows *rows)
{
    uint64_t points = 0;
    for (size_t i = 0; i < rows->columns->len; i++)
        points += vector_count_present(&rows_column(rows, i)->values, 0, rows_count(rows));
    return points;
}

size_t rows_size(const Rows *rows)
{
    size_t size = sizeof(Rows) + rows_count(rows) * sizeof(int64_t);
    for (size_t i = 0; i < rows->columns->len; i++) {
        const Vector *values = &rows_column(rows, i)->values;
        size += sizeof(RowsColumn) + values->count * (sizeof(Cell) + 1) + (values->heap ? values->heap->len : 0);
    }
    return size;
}

void rows_reset(Rows *rows)
{
    g_array_set_size(rows->times, 0);
    for (size_t i = 0; i < rows->columns->len; i++)
        vector_reset(&rows_column(rows, i)->values);
}

void rows_reserve(Rows *rows, size_t count)
{
    guint length = rows->times->len;
    g_array_set_size(g_array_set_size(rows->times, (guint)MAX(count, length)), length);
    for (size_t i = 0; i < rows->columns->len; i++)
        vector_reserve(&rows_column(rows, i)->values, count);
}

void rows_append(Rows *rows, const Rows *from, size_t start, size_t count)
{
    g_array_append_vals(rows->times, rows_times(from) + start, (guint)count);
    for (size_t i = 0; i < rows->columns->len; i++)
        vector_append(&rows_column(rows, i)->values, &rows_column(from, i)->values, start, count);
}

void rows_append_present(Rows *rows, const int64_t *times, const Vector *values, size_t start, size_t end)
{
    for (size_t row = start; row < end;) {
        const uint8_t *null = memchr(values->present + row, 0, end - row);
        size_t run = (null ? (size_t)(null - values->present) : end) - row;
        g_array_append_vals(rows->times, times + row, (guint)run);
        vector_append(&rows_column(rows, 0)->values, values, row, run);
        const uint8_t *next = memchr(values->present + row + run, 1, end - row - run);
        row = next ? (size_t)(next - values->present) : end;
    }
}

void rows_trim(Rows *rows, TimeRange range)
{
    if (rows_count(rows) == 0 || range_covers(range, rows_range(rows)))
        return;
    size_t start = times_first_from(rows_times(rows), rows_count(rows), range.first);
    size_t end = MAX(start, times_first_after(rows_times(rows), rows_count(rows), range.last));

    g_autoptr(Rows) kept = rows_new_like(rows);
    rows_append(kept, rows, start, end - start);
    Rows whole = *rows;
    *rows = *kept;
    *kept = whole;
}

/* Merges two ascending runs without repeats, and returns how many times that gives. */
static size_t unite_two(const int64_t *a, size_t a_count, const int64_t *b, size_t b_count, int64_t *out)
{
    size_t i = 0, j = 0, count = 0;
    while (i < a_count && j < b_count) {
        int64_t time = MIN(a[i], b[j]);
        out[count++] = time;
        i += a[i] == time;
        j += b[j] == time;
    }
    while (i < a_count)
        out[count++] = a[i++];
    while (j < b_count)
        out[count++] = b[j++];
    return count;
}

static bool have_same_times(const RowsSlice *layers, size_t count)
{
    for (const RowsSlice *layer = layers + 1; layer < layers + count; layer++)
        if (layer->count != layers->count ||
            memcmp(rows_times(layer->rows) + layer->start, rows_times(layers->rows) + layers->start,
                   layer->count * sizeof(int64_t)) != 0)
            return false;
    return true;
}

/* Appends the union of the layers' times, by halves so that many layers stay cheap. */
static void unite_times(const RowsSlice *layers, size_t count, GArray *out)
{
    if (have_same_times(layers, count)) {
        g_array_append_vals(out, rows_times(layers->rows) + layers->start, (guint)layers->count);
        return;
    }
    g_autoptr(GArray) halves = g_array_sized_new(false, false, sizeof(int64_t), 1);
    unite_times(layers, count / 2, halves);
    size_t middle = halves->len;
    unite_times(layers + count / 2, count - count / 2, halves);

    const int64_t *times = &g_array_index(halves, int64_t, 0);
    size_t start = out->len;
    g_array_set_size(out, (guint)(start + halves->len));
    size_t united = unite_two(times, middle, times + middle, halves->len - middle, &g_array_index(out, int64_t, start));
    g_array_set_size(out, (guint)(start + united));
}

/* Layers mostly have their columns in the same order, so the search starts after the last one found. */
static Vector *find_column(const Rows *rows, const RowsColumn *wanted, size_t *hint)
{
    for (size_t tried = 0; tried < rows->columns->len; tried++) {
        size_t index = (*hint + tried) % rows->columns->len;
        RowsColumn *column = rows_column(rows, index);
        if (column->values.type == wanted->values.type && strcmp(column->name, wanted->name) == 0) {
            *hint = index + 1;
            return &column->values;
        }
    }
    return NULL;
}

static void lay_over(Rows *rows, size_t first_row, RowsSlice layer, size_t *hint)
{
    const int64_t *times = rows_times(rows), *layer_times = rows_times(layer.rows) + layer.start;
    bool has_every_row = layer.count == rows_count(rows) - first_row;
    g_autofree size_t *places = has_every_row ? NULL : g_new(size_t, layer.count);
    for (size_t i = 0, row = first_row; places && i < layer.count; i++, row++) {
        if (times[row] != layer_times[i])
            row += times_first_from(times + row, rows_count(rows) - row, layer_times[i]);
        places[i] = row;
    }

    for (size_t c = 0; c < layer.rows->columns->len; c++) {
        const RowsColumn *from = rows_column(layer.rows, c);
        Vector *to = find_column(rows, from, hint);
        if (!to || layer.count == 0)
            continue;
        const uint8_t *present = from->values.present + layer.start;
        if (has_every_row && !to->heap && !memchr(present, 0, layer.count)) {
            memcpy(to->cells + first_row, from->values.cells + layer.start, layer.count * sizeof(Cell));
            memset(to->present + first_row, 1, layer.count);
            continue;
        }
        for (size_t i = 0; i < layer.count; i++)
            if (present[i])
                vector_copy_cell(to, places ? places[i] : first_row + i, &from->values, layer.start + i);
    }
}

void rows_overlay(Rows *rows, const RowsSlice *layers, size_t count)
{
    if (count == 0)
        return;
    size_t first_row = rows_count(rows), hint = 0;
    unite_times(layers, count, rows->times);
    for (size_t i = 0; i < rows->columns->len; i++)
        vector_grow_null(&rows_column(rows, i)->values, rows_count(rows) - first_row);
    for (size_t i = 0; i < count; i++)
        lay_over(rows, first_row, layers[i], &hint);
}
