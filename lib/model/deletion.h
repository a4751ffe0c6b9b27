/* A delete in one series: the body of a change frame. */
#pragma once

#include "base/time.h"
#include "model/device.h"

/* Every point in `times` goes, except at the times in `kept`. A source knows which points it still has but not which
 * it lost, and sparing the kept ones means that they are never absent from the target, even for a moment. */
typedef struct {
    Device *device;
    bool renamed; /* as in Points */
    char *measurement;
    TimeRange times;
    GArray *kept; /* of int64_t, ascending, within `times` */
} Deletion;

Deletion *deletion_new(const Device *device, const char *measurement, TimeRange times);
void deletion_free(Deletion *deletion);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Deletion, deletion_free)

/* Narrows it to `range`. */
void deletion_trim(Deletion *deletion, TimeRange range);
