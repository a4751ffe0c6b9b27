/* How a pipe is doing: its definition, its last report, and whether anyone is there to keep that true. */
#pragma once

#include "control/report.h"

typedef enum {
    HEALTH_CAUGHT_UP,
    HEALTH_CATCHING_UP,
    HEALTH_STALLED, /* no error, and no progress */
    HEALTH_FAILING,
    HEALTH_LOST, /* it should run, but has no supervisor */
    HEALTH_STOPPED,
    HEALTH_FINISHED,
    HEALTH_DROPPED
} Health;

const char *health_name(Health health);

typedef struct {
    Definition *definition; /* without parameters if the file is damaged */
    Report report;
    PipeState state; /* as it is, not as it should be */
    Health health;
    char *message;  /* "" if all is well */
    int64_t lag_ms; /* negative until the history has been sent once */
} View;

/* Also of a dropped pipe. */
View *view_load(const Home *home, const char *name, GError **error);
void view_free(View *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(View, view_free)

/* Of the pipes named in a NULL-ended list, or of all if that is empty. Dropped ones count only `with_dropped`. */
GPtrArray *views_load(const Home *home, const char *const *names, bool with_dropped, GError **error);

/* Why a monitor should raise an alarm, or NULL. `max_lag_seconds` may be infinite. */
char *view_complaint(const View *view, double max_lag_seconds);

/* Waits until the target has all that the source had at `since_ms`, or the snapshot is through. It fails if the pipe
 * does not run or has a permanent fault, and with EXIT_UNWELL at `deadline_ms`. */
#define EXIT_UNWELL 1
bool view_await(const Home *home, const char *name, int64_t since_ms, double deadline_ms, GError **error);
