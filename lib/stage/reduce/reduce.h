/* The stage of --sample and --aggregate. It needs each series in time order, or from a source that sends whole
 * intervals (model/intervals.h), and keeps nothing from one run to the next. */
#pragma once

#include "model/intervals.h"
#include "stage/stage.h"

typedef struct {
    int sample; /* a Method, or -1 */
    const char *aggregates, *names;
    Intervals intervals;
    double deviation; /* negative if not given */
    const char *least_gap, *most_gap;
    double open_seconds;
    int skip_late;
} ReduceOptions;

/* Borrows both; `zone` may be NULL. Errors are PIPE_ERROR_USAGE. */
Stage *reducer_new(const ReduceOptions *options, const char *zone, GError **error);
