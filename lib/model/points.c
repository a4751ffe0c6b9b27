#include "model/points.h"

#include "base/limits.h"

#include <inttypes.h>

static void clear_column(gpointer data)
{
    Column *column = data;
    g_free(column->name);
    g_array_unref(column->pages);
}

Points *points_new(const Device *device, bool aligned)
{
    Points *points = g_new(Points, 1);
    *points = (Points){
        .device = device_ref(device),
        .time_pages = aligned ? page_array_new() : NULL,
        .columns = g_array_new(false, false, sizeof(Column)),
    };
    g_array_set_clear_func(points->columns, clear_column);
    return points;
}

void points_free(Points *points)
{
    if (!points)
        return;
    device_unref(points->device);
    g_clear_pointer(&points->time_pages, g_array_unref);
    g_array_unref(points->columns);
    g_free(points);
}

Points *points_new_like(const Points *model)
{
    Points *points = points_new(model->device, model->time_pages != NULL);
    points->renamed = model->renamed;
    for (size_t i = 0; i < model->columns->len; i++)
        points_add_column(points, points_column(model, i)->name, points_column(model, i)->type);
    return points;
}

Column *points_add_column(Points *points, const char *name, DataType type)
{
    Column column = { .name = g_strdup(name), .type = type, .pages = page_array_new() };
    g_array_append_val(points->columns, column);
    return points_column(points, points->columns->len - 1);
}

Column *points_ensure_column(Points *points, const char *name, DataType type)
{
    /* From the end, since a reader mostly goes on with the column that it added last. */
    for (size_t i = points->columns->len; i-- > 0;)
        if (strcmp(points_column(points, i)->name, name) == 0)
            return points_column(points, i);
    return points_add_column(points, name, type);
}

void page_append_copy(GArray *pages, const Page *page)
{
    Page copy = page_copy(page);
    g_array_append_val(pages, copy);
}

uint64_t column_count(const Column *column)
{
    uint64_t count = 0;
    for (size_t i = 0; i < column->pages->len; i++)
        count += page_at(column->pages, i)->statistics.count;
    return count;
}

static TimeRange pages_range(const GArray *pages)
{
    TimeRange range = TIME_RANGE_EMPTY;
    for (size_t i = 0; i < pages->len; i++)
        range = range_join(range, page_at(pages, i)->statistics.times);
    return range;
}

TimeRange column_range(const Column *column)
{
    return pages_range(column->pages);
}

uint64_t points_count(const Points *points)
{
    uint64_t count = 0;
    for (size_t i = 0; i < points->columns->len; i++)
        count += column_count(points_column(points, i));
    return count;
}

TimeRange points_range(const Points *points)
{
    if (points->time_pages)
        return pages_range(points->time_pages);
    TimeRange range = TIME_RANGE_EMPTY;
    for (size_t i = 0; i < points->columns->len; i++)
        range = range_join(range, column_range(points_column(points, i)));
    return range;
}

static size_t pages_size(const GArray *pages)
{
    size_t size = 0;
    for (size_t i = 0; pages && i < pages->len; i++) {
        const Page *page = page_at(pages, i);
        const Statistics *statistics = &page->statistics;
        size += sizeof(Page) + bytes_of(page->stored).size + bytes_of(statistics->first_text).size +
                bytes_of(statistics->last_text).size + bytes_of(statistics->min_text).size +
                bytes_of(statistics->max_text).size;
    }
    return size;
}

size_t points_size(const Points *points)
{
    enum {
        ALLOCATIONS_PER_COLUMN = 256
    };
    size_t size = sizeof(Points) + pages_size(points->time_pages);
    for (size_t i = 0; i < points->columns->len; i++)
        size += ALLOCATIONS_PER_COLUMN + pages_size(points_column(points, i)->pages);
    return size;
}

void points_prune(Points *points)
{
    for (size_t i = points->columns->len; i-- > 0;)
        if (column_count(points_column(points, i)) == 0)
            g_array_remove_index(points->columns, (guint)i);

    for (size_t row = points->time_pages ? points->time_pages->len : 0; row-- > 0;) {
        bool has_value = false;
        for (size_t i = 0; i < points->columns->len && !has_value; i++)
            has_value = page_at(points_column(points, i)->pages, row)->statistics.count > 0;
        if (has_value)
            continue;
        g_array_remove_index(points->time_pages, (guint)row);
        for (size_t i = 0; i < points->columns->len; i++)
            g_array_remove_index(points_column(points, i)->pages, (guint)row);
    }
}

static bool fail_in_series(GError **error, const Points *points, const Column *column)
{
    g_autofree char *series = device_series_name(points->device, column->name);
    return fail_within(error, "%s", series);
}

Rows *points_decode_row(const Points *points, size_t row, GError **error)
{
    uint64_t count = page_at(points->time_pages, row)->statistics.count;
    if (points->columns->len > 0 && count > LIMIT_PAGE_CELLS / points->columns->len) {
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_DATA,
                    "%s: a page of %" PRIu64 " rows in %u columns is past the limit of %zu cells; select fewer series",
                    points->device->name, count, points->columns->len, LIMIT_PAGE_CELLS);
        return NULL;
    }

    g_autoptr(Rows) rows = rows_new(points->device, true);
    for (size_t i = 0; i < points->columns->len; i++)
        rows_add_column(rows, points_column(points, i)->name, points_column(points, i)->type);
    if (!page_decode_times(page_at(points->time_pages, row), rows->times, error)) {
        g_prefix_error(error, "%s: times: ", points->device->name);
        return NULL;
    }
    for (size_t i = 0; i < points->columns->len; i++) {
        const Column *column = points_column(points, i);
        Vector *values = &rows_column(rows, i)->values;
        if (!page_decode_values(page_at(column->pages, row), rows_times(rows), rows_count(rows), values, error)) {
            fail_in_series(error, points, column);
            return NULL;
        }
    }
    return g_steal_pointer(&rows);
}

Rows *points_decode_page(const Points *points, size_t column_index, size_t page, GError **error)
{
    const Column *column = points_column(points, column_index);
    g_autoptr(Rows) rows = rows_new(points->device, false);
    Vector *values = rows_add_column(rows, column->name, column->type);
    if (!page_decode(page_at(column->pages, page), rows->times, values, error)) {
        fail_in_series(error, points, column);
        return NULL;
    }
    return g_steal_pointer(&rows);
}

bool points_decode(const Points *points, RowsFunc visit, void *context, GError **error)
{
    for (size_t row = 0; points->time_pages && row < points->time_pages->len; row++) {
        g_autoptr(Rows) rows = points_decode_row(points, row, error);
        if (!rows || !visit(rows, context, error))
            return false;
    }
    for (size_t i = 0; !points->time_pages && i < points->columns->len; i++)
        for (size_t page = 0; page < points_column(points, i)->pages->len; page++) {
            g_autoptr(Rows) rows = points_decode_page(points, i, page, error);
            if (!rows || !visit(rows, context, error))
                return false;
        }
    return true;
}

/* How many of `count` rows from `start` fill a page of this column; at least one. */
static size_t page_length(const Vector *values, size_t start, size_t count)
{
    count = MIN(count, PAGE_ROWS);
    size_t text = 0;
    for (size_t i = 0; values->heap && i < count; i++) {
        text += vector_text(values, start + i).size;
        if (text > PAGE_TEXT_BYTES)
            return MAX(i, 1);
    }
    return count;
}

static void encode_aligned(Points *points, const Rows *rows, size_t start, size_t end)
{
    for (size_t length; start < end; start += length) {
        length = MIN(end - start, PAGE_ROWS);
        for (size_t i = 0; i < rows->columns->len; i++)
            length = page_length(&rows_column(rows, i)->values, start, length);

        Page page = page_encode_times(rows_times(rows), start, length);
        g_array_append_val(points->time_pages, page);
        for (size_t i = 0; i < rows->columns->len; i++) {
            page = page_encode_values(rows_times(rows), &rows_column(rows, i)->values, start, length);
            g_array_append_val(points_column(points, i)->pages, page);
        }
    }
}

static void encode_column(Points *points, const int64_t *times, const RowsColumn *from, size_t start, size_t end)
{
    for (size_t length; start < end; start += length) {
        length = page_length(&from->values, start, end - start);
        Page page = page_encode(times, &from->values, start, length);
        if (page.stored)
            g_array_append_val(points_ensure_column(points, from->name, from->values.type)->pages, page);
    }
}

void points_encode(Points *points, const Rows *rows, size_t start, size_t count)
{
    if (points->time_pages)
        encode_aligned(points, rows, start, start + count);
    for (size_t i = 0; !points->time_pages && i < rows->columns->len; i++)
        encode_column(points, rows_times(rows), rows_column(rows, i), start, start + count);
}

void points_append_row(Points *points, const Points *from, size_t row)
{
    page_append_copy(points->time_pages, page_at(from->time_pages, row));
    for (size_t i = 0; i < points->columns->len; i++)
        page_append_copy(points_column(points, i)->pages, page_at(points_column(from, i)->pages, row));
}
