/* The grid of equal intervals that sampling and aggregation work in, and that a source can send whole. */
#pragma once

#include "base/duration.h"
#include "model/deletion.h"

/* As typed. */
typedef struct {
    const char *length; /* NULL for no grid */
    const char *origin; /* a time at which an interval starts; NULL for the epoch */
} Intervals;

/* `zone` may be NULL. Two equal grids get the same origin. Errors are PIPE_ERROR_USAGE. */
bool intervals_resolve(const Intervals *intervals, const char *zone, Precision precision, Partitioning *grid,
                       GError **error);

/* As options, for a header's step. */
char *intervals_describe(Partitioning grid);

/* The whole intervals that hold `range`. */
TimeRange intervals_around(Partitioning grid, TimeRange range);

/* A seek says that the next points of a series are all that it has from `time` on, where an interval starts, and that
 * the interval that came last is complete if it is an earlier one. It travels as a delete that keeps its only time, so
 * every stage moves it with its series, and no target is changed by it. */
Deletion *seek_new(const Device *device, const char *measurement, int64_t time);
bool deletion_is_seek(const Deletion *deletion);
