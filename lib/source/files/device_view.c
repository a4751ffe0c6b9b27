#include "source/files/device_view.h"

#include "base/stop.h"

void device_view_clear(DeviceView *view)
{
    g_clear_pointer(&view->parts, g_array_unref);
    g_clear_pointer(&view->stored, g_ptr_array_unref);
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp(((const Part *)a)->series->name, ((const Part *)b)->series->name);
}

/* Goes on past bad files, and stops with `moved` set at one that calls for a new snapshot. */
static bool read_holdings(DeviceView *view, Store *store, const Device *device, bool *moved, GError **error)
{
    const Snapshot *snapshot = store->snapshot;
    view->first_holding = snapshot_seek(snapshot, device->key);
    for (view->end_holding = view->first_holding; view->end_holding < snapshot->holdings->len; view->end_holding++) {
        const Holding *holding = snapshot_holding(snapshot, view->end_holding);
        OpenFile *open = snapshot_file(snapshot, holding->file);
        if (strcmp(holding->device->key, device->key) != 0)
            break;
        if (open->left_out)
            continue;

        g_autoptr(GError) cause = NULL;
        StoredDevice *stored = snapshot_read_device(snapshot, holding, &cause);
        if (!stored) {
            *moved = store_file_moved(open->file, cause);
            if (!store_recover(store, open, cause, error))
                return false;
            if (*moved)
                return true;
            continue;
        }
        g_ptr_array_add(view->stored, stored);
        for (size_t i = 0; i < stored->series->len; i++)
            g_array_append_vals(view->parts, &(Part){ stored_series_at(stored, i), stored, holding->file }, 1);
    }
    return true;
}

bool device_view_open(DeviceView *view, Store *store, const Device *device, GError **error)
{
    for (bool moved = true; moved;) {
        moved = false;
        device_view_clear(view);
        view->stored = g_ptr_array_new_with_free_func((GDestroyNotify)stored_device_free);
        view->parts = g_array_new(false, false, sizeof(Part));
        if (!stop_check(error) || !read_holdings(view, store, device, &moved, error))
            return false;
    }
    if (view->stored->len > 1)
        g_array_sort(view->parts, compare_names); /* stable, so ranks stay in order */
    return true;
}

size_t device_view_find(const DeviceView *view, const char *name, size_t *first)
{
    size_t low = 0, high = view->parts->len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(device_view_part(view, middle)->series->name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    while (high < view->parts->len && strcmp(device_view_part(view, high)->series->name, name) == 0)
        high++;
    *first = low;
    return high - low;
}
