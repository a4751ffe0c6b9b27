#include "model/intervals.h"

#include "base/time_text.h"

#include <inttypes.h>

static bool read_origin(const char *text, const char *zone_name, Precision precision, int64_t *origin, GError **error)
{
    g_autoptr(GTimeZone) zone = time_zone_parse(zone_name, error);
    TimeRange times;
    if (!zone || !time_text_parse(text, zone, g_get_real_time(), precision, &times, error))
        return false;
    *origin = times.first;
    return true;
}

bool intervals_resolve(const Intervals *intervals, const char *zone, Precision precision, Partitioning *grid,
                       GError **error)
{
    Duration length;
    *grid = (Partitioning){ 0 };
    if (!intervals->length)
        return fail(error, PIPE_ERROR_USAGE, "--interval-origin goes with --interval");
    if (!duration_parse(intervals->length, &length, error) ||
        !duration_ticks(length, precision, &grid->interval, error))
        return fail_within(error, "--interval");
    if (grid->interval <= 0)
        return fail(error, PIPE_ERROR_USAGE, "--interval must be more than 0");
    if (intervals->origin && !read_origin(intervals->origin, zone, precision, &grid->origin, error))
        return fail_within(error, "--interval-origin");
    grid->origin %= grid->interval;
    grid->origin += grid->origin < 0 ? grid->interval : 0;
    return true;
}

char *intervals_describe(Partitioning grid)
{
    return g_strdup_printf("--interval %" PRId64 "ticks --interval-origin %" PRId64, grid.interval, grid.origin);
}

TimeRange intervals_around(Partitioning grid, TimeRange range)
{
    if (range_is_empty(range))
        return range;
    return (TimeRange){ partition_of(grid, range.first).first, partition_of(grid, range.last).last };
}

Deletion *seek_new(const Device *device, const char *measurement, int64_t time)
{
    Deletion *seek = deletion_new(device, measurement, (TimeRange){ time, time });
    g_array_append_val(seek->kept, time);
    return seek;
}

bool deletion_is_seek(const Deletion *deletion)
{
    return deletion->times.first == deletion->times.last && deletion->kept->len == 1;
}
