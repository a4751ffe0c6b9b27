#include "tsfile/spans.h"

#include "tsfile/chunk.h"

#define OFFSET_BITS 40

typedef struct {
    const StoredSeries *series;
    const Chunk *chunk;
} SpanColumn;

/* The pages at one position in some chunks. */
typedef struct {
    Span span;
    TsFile *file;
    const Device *device;
    bool verify;
    const Chunk *time_chunk; /* NULL unless aligned */
    size_t position;
    size_t column_count;
    SpanColumn columns[]; /* in the order of their names */
} StoredSpan;

GPtrArray *span_list_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

static bool blame(TsFile *file, const Device *device, const char *measurement, GError **error)
{
    if (file->faulty)
        return false;
    g_autofree char *name = *measurement ? device_series_name(device, measurement) : g_strdup(device->name);
    g_prefix_error(error, "%s: ", name);
    return tsfile_blame(file, error);
}

static bool load_into(GArray *pages, const StoredSpan *span, const PageLoad *load, SpanColumn column, GError **error)
{
    g_array_append_val(pages, PAGE_EMPTY);
    if (column.chunk->page) {
        *page_at(pages, 0) = page_copy(column.chunk->page);
        return true;
    }
    return chunk_load_page(load, column.series->type, column.chunk, span->position, page_at(pages, 0), error) ||
           blame(span->file, span->device, column.series->name, error);
}

static Points *load_span(const Span *self, GError **error)
{
    static const StoredSeries time_column = { .name = "", .type = TYPE_TIME };
    const StoredSpan *span = (const StoredSpan *)self;
    g_autoptr(Points) points = points_new(span->device, span->time_chunk != NULL);
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(int64_t));
    PageLoad load = { .file = span->file, .verify = span->verify, .times = times };
    if (span->time_chunk) {
        if (!load_into(points->time_pages, span, &load, (SpanColumn){ &time_column, span->time_chunk }, error))
            return NULL;
        load.time_page = page_at(points->time_pages, 0);
    }
    for (const SpanColumn *column = span->columns; column < span->columns + span->column_count; column++) {
        GArray *pages = points_add_column(points, column->series->name, column->series->type)->pages;
        if (!load_into(pages, span, &load, *column, error))
            return NULL;
    }
    return g_steal_pointer(&points);
}

static int compare_column(const void *name, const void *column)
{
    return strcmp(name, ((const SpanColumn *)column)->series->name);
}

static const GArray *span_deletions(const Span *self, const char *name)
{
    const StoredSpan *span = (const StoredSpan *)self;
    const SpanColumn *column = bsearch(name, span->columns, span->column_count, sizeof *column, compare_column);
    return column ? column->chunk->deleted : NULL;
}

/* `leader` is the time chunk, or the chunk of a series that is not aligned. */
static StoredSpan *span_new(const SpanRequest *request, const Chunk *leader, size_t position, size_t capacity)
{
    uint64_t order = leader->page ? 0 : leader->offset & ((UINT64_C(1) << OFFSET_BITS) - 1);
    StoredSpan *span = g_malloc(sizeof *span + capacity * sizeof(SpanColumn));
    *span = (StoredSpan){
        .span = { .times = leader->pages ? leader->pages->at[position].times : leader->times,
                  .rank = (uint64_t)request->rank << OFFSET_BITS | order,
                  .load = load_span,
                  .deletions = span_deletions },
        .file = request->stored->file,
        .device = request->device,
        .verify = request->verify,
        .position = position,
    };
    return span;
}

static bool is_wanted(const SpanRequest *request, const Chunk *chunk)
{
    return chunk->count > 0 && range_overlaps(chunk->times, request->range);
}

static bool is_page_wanted(const SpanRequest *request, const Chunk *chunk, size_t position)
{
    TimeRange times = chunk->pages ? chunk->pages->at[position].times : chunk->times;
    return range_overlaps(times, request->range) && !range_covers(deleted_from(chunk->deleted, times.first), times);
}

static bool find_pages(const SpanRequest *request, const StoredSeries *series, Chunk *chunk, GError **error)
{
    TsFile *file = request->stored->file;
    return chunk->page || chunk_find_pages(file, series, chunk, error) ||
           blame(file, request->device, series->name, error);
}

static bool refuse(const SpanRequest *request, const StoredSeries *series, const char *what, GError **error)
{
    g_set_error(error, PIPE_ERROR, PIPE_ERROR_DATA, "damaged: %s", what);
    return blame(request->stored->file, request->device, series->name, error);
}

static void add_plain_chunk(GPtrArray *spans, const SpanRequest *request, SpanColumn column)
{
    for (size_t position = 0; position < (column.chunk->pages ? column.chunk->pages->count : 1); position++) {
        if (!is_page_wanted(request, column.chunk, position))
            continue;
        StoredSpan *span = span_new(request, column.chunk, position, 1);
        span->columns[span->column_count++] = column;
        g_ptr_array_add(spans, span);
    }
}

/* A value chunk, and the number of the time chunk that it belongs to. */
typedef struct {
    size_t time_chunk;
    SpanColumn column;
} Pairing;

/* Chunks pair by number. A column that some chunk groups lack pairs with the last time chunk before it instead. */
static size_t time_chunk_of(const StoredDevice *stored, const StoredSeries *series, size_t number)
{
    const StoredSeries *time = &stored->time_column;
    if (series->chunk_count == time->chunk_count)
        return number;
    uint64_t offset = stored_chunk_at(stored, series, number)->offset;
    size_t low = 0, high = time->chunk_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(stored_chunk_at(stored, time, middle)->offset < offset ? &low : &high) = middle;
    }
    return low;
}

static bool pages_pair_up(const ChunkPages *times, const ChunkPages *values)
{
    bool paired = times->count == values->count;
    for (size_t i = 0; paired && i < times->count; i++)
        paired = values->at[i].count <= times->at[i].count && range_covers(times->at[i].times, values->at[i].times);
    return paired;
}

static bool add_aligned_chunks(GPtrArray *spans, const SpanRequest *request, const Pairing *pairs, size_t count,
                               GError **error)
{
    const StoredSeries *time_column = &request->stored->time_column;
    if (time_column->chunk_count == 0)
        return refuse(request, pairs->column.series, "a value chunk has no time chunk", error);
    Chunk *time_chunk = stored_chunk_at(request->stored, time_column, pairs->time_chunk);
    if (!find_pages(request, time_column, time_chunk, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!pages_pair_up(time_chunk->pages, pairs[i].column.chunk->pages) ||
            (i > 0 && pairs[i].column.series == pairs[i - 1].column.series))
            return refuse(request, pairs[i].column.series, "its pages do not pair up with those of the times", error);

    for (size_t position = 0; position < time_chunk->pages->count; position++) {
        g_autofree StoredSpan *span = span_new(request, time_chunk, position, count);
        span->time_chunk = time_chunk;
        for (size_t i = 0; i < count; i++)
            if (is_page_wanted(request, pairs[i].column.chunk, position))
                span->columns[span->column_count++] = pairs[i].column;
        if (span->column_count > 0)
            g_ptr_array_add(spans, g_steal_pointer(&span));
    }
    return true;
}

/* Adds the spans of the series' plain chunks, and notes its value chunks in `pairs`. */
static bool add_series(GPtrArray *spans, const SpanRequest *request, const StoredSeries *series, GArray *pairs,
                       GError **error)
{
    const StoredDevice *stored = request->stored;
    uint64_t size = 0;
    for (size_t number = 0; number < series->chunk_count; number++) {
        Chunk *chunk = stored_chunk_at(stored, series, number);
        if (!is_wanted(request, chunk))
            continue;
        if (!find_pages(request, series, chunk, error))
            return false;
        if (chunk->pages && (size += chunk->pages->size) > stored->file->size)
            return refuse(request, series, "its chunks share their bytes", error);

        if (chunk->pages && chunk->pages->aligned)
            g_array_append_vals(pairs, &(Pairing){ time_chunk_of(stored, series, number), { series, chunk } }, 1);
        else
            add_plain_chunk(spans, request, (SpanColumn){ series, chunk });
    }
    return true;
}

static int compare_pairings(gconstpointer a, gconstpointer b)
{
    size_t left = ((const Pairing *)a)->time_chunk, right = ((const Pairing *)b)->time_chunk;
    return (left > right) - (left < right);
}

bool spans_add(GPtrArray *spans, const SpanRequest *request, const StoredSeries *const *series, size_t count,
               GError **error)
{
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(Pairing));
    for (size_t i = 0; i < count; i++)
        if (!add_series(spans, request, series[i], pairs, error))
            return false;

    g_array_sort(pairs, compare_pairings); /* stable, so the columns keep their order */
    for (size_t start = 0, end = 0; start < pairs->len; start = end) {
        const Pairing *first = &g_array_index(pairs, Pairing, start);
        while (end < pairs->len && g_array_index(pairs, Pairing, end).time_chunk == first->time_chunk)
            end++;
        if (!add_aligned_chunks(spans, request, first, end - start, error))
            return false;
    }
    return true;
}

bool spans_measure(const SpanRequest *request, const StoredSeries *series, uint64_t *rows, uint64_t *text_size,
                   GError **error)
{
    const StoredDevice *stored = request->stored;
    for (size_t number = 0; number < series->chunk_count; number++) {
        Chunk *chunk = stored_chunk_at(stored, series, number);
        if (!is_wanted(request, chunk))
            continue;
        if (chunk->page) {
            *rows = MAX(*rows, chunk->count);
            *text_size = MAX(*text_size, type_is_text(series->type) ? chunk->page->plain_size : 0);
            continue;
        }
        if (!find_pages(request, series, chunk, error))
            return false;
        for (size_t i = 0; type_is_text(series->type) && i < chunk->pages->count; i++)
            *text_size = MAX(*text_size, chunk->pages->at[i].plain_size);

        if (chunk->pages->aligned && stored->time_column.chunk_count > 0) {
            chunk = stored_chunk_at(stored, &stored->time_column, time_chunk_of(stored, series, number));
            if (!find_pages(request, &stored->time_column, chunk, error))
                return false;
        }
        for (size_t i = 0; i < chunk->pages->count; i++)
            *rows = MAX(*rows, chunk->pages->at[i].count);
    }
    return true;
}
