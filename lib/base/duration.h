/* Lengths of time as people type them, before the precision of the times is known. */
#pragma once

#include "base/error.h"
#include "base/time.h"

typedef struct {
    const char *text; /* borrowed; NULL if none was given */
    int64_t amount;
    bool in_ticks; /* else in nanoseconds */
} Duration;

/* Reads 500ms, 1.5s, -1h30m, or 20ticks, which is in the unit of the times themselves. `text` may be NULL. Errors here
 * and below are PIPE_ERROR_USAGE. */
bool duration_parse(const char *text, Duration *duration, GError **error);

/* Fails unless it is a whole number of ticks. An unknown precision is taken as ms. */
bool duration_ticks(Duration duration, Precision precision, int64_t *ticks, GError **error);
