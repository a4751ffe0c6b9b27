/* Turns the status lines of one run of a chain into a report. Moments are Unix milliseconds. */
#pragma once

#include "control/plan.h"
#include "control/report.h"

typedef struct Monitor Monitor;

/* It counts on from `before`, whose trouble stands until the new run shows that it is over. It borrows `plan`. */
Monitor *monitor_new(const Plan *plan, const Report *before, int64_t now);
void monitor_free(Monitor *monitor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Monitor, monitor_free)

/* Returns whether the line tells of a new error. */
bool monitor_take(Monitor *monitor, guint stage, const char *json, int64_t now);

/* Whether the last stage has taken the whole stream, and failed only to say that it has kept rejects. */
bool monitor_ended_with_rejects(const Monitor *monitor);

/* Sets the counts, the progress and the trouble. */
void monitor_fill(const Monitor *monitor, Report *report, int64_t now);
