/* Compares two sources by value, period by period. */
#pragma once

#include "diff/report.h"
#include "stream/writer.h"

#define DIFF_WINDOW_POINTS 16384
#define DIFF_HELD_BYTES ((size_t)4 << 20)

/* Another thread may read it. */
typedef struct {
    _Atomic uint64_t points; /* of the source, so far */
    _Atomic double fraction; /* negative if unknown */
} DiffProgress;

typedef struct {
    const Selection *selection;
    const GPtrArray *renames;
    bool quick;           /* from statistics */
    StreamWriter *repair; /* where to write the stream that mends the target, or NULL */
    bool deletes;         /* that stream also deletes the extra points */
    size_t window_points; /* about how many points share a digest */
    size_t held_bytes;    /* about how much of a series is held while it is compared point by point */
    DiffProgress *progress;

    /* From the comparison of the catalogues. */
    bool skips_points;      /* it is all that is asked for */
    bool matched;           /* the selection has something there */
    const GPtrArray *mends; /* the Changes for a repair; or NULL */
} DiffOptions;

/* The target was opened with scope_target_selection(). After a failure the report means nothing. */
bool diff_run(Source *source, Source *target, const DiffOptions *options, Report *report, GError **error);
