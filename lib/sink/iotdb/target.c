#include "sink/iotdb/target.h"

#include "base/stop.h"

#define NAP_MICROSECONDS 100000

bool target_refuse(Target *target, const Points *points, Precision precision, const char *reason, GError **error)
{
    if (!target->rejects)
        return fail(error, PIPE_ERROR_DATA, "%s: %s", target->name, reason);
    if (!rejects_add(target->rejects, points, precision, reason, error))
        return false;
    target->totals->rejected += points_count(points);
    return true;
}

bool target_sleep(Target *target, int64_t microseconds, GError **error)
{
    int64_t end = g_get_monotonic_time() + microseconds;
    for (int64_t left = microseconds; left > 0; left = end - g_get_monotonic_time()) {
        if (target->cancelled)
            return fail(error, PIPE_ERROR_UNREACHABLE, "%s: given up", target->name);
        if (!stop_sleep(MIN(left, NAP_MICROSECONDS), error))
            return false;
    }
    return true;
}

bool target_pace(Target *target, size_t bytes, GError **error)
{
    bool sound = target_sleep(target, rate_book(&target->rate, bytes, g_get_monotonic_time()), error);
    while (sound && target->shared_rate && bytes > 0)
        sound = target_sleep(target, shared_rate_book(target->shared_rate, &bytes, g_get_monotonic_time()), error);
    return sound;
}
