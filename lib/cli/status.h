/* What a tool tells of its run: messages, a progress line, a closing summary, and JSON lines on --status-fd. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct {
    uint64_t points, bytes;
    uint64_t deletes, rejected, expired;
    double fraction; /* of the whole job; negative if unknown */
    bool retrying;
    int exit_status; /* of a run that does not fail */

    /* Where the target stands, in a run that follows its source. */
    bool following;
    bool caught_up;
    double lag_seconds; /* negative until the history has been sent */
    uint64_t lag_points;
    int64_t complete_at; /* Unix microseconds: the target has all that the source had then; 0 if unknown */
} Status;

/* Fills in what it knows. It is called from another thread. */
typedef void (*StatusSampler)(Status *status, void *context);

typedef struct {
    const char *tool;
    bool verbose;
    int fd; /* for JSON lines, or -1 */
} StatusOptions;

/* Also takes over the library's notices. */
void status_init(const StatusOptions *options);

/* Reports from now on. Only the last stage of a chain should show `progress` on a terminal. */
void status_watch(StatusSampler sample, void *context, bool progress);

/* Takes a last sample. Call it before the sampler's context goes. */
void status_unwatch(void);

/* From now on faults that are retried are printed too, since the run has no end at which to tell of them. */
void status_print_retries(void);

/* A fault that another stage is retrying. */
void status_set_last_error(const char *message);

/* One line on stderr: "TOOL: message". */
void status_print(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The closing summary and the last JSON line. `failure` is NULL for a success. */
void status_finish(const GError *failure);
