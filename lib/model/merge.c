#include "model/merge.h"

#include "base/limits.h"
#include "model/cast.h"

/* Merged rows are handed on from this size, or from a page's worth. */
#define MERGED_BYTES (4 * MIB)

/* A decoded span with rows that are not merged yet. */
typedef struct {
    uint64_t rank;
    Rows *rows;
    size_t next;
} Layer;

typedef struct {
    const Rows *shape;
    GHashTable *shape_columns; /* name to RowsColumn; made on first use */
    TimeRange range;
    bool strict;
    Receiver *receiver;
    GArray *layers; /* of Layer, lowest rank first */
    Rows *merged;
} Merge;

static void clear_layer(gpointer layer)
{
    rows_free(((Layer *)layer)->rows);
}

static void merge_clear(Merge *merge)
{
    g_clear_pointer(&merge->shape_columns, g_hash_table_unref);
    g_array_unref(merge->layers);
    rows_free(merge->merged);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Merge, merge_clear)

static const RowsColumn *shape_column(Merge *merge, const char *name)
{
    const Rows *shape = merge->shape;
    if (shape->columns->len == 1)
        return strcmp(rows_column(shape, 0)->name, name) == 0 ? rows_column(shape, 0) : NULL;
    if (!merge->shape_columns) {
        merge->shape_columns = g_hash_table_new(g_str_hash, g_str_equal);
        for (size_t i = 0; i < shape->columns->len; i++)
            g_hash_table_insert(merge->shape_columns, rows_column(shape, i)->name, rows_column(shape, i));
    }
    return g_hash_table_lookup(merge->shape_columns, name);
}

static bool flush_merged(Merge *merge, GError **error)
{
    if (!merge->merged || rows_count(merge->merged) == 0)
        return true;
    bool taken = receiver_take_rows(merge->receiver, merge->merged, error);
    rows_reset(merge->merged);
    return taken;
}

/* Merges the layers' rows up to `horizon`, before which no other span starts. */
static bool settle(Merge *merge, int64_t horizon, GError **error)
{
    if (merge->layers->len == 0)
        return true;
    g_autoptr(GArray) slices = g_array_new(false, false, sizeof(RowsSlice));
    for (size_t i = 0; i < merge->layers->len; i++) {
        Layer *layer = &g_array_index(merge->layers, Layer, i);
        const int64_t *times = rows_times(layer->rows) + layer->next;
        if (times[0] > horizon)
            continue;
        RowsSlice slice = { layer->rows, layer->next,
                            times_first_after(times, rows_count(layer->rows) - layer->next, horizon) };
        g_array_append_val(slices, slice);
        layer->next += slice.count;
    }

    if (!merge->merged)
        merge->merged = rows_new_like(merge->shape);
    rows_overlay(merge->merged, (const RowsSlice *)(void *)slices->data, slices->len);
    for (size_t i = merge->layers->len; i-- > 0;) {
        const Layer *layer = &g_array_index(merge->layers, Layer, i);
        if (layer->next == rows_count(layer->rows))
            g_array_remove_index(merge->layers, (guint)i);
    }
    bool full = rows_count(merge->merged) >= PAGE_ROWS || rows_size(merge->merged) >= MERGED_BYTES;
    return !full || flush_merged(merge, error);
}

/* The index of the first deleted range that does not end before `time`. */
static size_t first_deletion(const GArray *deleted, int64_t time)
{
    size_t low = 0, high = deleted->len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (g_array_index(deleted, TimeRange, middle).last < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

TimeRange deleted_from(const GArray *deleted, int64_t time)
{
    size_t first = deleted ? first_deletion(deleted, time) : 0;
    return deleted && first < deleted->len ? g_array_index(deleted, TimeRange, first) : TIME_RANGE_EMPTY;
}

static const GArray *deletions_of(const Span *span, const char *column)
{
    return span->deletions ? span->deletions(span, column) : NULL;
}

static void apply_deletions(const Rows *rows, Vector *values, const GArray *deleted)
{
    TimeRange times = rows_range(rows);
    for (size_t i = first_deletion(deleted, times.first); i < deleted->len; i++) {
        TimeRange range = g_array_index(deleted, TimeRange, i);
        if (range.first > times.last)
            break;
        size_t end = times_first_after(rows_times(rows), rows_count(rows), range.last);
        for (size_t row = times_first_from(rows_times(rows), rows_count(rows), range.first); row < end; row++) {
            values->present[row] = 0;
            values->cells[row] = 0;
        }
    }
}

static bool convert(const Rows *rows, RowsColumn *column, DataType type, GError **error)
{
    DataType stored = column->values.type;
    g_auto(Vector) converted = { 0 };
    vector_init(&converted, type);
    if (vector_count_present(&column->values, 0, rows_count(rows)) == 0) {
        vector_grow_null(&converted, rows_count(rows));
    } else if (!cast_is_possible(stored, type) || cast_vector(&column->values, &converted) > 0) {
        g_autofree char *series = device_series_name(rows->device, column->name);
        return fail(error, PIPE_ERROR_DATA, "%s is stored both as %s and as %s, which cannot hold the other's values",
                    series, type_name(stored), type_name(type));
    }
    Vector old = column->values;
    column->values = converted;
    converted = old;
    return true;
}

typedef struct {
    Merge *merge;
    const Span *span;
} Opening;

static bool add_layer(Rows *decoded, void *context, GError **error)
{
    const Opening *opening = context;
    Merge *merge = opening->merge;
    rows_trim(decoded, merge->range);
    if (rows_count(decoded) == 0)
        return true;

    for (size_t i = 0; i < decoded->columns->len; i++) {
        RowsColumn *column = rows_column(decoded, i);
        const RowsColumn *wanted = shape_column(merge, column->name);
        const GArray *deleted = deletions_of(opening->span, column->name);
        if (deleted)
            apply_deletions(decoded, &column->values, deleted);
        if (wanted && wanted->values.type != column->values.type &&
            !convert(decoded, column, wanted->values.type, error))
            return false;
    }

    /* The decoded rows live only for this call, so their contents move to rows of our own. */
    Layer layer = { opening->span->rank, rows_new(decoded->device, decoded->aligned), 0 };
    Rows empty = *layer.rows;
    *layer.rows = *decoded;
    *decoded = empty;

    guint place = merge->layers->len;
    while (place > 0 && g_array_index(merge->layers, Layer, place - 1).rank > layer.rank)
        place--;
    g_array_insert_val(merge->layers, place, layer);
    return true;
}

/* Empties the pages that deletions cover, and says whether the others can go out as they are. */
static bool is_copyable(Merge *merge, const Span *span, Points *points)
{
    bool copyable = (points->time_pages != NULL) == merge->shape->aligned;
    for (size_t i = 0; i < points->columns->len; i++) {
        Column *column = points_column(points, i);
        const RowsColumn *wanted = shape_column(merge, column->name);
        const GArray *deleted = deletions_of(span, column->name);
        for (size_t p = column->pages->len; p-- > 0;) {
            Page *page = page_at(column->pages, p);
            TimeRange times = page->statistics.times, hit = deleted_from(deleted, times.first);

            bool gone = !wanted || page->statistics.count == 0 || range_covers(hit, times);
            if (gone && points->time_pages)
                page_clear(page);
            else if (gone)
                g_array_remove_index(column->pages, (guint)p);
            else if (range_overlaps(hit, times) || wanted->values.type != column->type)
                copyable = false;
        }
    }
    return copyable;
}

static bool open_span(Merge *merge, const Span *span, bool alone, GError **error)
{
    g_autoptr(Points) points = span->load(span, error);
    if (!points)
        return false;

    bool within = !merge->strict || range_covers(merge->range, span->times);
    if (is_copyable(merge, span, points) && alone && within)
        return points_count(points) == 0 ||
               (flush_merged(merge, error) && receiver_take_pages(merge->receiver, points, error));
    return points_decode(points, add_layer, &(Opening){ merge, span }, error);
}

static int compare_starts(gconstpointer a, gconstpointer b)
{
    const Span *left = *(const Span *const *)a, *right = *(const Span *const *)b;
    return (left->times.first > right->times.first) - (left->times.first < right->times.first);
}

bool merge_spans(GPtrArray *spans, const Rows *shape, TimeRange range, bool strict, Receiver *receiver, GError **error)
{
    g_auto(Merge) merge = { .shape = shape, .range = range, .strict = strict, .receiver = receiver };
    merge.layers = g_array_new(false, false, sizeof(Layer));
    g_array_set_clear_func(merge.layers, clear_layer);

    g_ptr_array_sort(spans, compare_starts);
    TimeRange passed = TIME_RANGE_EMPTY; /* of all spans so far, wanted or not: a whole page may reach into them */
    int64_t unsettled = range.first;     /* no layer has an earlier row */
    for (size_t i = 0; i < spans->len; i++) {
        const Span *span = spans->pdata[i];
        TimeRange next = i + 1 < spans->len ? ((const Span *)spans->pdata[i + 1])->times : TIME_RANGE_EMPTY;
        bool alone = !range_overlaps(passed, span->times) && !range_overlaps(next, span->times);
        passed = range_join(passed, span->times);
        if (!range_overlaps(range, span->times))
            continue;
        if (span->times.first > unsettled && !settle(&merge, span->times.first - 1, error))
            return false;
        unsettled = MAX(unsettled, span->times.first);
        if (!open_span(&merge, span, alone, error))
            return false;
    }
    return settle(&merge, INT64_MAX, error) && flush_merged(&merge, error);
}
