#include "text/spool.h"

#include "base/io.h"
#include "base/limits.h"
#include "base/stop.h"
#include "model/merge.h"
#include "stream/layout.h"
#include "text/scratch.h"

#include <unistd.h>
#include <xxhash.h>

#define HELD_BYTES (8 * MIB)
/* A merge decodes every page that reaches into its range, so it is given ranges of about this many points. */
#define WINDOW_POINTS 1500000
#define SAMPLES_PER_SPAN 4

struct Spool {
    GByteArray *recent; /* the bytes after those in the file */
    int fd;             /* -1 until one is needed */
    uint64_t written, spans;
    GPtrArray *piles;
    GHashTable *devices; /* from a device's key to its Pile */
};

typedef struct {
    Span span;
    const Spool *spool;
    uint64_t offset, points, hash;
    size_t size;
} StoredSpan;

static void pile_free(gpointer data)
{
    Pile *pile = data;
    g_hash_table_unref(pile->names);
    g_ptr_array_unref(pile->spans);
    rows_free(pile->shape);
    g_free(pile);
}

Spool *spool_new(void)
{
    Spool *spool = g_new(Spool, 1);
    *spool = (Spool){
        .recent = g_byte_array_new(),
        .fd = -1,
        .piles = g_ptr_array_new_with_free_func(pile_free),
        .devices = g_hash_table_new(g_str_hash, g_str_equal),
    };
    return spool;
}

void spool_free(Spool *spool)
{
    if (!spool)
        return;
    if (spool->fd >= 0)
        close(spool->fd);
    g_hash_table_unref(spool->devices);
    g_ptr_array_unref(spool->piles);
    g_byte_array_unref(spool->recent);
    g_free(spool);
}

static Points *load(const Span *span, GError **error)
{
    const StoredSpan *stored = (const StoredSpan *)span;
    const Spool *spool = stored->spool;
    void *data = g_malloc(stored->size);
    g_autoptr(GBytes) payload = g_bytes_new_take(data, stored->size);
    if (stored->offset >= spool->written)
        memcpy(data, spool->recent->data + (stored->offset - spool->written), stored->size);
    else if (!io_read_at(spool->fd, SCRATCH_NAME, data, stored->size, stored->offset, error))
        return NULL;
    return stop_check(error) ? points_read(payload, error) : NULL;
}

static Points *load_with_full_names(const Span *span, GError **error)
{
    Points *points = load(span, error);
    for (size_t i = 0; points && i < points->columns->len; i++) {
        g_autofree char *name = points_column(points, i)->name;
        points_column(points, i)->name = device_series_name(points->device, name);
    }
    return points;
}

static bool add_span(Spool *spool, Pile *pile, const Points *part, GError **error)
{
    size_t start = spool->recent->len;
    points_write(part, spool->recent);
    size_t size = spool->recent->len - start;
    StoredSpan stored = {
        .span = { .times = points_range(part), .rank = spool->spans++, .load = load },
        .spool = spool,
        .offset = spool->written + start,
        .points = points_count(part),
        .hash = XXH3_64bits(spool->recent->data + start, size),
        .size = size,
    };
    g_ptr_array_add(pile->spans, g_memdup2(&stored, sizeof stored));
    pile->times = range_join(pile->times, stored.span.times);
    if (spool->recent->len < HELD_BYTES)
        return true;

    if (spool->fd < 0 && (spool->fd = scratch_open(error)) < 0)
        return false;
    if (!io_write(spool->fd, SCRATCH_NAME, bytes_of_array(spool->recent), error))
        return false;
    spool->written += spool->recent->len;
    g_byte_array_set_size(spool->recent, 0);
    return true;
}

static Pile *ensure_pile(Spool *spool, const Points *points)
{
    Pile *pile = g_hash_table_lookup(spool->devices, points->device->key);
    if (!pile) {
        pile = g_new(Pile, 1);
        *pile = (Pile){ rows_new(points->device, points->time_pages != NULL), TIME_RANGE_EMPTY,
                        g_hash_table_new(g_str_hash, g_str_equal), g_ptr_array_new_with_free_func(g_free) };
        g_ptr_array_add(spool->piles, pile);
        g_hash_table_insert(spool->devices, pile->shape->device->key, pile);
    }
    for (size_t i = 0; i < points->columns->len; i++) {
        const Column *column = points_column(points, i);
        if (column_count(column) == 0 || g_hash_table_contains(pile->names, column->name))
            continue;
        rows_add_column(pile->shape, column->name, column->type);
        g_hash_table_add(pile->names, rows_column(pile->shape, pile->shape->columns->len - 1)->name);
    }
    return pile;
}

bool spool_add(Spool *spool, const Points *points, GError **error)
{
    if (points_count(points) == 0)
        return true;
    Pile *pile = ensure_pile(spool, points);
    for (size_t row = 0; points->time_pages && row < points->time_pages->len; row++) {
        g_autoptr(Points) part = points_new_like(points);
        points_append_row(part, points, row);
        if (!add_span(spool, pile, part, error))
            return false;
    }
    for (size_t i = 0; !points->time_pages && i < points->columns->len; i++) {
        const Column *column = points_column(points, i);
        for (size_t page = 0; page < column->pages->len; page++) {
            g_autoptr(Points) part = points_new(points->device, false);
            page_append_copy(points_add_column(part, column->name, column->type)->pages, page_at(column->pages, page));
            if (!add_span(spool, pile, part, error))
                return false;
        }
    }
    return true;
}

static int compare_piles(gconstpointer a, gconstpointer b)
{
    const Device *left = (*(const Pile *const *)a)->shape->device, *right = (*(const Pile *const *)b)->shape->device;
    int order = strcmp(left->name, right->name);
    return order ? order : strcmp(left->key, right->key);
}

const GPtrArray *spool_piles(Spool *spool)
{
    g_ptr_array_sort(spool->piles, compare_piles);
    return spool->piles;
}

typedef struct {
    int64_t time;
    uint64_t points;
} Sample;

static int compare_samples(gconstpointer a, gconstpointer b)
{
    int64_t left = ((const Sample *)a)->time, right = ((const Sample *)b)->time;
    return (left > right) - (left < right);
}

/* Where the points lie, if those of each page are evenly spread. Pages with the same times are sampled at different
 * ones, so that they can be cut into any number of windows. */
static GArray *sample_spans(const GPtrArray *spans)
{
    GArray *samples = g_array_new(false, false, sizeof(Sample));
    for (size_t i = 0; i < spans->len; i++) {
        const StoredSpan *stored = spans->pdata[i];
        TimeRange times = stored->span.times;
        uint64_t step = ((uint64_t)times.last - (uint64_t)times.first) / SAMPLES_PER_SPAN;
        for (uint64_t n = 0; n < SAMPLES_PER_SPAN; n++) {
            Sample sample = { (int64_t)((uint64_t)times.first + n * step + stored->hash % MAX(step, 1)),
                              stored->points / SAMPLES_PER_SPAN + 1 };
            g_array_append_val(samples, sample);
        }
    }
    g_array_sort(samples, compare_samples);
    return samples;
}

static GPtrArray *spans_within(const GPtrArray *spans, TimeRange range)
{
    GPtrArray *within = g_ptr_array_new();
    for (size_t i = 0; i < spans->len; i++)
        if (range_overlaps(((const Span *)spans->pdata[i])->times, range))
            g_ptr_array_add(within, spans->pdata[i]);
    return within;
}

static bool merge_by_windows(const GPtrArray *spans, const Rows *shape, TimeRange range, Receiver *receiver,
                             GError **error)
{
    g_autoptr(GArray) samples = sample_spans(spans);
    for (size_t next = 0; !range_is_empty(range);) {
        for (uint64_t points = 0; next < samples->len && points < WINDOW_POINTS; next++)
            points += g_array_index(samples, Sample, next).points;
        int64_t last = next < samples->len ? g_array_index(samples, Sample, next).time : INT64_MAX;
        TimeRange window = { range.first, MIN(last, range.last) };
        g_autoptr(GPtrArray) within = spans_within(spans, window);
        if (!merge_spans(within, shape, window, true, receiver, error))
            return false;
        range = range_after(range, last);
    }
    return true;
}

bool pile_read(const Pile *pile, const Rows *shape, TimeRange range, Receiver *receiver, GError **error)
{
    g_autoptr(GPtrArray) spans = spans_within(pile->spans, range);
    return merge_by_windows(spans, shape, range, receiver, error);
}

bool piles_read_joined(const GPtrArray *piles, const Rows *shape, Receiver *receiver, GError **error)
{
    g_autoptr(GPtrArray) spans = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < piles->len; i++) {
        const Pile *pile = piles->pdata[i];
        for (size_t s = 0; s < pile->spans->len; s++) {
            StoredSpan *stored = g_memdup2(pile->spans->pdata[s], sizeof *stored);
            stored->span.load = load_with_full_names;
            g_ptr_array_add(spans, stored);
        }
    }
    return merge_by_windows(spans, shape, TIME_RANGE_ALL, receiver, error);
}
