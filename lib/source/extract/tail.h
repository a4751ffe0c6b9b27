/* The newest end of each series of a server. */
#pragma once

#include "source/extract/tracker.h"

typedef struct Tail Tail;

Tail *tail_new(Tracker *tracker, Source *source);
void tail_free(Tail *tail);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tail, tail_free)

typedef enum {
    POLL_FIRST, /* only notes where each series ends */
    POLL_USUAL,
    POLL_WARY /* counts before it reads: much may have piled up, or a series may be gone */
} PollKind;

/* Sends the points that are newer than at the last poll. Where there are so many that they would hold up the next
 * poll, it leaves them out and sets `skipped`: a sweep must then fetch them. */
bool tail_poll(Tail *tail, PollKind kind, bool *skipped, GError **error);

/* The newest window: each series where late rows are likeliest, as a GPtrArray of device lists of about `most` series,
 * in none of which a series is twice. Adds the number of series to `count`. */
GPtrArray *tail_list_recent(const Tail *tail, size_t most, size_t *count);
