/* Which series of the target stand for the selected series of the source. */
#pragma once

#include "diff/part.h"
#include "model/selection.h"

typedef struct {
    const Selection *selection; /* in the source's names */
    const GPtrArray *renames;
    GHashTable *inverse; /* of the renames */
    /* With renames and no patterns, the identities of the source's devices; else NULL. A target that takes renamed
     * series has others of its own, so outside the new paths only these devices count. */
    GHashTable *source_devices;
    DiffPart part; /* the one at hand */
} Scope;

/* What to open the target with: at least the series in scope, at any time. */
Selection *scope_target_selection(const Selection *selection, const GPtrArray *renames, GError **error);

/* A series by its device and measurement, both owned. */
typedef struct {
    Device *device;
    char *name;
} SeriesName;

void series_name_clear(SeriesName *series);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SeriesName, series_name_clear)

/* Where a series of the source is in the target. */
bool scope_find_image(const Scope *scope, const Device *device, const char *name, SeriesName *image, GError **error);

/* Where a series of the target would be in the source; false if it is out of scope. */
bool scope_find_origin(const Scope *scope, const Device *device, const char *name, SeriesName *origin);
