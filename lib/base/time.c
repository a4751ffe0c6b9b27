#include "base/time.h"

#define MS_PER_WEEK (INT64_C(7) * 24 * 3600 * 1000)
#define LATEST_BELIEVABLE_MS INT64_C(100000000000000) /* the year 5138; as microseconds, 1973 */

const char *precision_name(Precision precision)
{
    static const char *const names[] = { "unknown", "ms", "us", "ns" };
    return names[precision];
}

Precision precision_parse(const char *name)
{
    for (Precision precision = PRECISION_MS; precision <= PRECISION_NS; precision++)
        if (g_strcmp0(name, precision_name(precision)) == 0)
            return precision;
    return PRECISION_UNKNOWN;
}

int64_t precision_per_ms(Precision precision)
{
    static const int64_t ticks[] = { 1, 1, 1000, 1000000 };
    return ticks[precision];
}

static int64_t saturate(__int128 time)
{
    return (int64_t)CLAMP(time, INT64_MIN, INT64_MAX);
}

int64_t time_from_ms(int64_t ms, Precision precision)
{
    return saturate((__int128)ms * precision_per_ms(precision));
}

static int compare_times(gconstpointer a, gconstpointer b)
{
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

int range_compare(TimeRange a, TimeRange b)
{
    return a.first != b.first ? compare_times(&a.first, &b.first) : compare_times(&a.last, &b.last);
}

void times_normalize(GArray *times)
{
    g_array_sort(times, compare_times);
    int64_t *all = (int64_t *)(void *)times->data;
    guint kept = 0;
    for (guint i = 0; i < times->len; i++)
        if (kept == 0 || all[kept - 1] != all[i])
            all[kept++] = all[i];
    g_array_set_size(times, kept);
}

static int compare_ranges(gconstpointer a, gconstpointer b)
{
    return range_compare(*(const TimeRange *)a, *(const TimeRange *)b);
}

void ranges_normalize(GArray *ranges)
{
    g_array_sort(ranges, compare_ranges);
    guint kept = 0;
    for (guint i = 0; i < ranges->len; i++) {
        TimeRange range = g_array_index(ranges, TimeRange, i);
        TimeRange *previous = kept ? &g_array_index(ranges, TimeRange, kept - 1) : NULL;
        if (previous && range_overlaps(*previous, range))
            *previous = range_join(*previous, range);
        else if (!range_is_empty(range))
            g_array_index(ranges, TimeRange, kept++) = range;
    }
    g_array_set_size(ranges, kept);
}

bool range_looks_like_ms(TimeRange range)
{
    return range_covers((TimeRange){ -LATEST_BELIEVABLE_MS, LATEST_BELIEVABLE_MS }, range);
}

size_t times_first_from(const int64_t *times, size_t count, int64_t time)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (times[middle] < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t times_first_after(const int64_t *times, size_t count, int64_t time)
{
    return time == INT64_MAX ? count : times_first_from(times, count, time + 1);
}

Partitioning partitioning_default(Precision precision)
{
    return (Partitioning){ .origin = 0, .interval = time_from_ms(MS_PER_WEEK, precision) };
}

TimeRange partition_of(Partitioning partitioning, int64_t time)
{
    __int128 offset = ((__int128)time - partitioning.origin) % partitioning.interval;
    __int128 first = time - (offset < 0 ? offset + partitioning.interval : offset);
    return (TimeRange){ saturate(first), saturate(first + partitioning.interval - 1) };
}
