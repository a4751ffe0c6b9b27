#include "model/deletion.h"

Deletion *deletion_new(const Device *device, const char *measurement, TimeRange times)
{
    Deletion *deletion = g_new(Deletion, 1);
    *deletion = (Deletion){
        .device = device_ref(device),
        .measurement = g_strdup(measurement),
        .times = times,
        .kept = g_array_sized_new(false, false, sizeof(int64_t), 1),
    };
    return deletion;
}

void deletion_free(Deletion *deletion)
{
    if (!deletion)
        return;
    device_unref(deletion->device);
    g_free(deletion->measurement);
    g_array_unref(deletion->kept);
    g_free(deletion);
}

void deletion_trim(Deletion *deletion, TimeRange range)
{
    GArray *kept = deletion->kept;
    const int64_t *times = &g_array_index(kept, int64_t, 0);
    deletion->times = range_intersect(deletion->times, range);
    g_array_set_size(kept, (guint)times_first_after(times, kept->len, range.last));
    g_array_remove_range(kept, 0, (guint)times_first_from(times, kept->len, range.first));
}
