/* The newest end of each series of a server. */
#pragma once

#include "source/extract/tracker.h"

typedef struct Tail Tail;

Tail *tail_new(Tracker *tracker, Source *source);
void tail_free(Tail *tail);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tail, tail_free)

/* Sends the points that are newer than at the last poll. Where there could be so many that they would hold up the next
 * poll, and always with `skip`, it leaves them out and sets `skipped`: a sweep must then fetch them. */
bool tail_poll(Tail *tail, bool skip, bool *skipped, GError **error);

/* The newest window: each series where late rows are likeliest, as a GPtrArray of device lists of about `most` series,
 * in none of which a series is twice. Adds the number of series to `count`. */
GPtrArray *tail_list_recent(const Tail *tail, size_t most, size_t *count);
