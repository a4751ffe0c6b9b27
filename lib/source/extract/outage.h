/* Waiting out a source that is away, while the stream says so. */
#pragma once

#include "source/extract/tracker.h"

/* A follower's connections retry only this long by themselves, so that it can tell the next stage of the fault. */
#define OUTAGE_INNER_RETRY_SECONDS 0.5

typedef struct {
    int64_t since; /* monotonic; 0 while there is no fault */
    int64_t pause_us;
} Outage;

/* Takes `cause` over. Returns true, after a pause, if the work is to be tried again. Otherwise `cause` is not a
 * passing fault or has lasted `patience_seconds`, and is the error. `tracker` may be NULL before the stream begins. */
bool outage_endure(Outage *outage, Tracker *tracker, double patience_seconds, GError *cause, GError **error);
