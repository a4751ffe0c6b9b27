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
    bool sorted;         /* the piles by name, and their spans by first time */
};

/* A column of a pile. */
typedef struct {
    const char *name;
    TimeRange times;
} Track;

typedef struct {
    Span span;
    const Spool *spool;
    const char *column; /* NULL for a page row of an aligned device */
    uint64_t offset, points, rows, hash;
    size_t size;
} StoredSpan;

static void pile_free(gpointer data)
{
    Pile *pile = data;
    g_hash_table_unref(pile->tracks);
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

static bool add_span(Spool *spool, Pile *pile, const Points *part, const char *column, GError **error)
{
    size_t start = spool->recent->len;
    points_write(part, spool->recent);
    size_t size = spool->recent->len - start;
    StoredSpan stored = {
        .span = { .times = points_range(part), .rank = spool->spans++, .load = load },
        .spool = spool,
        .column = column,
        .offset = spool->written + start,
        .points = points_count(part),
        .rows = column ? points_count(part) : page_at(part->time_pages, 0)->statistics.count,
        .hash = XXH3_64bits(spool->recent->data + start, size),
        .size = size,
    };
    g_ptr_array_add(pile->spans, g_memdup2(&stored, sizeof stored));
    pile->points += stored.points;
    pile->longest = MAX(pile->longest, (uint64_t)stored.span.times.last - (uint64_t)stored.span.times.first);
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
        *pile = (Pile){ .shape = rows_new(points->device, points->time_pages != NULL),
                        .tracks = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                        .spans = g_ptr_array_new_with_free_func(g_free) };
        g_ptr_array_add(spool->piles, pile);
        g_hash_table_insert(spool->devices, pile->shape->device->key, pile);
    }
    for (size_t i = 0; i < points->columns->len; i++) {
        const Column *column = points_column(points, i);
        if (column_count(column) == 0)
            continue;
        Track *track = g_hash_table_lookup(pile->tracks, column->name);
        if (!track) {
            rows_add_column(pile->shape, column->name, column->type);
            char *name = rows_column(pile->shape, pile->shape->columns->len - 1)->name;
            track = g_memdup2(&(Track){ name, TIME_RANGE_EMPTY }, sizeof *track);
            g_hash_table_insert(pile->tracks, name, track);
        }
        pile->overlapping |= range_overlaps(track->times, column_range(column));
        track->times = range_join(track->times, column_range(column));
    }
    return pile;
}

bool spool_add(Spool *spool, const Points *points, GError **error)
{
    if (points_count(points) == 0)
        return true;
    Pile *pile = ensure_pile(spool, points);
    spool->sorted = false;
    for (size_t row = 0; points->time_pages && row < points->time_pages->len; row++) {
        g_autoptr(Points) part = points_new_like(points);
        points_append_row(part, points, row);
        if (!add_span(spool, pile, part, NULL, error))
            return false;
    }
    for (size_t i = 0; !points->time_pages && i < points->columns->len; i++) {
        const Column *column = points_column(points, i);
        const Track *track = g_hash_table_lookup(pile->tracks, column->name);
        for (size_t page = 0; page < column->pages->len; page++) {
            g_autoptr(Points) part = points_new(points->device, false);
            page_append_copy(points_add_column(part, column->name, column->type)->pages, page_at(column->pages, page));
            if (!add_span(spool, pile, part, track->name, error))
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

static int compare_starts(gconstpointer a, gconstpointer b)
{
    int64_t left = (*(const Span *const *)a)->times.first, right = (*(const Span *const *)b)->times.first;
    return (left > right) - (left < right);
}

const GPtrArray *spool_piles(Spool *spool)
{
    for (size_t i = 0; !spool->sorted && i < spool->piles->len; i++)
        g_ptr_array_sort(((Pile *)spool->piles->pdata[i])->spans, compare_starts);
    if (!spool->sorted)
        g_ptr_array_sort(spool->piles, compare_piles);
    spool->sorted = true;
    return spool->piles;
}

const Pile *spool_find(Spool *spool, const Device *device)
{
    spool_piles(spool);
    return g_hash_table_lookup(spool->devices, device->key);
}

/* The next span that reaches into `range`, or NULL. `*place` starts as 0. */
static StoredSpan *next_span(const Pile *pile, TimeRange range, size_t *place)
{
    StoredSpan **spans = (StoredSpan **)pile->spans->pdata;
    for (size_t high = *place == 0 ? pile->spans->len : 0; *place < high;) {
        size_t middle = *place + (high - *place) / 2;
        if ((__int128)spans[middle]->span.times.first + pile->longest < range.first)
            *place = middle + 1;
        else
            high = middle;
    }
    while (*place < pile->spans->len && spans[*place]->span.times.first <= range.last)
        if (range_overlaps(spans[(*place)++]->span.times, range))
            return spans[*place - 1];
    return NULL;
}

bool pile_find_first(const Pile *pile, TimeRange range, int64_t *first)
{
    const StoredSpan *stored = next_span(pile, range, &(size_t){ 0 });
    if (stored)
        *first = MAX(stored->span.times.first, range.first);
    return stored != NULL;
}

PileSummary pile_summarize(const Pile *pile, TimeRange range)
{
    PileSummary summary = { .times = TIME_RANGE_EMPTY };
    uint64_t points = 0, joined = 0, last_rank = 0;
    size_t place = 0;
    for (const StoredSpan *stored; (stored = next_span(pile, range, &place)); last_rank = stored->span.rank) {
        TimeRange times = range_intersect(stored->span.times, range);
        uint64_t facts[] = { stored->hash, (uint64_t)times.first, (uint64_t)times.last,
                             pile->overlapping ? stored->span.rank - last_rank : 0 };
        summary.stamp = XXH3_64bits_withSeed(facts, sizeof facts, summary.stamp);
        summary.times = range_join(summary.times, times);
        summary.rows += stored->rows;
        points += stored->points;
        joined += stored->column ? 0 : stored->points;
    }
    summary.stamp = MAX(summary.stamp, 1);
    summary.side_by_side = joined * pile->shape->columns->len > points;
    return summary;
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
    const char *only = shape->columns->len == 1 ? rows_column(shape, 0)->name : NULL;
    g_autoptr(GPtrArray) spans = g_ptr_array_new();
    size_t place = 0;
    for (StoredSpan *stored; (stored = next_span(pile, range, &place));)
        if (!only || !stored->column || g_str_equal(stored->column, only))
            g_ptr_array_add(spans, stored);
    return merge_by_windows(spans, shape, range, receiver, error);
}

typedef struct {
    Receiver receiver;
    uint64_t points;
} Counter;

static bool count_pages(Receiver *self, const Points *points, G_GNUC_UNUSED GError **error)
{
    ((Counter *)self)->points += points_count(points);
    return true;
}

static bool count_rows(Receiver *self, const Rows *rows, G_GNUC_UNUSED GError **error)
{
    ((Counter *)self)->points += rows_count_points(rows);
    return true;
}

bool spool_count_distinct(Spool *spool, uint64_t *count, GError **error)
{
    Counter counter = { { count_pages, count_rows }, 0 };
    const GPtrArray *piles = spool_piles(spool);
    for (size_t i = 0; i < piles->len; i++) {
        const Pile *pile = piles->pdata[i];
        if (!pile->overlapping)
            counter.points += pile->points;
        else if (!pile_read(pile, pile->shape, TIME_RANGE_ALL, &counter.receiver, error))
            return false;
    }
    *count = counter.points;
    return true;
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
