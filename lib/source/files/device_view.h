/* One device across the files of the store's snapshot. */
#pragma once

#include "source/files/store.h"

/* One series in one file. */
typedef struct {
    const StoredSeries *series;
    StoredDevice *stored;
    uint32_t file; /* its number in the snapshot */
} Part;

/* Starts zeroed, and lives no longer than the snapshot. */
typedef struct {
    GPtrArray *stored; /* of StoredDevice */
    GArray *parts;     /* of Part, by name and then rank */
    size_t first_holding, end_holding;
} DeviceView;

void device_view_clear(DeviceView *view);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DeviceView, device_view_clear)

/* Reads the device's index in each file, recovering from faults, so the store may have a new snapshot afterwards. */
bool device_view_open(DeviceView *view, Store *store, const Device *device, GError **error);

static inline const Part *device_view_part(const DeviceView *view, size_t index)
{
    return &g_array_index(view->parts, Part, index);
}

/* Returns how many parts a series has, and sets the index of the first. */
size_t device_view_find(const DeviceView *view, const char *name, size_t *first);
