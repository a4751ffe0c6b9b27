#include "source/extract/tail.h"

/* More than this in new series, or after a pause, is history and not news. */
#define MOST_NEWS_POINTS 500000
/* Series share a statement only if their ranges are the same, so those for counting start at a multiple of this. */
#define COUNTING_GRAIN_MS 30000
#define GUESSED_NEW_POINTS 100
#define POLL_SERIES 4000
/* For this long after a partition begins, late rows are as likely in the one before. */
#define PARTITION_OVERLAP_MS (3600 * INT64_C(1000))

typedef struct {
    const DeviceSeries *entry; /* the source's own; NULL for a series that has had no point */
    size_t index;
    int64_t newest;
    TimeRange unread; /* the times at which a point would be new */
    bool known;       /* `unread` has been set */
    bool fresh;       /* and that was by the last poll, not long ago */
} End;

struct Tail {
    Tracker *tracker;
    Source *source;
    GArray *ends; /* of End, by the source's number */
};

Tail *tail_new(Tracker *tracker, Source *source)
{
    Tail *tail = g_new(Tail, 1);
    *tail = (Tail){ tracker, source, g_array_new(false, true, sizeof(End)) };
    return tail;
}

void tail_free(Tail *tail)
{
    if (!tail)
        return;
    g_array_unref(tail->ends);
    g_free(tail);
}

static void note_newest(size_t number, const DeviceSeries *entry, const Series *series, int64_t time, void *context)
{
    Tail *tail = context;
    if (number >= tail->ends->len)
        g_array_set_size(tail->ends, (guint)number + 1);
    End *end = &g_array_index(tail->ends, End, number);
    end->entry = entry;
    end->index = (size_t)(series - series_at(entry, 0));
    end->newest = time;
}

static void pass_newest(End *end)
{
    end->unread = range_after(TIME_RANGE_ALL, end->newest);
    end->known = end->fresh = true;
}

static int compare_ends(gconstpointer a, gconstpointer b)
{
    const End *left = *(End *const *)a, *right = *(End *const *)b;
    return left->entry == right->entry ? (left->index > right->index) - (left->index < right->index)
                                       : strcmp(left->entry->device->key, right->entry->device->key);
}

/* Those that `wanted` says yes to, device by device. */
static GPtrArray *list_ends(const Tail *tail, bool (*wanted)(const End *end))
{
    GPtrArray *ends = g_ptr_array_new();
    for (size_t i = 0; i < tail->ends->len; i++) {
        End *end = &g_array_index(tail->ends, End, i);
        if (end->entry && !range_is_empty(series_at(end->entry, end->index)->wanted) && wanted(end))
            g_ptr_array_add(ends, end);
    }
    g_ptr_array_sort(ends, compare_ends);
    return ends;
}

static bool is_new(const End *end)
{
    return !end->known;
}

static bool has_moved(const End *end)
{
    TimeRange unread = range_after(TIME_RANGE_ALL, end->newest);
    return !end->known || unread.first != end->unread.first || unread.last != end->unread.last;
}

static bool is_known(const End *end)
{
    return end->known;
}

static Series *add_end(GPtrArray *devices, const End *end, TimeRange range)
{
    const Series *series = series_at(end->entry, end->index);
    return device_series_add(device_list_entry(devices, end->entry), series->name, series->type, range);
}

static TimeRange range_to_count(const Tail *tail, const End *end)
{
    TimeRange range = tail->tracker->range;
    Partitioning grain = { 0, time_from_ms(COUNTING_GRAIN_MS, tail->source->precision) };
    if (end->known && !range_is_empty(end->unread))
        range.first = MIN(MAX(range.first, partition_of(grain, end->unread.first).first), range.last);
    return range;
}

/* Counts what is unread of the series that `wanted` says yes to, and passes over those with none or too much. */
static bool weigh(Tail *tail, bool (*wanted)(const End *end), bool *skipped, GError **error)
{
    g_autoptr(GPtrArray) ends = list_ends(tail, wanted);
    g_autoptr(GPtrArray) devices = device_list_new();
    for (size_t i = 0; i < ends->len; i++)
        add_end(devices, ends->pdata[i], range_to_count(tail, ends->pdata[i]));
    if (!tail->source->ops->summarize(tail->source, devices, error))
        return false;

    uint64_t points = 0;
    for (size_t d = 0, next = 0; d < devices->len; d++) {
        const DeviceSeries *entry = devices->pdata[d];
        for (size_t i = 0; i < entry->series->len; i++) {
            const Summary *summary = &series_at(entry, i)->summary;
            End *end = ends->pdata[next++];
            TimeRange unread = end->known ? end->unread : TIME_RANGE_ALL;
            pass_newest(end);
            end->fresh = summary->count == 0;
            if (points + summary->count > MOST_NEWS_POINTS) {
                *skipped = true;
            } else if (summary->count > 0) {
                end->unread = range_intersect(unread, (TimeRange){ summary->times.first, INT64_MAX });
                points += summary->count;
            }
        }
    }
    return true;
}

static bool add_new_points(Tail *tail, const End *end, GPtrArray *devices, GError **error)
{
    const Device *device = end->entry->device;
    TimeRange range = range_intersect(end->unread, (TimeRange){ INT64_MIN, end->newest });
    range = tracker_alive_range(tail->tracker, tail->source, device, range);
    if (range_is_empty(range))
        return true;

    /* A sweep may have come by since the last poll, and read some of it. */
    g_autoptr(GBytes) id = series_id_new(device, series_at(end->entry, end->index)->name);
    Window window;
    if (!ledger_window_before(tail->tracker->ledger, id, range.first, &window, error))
        return false;
    if (!window.doubtful && window.digest.times.first < range.first)
        range = range_after(range, window.digest.times.last);
    if (range_is_empty(range))
        return true;
    Series *series = add_end(devices, end, range);
    series->summary.count = GUESSED_NEW_POINTS;
    series->fresh = end->fresh;
    return true;
}

static bool read_new_points(Tail *tail, End **ends, size_t count, GError **error)
{
    g_autoptr(GPtrArray) devices = device_list_new();
    for (size_t i = 0; i < count; i++)
        if (!add_new_points(tail, ends[i], devices, error))
            return false;
    return tracker_reconcile(tail->tracker, tail->source, devices, NULL, error);
}

bool tail_poll(Tail *tail, PollKind kind, bool *skipped, GError **error)
{
    bool skip = *skipped = kind == POLL_FIRST;
    if (!tail->source->ops->find_newest(tail->source, note_newest, tail, error) ||
        (!skip && !weigh(tail, kind == POLL_WARY ? has_moved : is_new, skipped, error)))
        return false;

    g_autoptr(GPtrArray) moved = list_ends(tail, has_moved);
    for (size_t start = 0; start < moved->len; start += POLL_SERIES) {
        End **ends = (End **)moved->pdata + start;
        size_t count = MIN(POLL_SERIES, moved->len - start);
        if (!skip && !read_new_points(tail, ends, count, error))
            return false;
        for (size_t i = 0; i < count; i++)
            pass_newest(ends[i]);
    }
    return true;
}

typedef enum {
    AT_NEWEST,
    JUST_BEFORE,
    AT_CLOCK, /* for a series with a point from the future, behind which its true new rows arrive as late ones */
    PLACES
} RecentPlace;

static TimeRange recent_range(const Tail *tail, const End *end, RecentPlace place, int64_t now)
{
    const Source *source = tail->source;
    int64_t newest = MIN(end->newest, tail->tracker->range.last);
    TimeRange partition = partition_of(source->partitioning, newest);
    if (place == AT_CLOCK) {
        partition = now < partition.first ? partition_of(source->partitioning, now) : TIME_RANGE_EMPTY;
    } else if (place == JUST_BEFORE) {
        bool young = newest - partition.first < time_from_ms(PARTITION_OVERLAP_MS, source->precision);
        partition = young && partition.first > INT64_MIN ? partition_of(source->partitioning, partition.first - 1)
                                                         : TIME_RANGE_EMPTY;
    }

    const Device *device = end->entry->device;
    TimeRange alive = tracker_alive_range(tail->tracker, source, device, TIME_RANGE_ALL);
    Partitioning cuts = tracker_expiry_cuts(source, device);
    if (alive.first > tail->tracker->range.first && !range_is_empty(alive))
        alive = range_after(alive, partition_of(cuts, alive.first).last);
    return range_intersect(partition, alive);
}

GPtrArray *tail_list_recent(const Tail *tail, size_t most, size_t *count)
{
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) ends = list_ends(tail, is_known);
    int64_t now = time_from_ms(g_get_real_time() / 1000, tail->source->precision);
    for (RecentPlace place = AT_NEWEST; place < PLACES; place++) {
        size_t listed = most;
        for (size_t i = 0; i < ends->len; i++) {
            const End *end = ends->pdata[i];
            TimeRange range = recent_range(tail, end, place, now);
            if (range_is_empty(range))
                continue;
            if (listed++ == most) {
                g_ptr_array_add(lists, device_list_new());
                listed = 1;
            }
            add_end(lists->pdata[lists->len - 1], end, range);
            ++*count;
        }
    }
    return lists;
}
