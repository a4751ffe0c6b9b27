/* What a supervisor tells of its pipe: the file status.json. Moments are Unix milliseconds, and 0 for none. */
#pragma once

#include "control/definition.h"

typedef struct {
    int64_t revision, epoch; /* of the definition that it has taken up */
    int64_t supervisor;      /* the pid of the one that wrote it */
    int64_t written_ms;

    /* Since the epoch began. */
    int64_t points, bytes, deletes, rejected, restarts;
    int64_t complete_at_ms; /* the target has all that the source had then */

    int64_t remaining_points, remaining_ms; /* negative if unknown */
    int64_t caught_up;                      /* 0 or 1 */
    int64_t stalled_ms;                     /* for how long nothing has moved, once that is too long */

    char *trouble;    /* the fault that lasts, or NULL */
    int64_t fault;    /* the error code that the chain ended with, while it waits for a restart */
    int64_t retry_ms; /* when that is due */
} Report;

/* One that is missing, damaged or of another epoch is empty. */
void report_load(const Home *home, const Definition *definition, Report *report);

/* It is replaced whole, but not synced. */
bool report_save(const Home *home, const char *name, Report *report, GError **error);

void report_clear(Report *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Report, report_clear)
