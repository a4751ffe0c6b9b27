/* Resolves overwrites and deletions among the pages of several files, decoding only the pages that overlap. */
#pragma once

#include "model/receiver.h"

typedef struct Span Span;

/* One page of a non-aligned series, or one page row of an aligned device, that is not loaded yet. Embed it as the
 * first member. */
struct Span {
    TimeRange times;
    uint64_t rank; /* for one series and time, the higher rank wins */
    /* Returns the page, or page row, with any of the wanted columns. */
    Points *(*load)(const Span *self, GError **error);
    /* The deleted times of a loaded column as a normalized GArray of TimeRange; NULL if there are none. */
    const GArray *(*deletions)(const Span *self, const char *column);
};

/* Delivers the points of `spans` (a GPtrArray of Span, which it sorts) within `range`, in time order. `shape` has no
 * rows; it gives the device, alignment and columns of the result. A span of another alignment is converted, and so is
 * a column of another type where that changes no value; elsewhere it is PIPE_ERROR_DATA. Unless `strict`, a page that
 * overlaps no other is kept whole across the ends of `range`. Memory is bounded by the spans that overlap at one
 * time. */
bool merge_spans(GPtrArray *spans, const Rows *shape, TimeRange range, bool strict, Receiver *receiver, GError **error);

/* Of normalized ranges, or NULL, the first that does not end before `time`; TIME_RANGE_EMPTY if there is none. */
TimeRange deleted_from(const GArray *deleted, int64_t time);
