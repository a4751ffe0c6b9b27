/* One of the two sources of a comparison, and the time axis that they share. */
#pragma once

#include "source/source.h"

#include <stdatomic.h>

typedef enum {
    SIDE_SOURCE,
    SIDE_TARGET,
    SIDES
} SideId;

/* A time in the finer of the two precisions, where 64 bits cannot hold every time of the coarser. */
typedef __int128 Instant;

/* Both ends are inclusive. */
typedef struct {
    Instant first, last;
} Span;

#define INSTANT_LIMIT ((Instant)1 << 100)
#define SPAN_EMPTY ((Span){ INSTANT_LIMIT, -INSTANT_LIMIT })

static inline bool span_is_empty(Span span)
{
    return span.first > span.last;
}

static inline Span span_intersect(Span a, Span b)
{
    return (Span){ MAX(a.first, b.first), MIN(a.last, b.last) };
}

static inline Span span_join(Span a, Span b)
{
    return (Span){ MIN(a.first, b.first), MAX(a.last, b.last) };
}

typedef struct {
    SideId id;
    Source *source;
    Precision precision;   /* the source's, or the one that it is taken to have */
    int64_t scale;         /* instants in one of its ticks */
    atomic_bool abandoned; /* the other side has failed */
} Side;

static inline Instant side_instant(const Side *side, int64_t time)
{
    return (Instant)time * side->scale;
}

/* The side's times within `span`. */
TimeRange side_range(const Side *side, Span span);

/* From the start of the first tick to the end of the last. */
Span side_span(const Side *side, TimeRange range);

/* Fails once a stop is asked for, or the source has left out a file: what it delivers then is not what it holds. */
bool side_check(const Side *side, GError **error);

/* Reads a device list, and checks the side afterwards. */
bool side_read(Side *side, const GPtrArray *devices, Receiver *receiver, GError **error);

/* Does `work` for both sides at once. */
typedef bool (*SideWork)(Side *side, void *context, GError **error);
bool sides_run(Side sides[SIDES], SideWork work, void *context, GError **error);

/* Sets the precisions and scales of two sides that have been looked at. `by_date`: dates select the times. */
bool sides_settle_precisions(Side sides[SIDES], bool by_date, GError **error);
