/* Which series and times a user asked for. */
#pragma once

#include "base/time.h"
#include "model/device.h"
#include "model/path.h"

typedef struct {
    GPtrArray *paths;         /* of Pattern; none selects everything, of both models; any selects only the tree model */
    GPtrArray *excluded;      /* of Pattern */
    char *start, *end, *zone; /* as typed, or NULL */
    bool strict;              /* false lets whole pages through at the ends of the time range */
    int64_t made_at;          /* Unix microseconds: what relative times count from */
} Selection;

/* The lists may be NULL. Errors are PIPE_ERROR_USAGE. */
Selection *selection_new(const char *const *paths, const char *const *excluded, const char *start, const char *end,
                         const char *zone, GError **error);
void selection_free(Selection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selection, selection_free)

/* Whether any series of the device, or below the tree path, could be selected. Internal paths never are. */
bool selection_reaches_device(const Selection *selection, const Device *device);
bool selection_reaches_below(const Selection *selection, const char *path);

bool selection_has_series(const Selection *selection, const Device *device, const char *measurement);

/* The selected times; an unknown precision is taken as ms. PIPE_ERROR_USAGE if the start is after the end. */
bool selection_range(const Selection *selection, Precision precision, TimeRange *range, GError **error);

/* Whether selection_range() depends on the precision, as a date does and a plain integer does not. */
bool selection_needs_precision(const Selection *selection);

/* The patterns as options, in a fixed order; empty if there are none. */
char *selection_describe_paths(const Selection *selection);
