#include "sink/iotdb/realign.h"

#include "model/merge.h"

/* A page row of an aligned device, or one page of a column. */
typedef struct {
    Span span;
    const Points *points;
    size_t column, page;
} PageSpan;

typedef struct {
    Receiver receiver;
    Points *points;
} Collector;

static Points *load_span(const Span *self, G_GNUC_UNUSED GError **error)
{
    const PageSpan *span = (const PageSpan *)self;
    if (span->points->time_pages) {
        Points *row = points_new_like(span->points);
        points_append_row(row, span->points, span->page);
        return row;
    }
    Points *one = points_new(span->points->device, false);
    const Column *column = points_column(span->points, span->column);
    page_append_copy(points_add_column(one, column->name, column->type)->pages, page_at(column->pages, span->page));
    return one;
}

static void add_spans(GPtrArray *spans, const Points *points, size_t column, const GArray *pages)
{
    for (guint i = 0; i < pages->len; i++) {
        PageSpan span = { { .times = page_at(pages, i)->statistics.times, .load = load_span }, points, column, i };
        g_ptr_array_add(spans, g_memdup2(&span, sizeof span));
    }
}

static bool collect(Receiver *self, const Rows *rows, G_GNUC_UNUSED GError **error)
{
    points_encode(((Collector *)self)->points, rows, 0, rows_count(rows));
    return true;
}

Points *realign(const Points *points, GError **error)
{
    bool aligned = !points->time_pages;
    g_autoptr(Points) result = points_new(points->device, aligned);
    g_autoptr(Rows) shape = rows_new(points->device, aligned);
    g_autoptr(GPtrArray) spans = g_ptr_array_new_with_free_func(g_free);
    result->renamed = points->renamed;
    if (points->time_pages)
        add_spans(spans, points, 0, points->time_pages);
    for (guint c = 0; c < points->columns->len; c++) {
        const Column *column = points_column(points, c);
        points_add_column(result, column->name, column->type);
        rows_add_column(shape, column->name, column->type);
        if (!points->time_pages)
            add_spans(spans, points, c, column->pages);
    }

    Collector collector = { { .take_rows = collect }, result };
    if (!merge_spans(spans, shape, TIME_RANGE_ALL, true, &collector.receiver, error))
        return NULL;
    points_prune(result);
    return g_steal_pointer(&result);
}
