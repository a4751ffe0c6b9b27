/* What all connections to one target share. */
#pragma once

#include "sink/iotdb/adapt.h"
#include "sink/rate.h"
#include "sink/rejects.h"
#include "sink/sink.h"

typedef struct {
    /* Fixed before any thread starts. */
    const SinkOptions *options;
    const char *name;
    TargetRules rules;
    size_t request_bytes; /* what a piece of a file, or a request of tablets, aims at */
    SinkTotals *totals;
    Rejects *rejects; /* or NULL */

    Rate rate;
    SharedRate *shared_rate;  /* or NULL */
    GMutex flushing;          /* a FLUSH does not wait for a memtable that another has begun to write out */
    atomic_bool schema_stale; /* the server refused what the cached catalog had let through */
    atomic_bool cancelled;
} Target;

/* Puts refused points of one series into the rejects file, or fails with `reason` if there is none. */
bool target_refuse(Target *target, const Points *points, Precision precision, const char *reason, GError **error);

/* Sleeps, but gives way to a stop and to `cancelled`. */
bool target_sleep(Target *target, int64_t microseconds, GError **error);

/* Waits until the rate limits let `bytes` go. */
bool target_pace(Target *target, size_t bytes, GError **error);
