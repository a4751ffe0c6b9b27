#include "sink/iotdb/gaps.h"

Gaps gaps_begin(const Deletion *deletion)
{
    return (Gaps){ .deletion = deletion, .ranges = g_array_new(false, false, sizeof(TimeRange)) };
}

void gaps_clear(Gaps *gaps)
{
    g_array_unref(gaps->ranges);
}

void gaps_cover(Gaps *gaps, const int64_t *times, size_t count)
{
    const GArray *kept = gaps->deletion->kept;
    for (size_t i = 0; i < count; i++) {
        for (; gaps->passed < kept->len && g_array_index(kept, int64_t, gaps->passed) < times[i]; gaps->passed++)
            gaps->open = false;
        bool stays = gaps->passed < kept->len && g_array_index(kept, int64_t, gaps->passed) == times[i];
        if (stays || !range_holds(gaps->deletion->times, times[i]))
            continue;
        if (gaps->open)
            g_array_index(gaps->ranges, TimeRange, gaps->ranges->len - 1).last = times[i];
        else
            g_array_append_vals(gaps->ranges, &(TimeRange){ times[i], times[i] }, 1);
        gaps->open = true;
    }
}

void gaps_cover_all(Gaps *gaps)
{
    const GArray *kept = gaps->deletion->kept;
    TimeRange rest = gaps->deletion->times;
    g_array_set_size(gaps->ranges, 0);
    for (guint i = 0; i < kept->len; i++) {
        int64_t time = g_array_index(kept, int64_t, i);
        if (time > rest.first)
            g_array_append_vals(gaps->ranges, &(TimeRange){ rest.first, time - 1 }, 1);
        rest = range_after(rest, time);
    }
    if (!range_is_empty(rest))
        g_array_append_val(gaps->ranges, rest);
}
