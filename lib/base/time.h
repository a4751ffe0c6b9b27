/* Timestamps: their precision, ranges of them, and IoTDB's time partitions. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The values are stored in streams. */
typedef enum {
    PRECISION_UNKNOWN = 0, /* a bare TsFile does not say */
    PRECISION_MS = 1,
    PRECISION_US = 2,
    PRECISION_NS = 3
} Precision;

const char *precision_name(Precision precision);
Precision precision_parse(const char *name);   /* PRECISION_UNKNOWN unless "ms", "us" or "ns" */
int64_t precision_per_ms(Precision precision); /* 1 for an unknown one */

/* Milliseconds in the given precision, saturating. */
int64_t time_from_ms(int64_t ms, Precision precision);

/* Both ends are inclusive; a range whose first is past its last is empty. */
typedef struct {
    int64_t first, last;
} TimeRange;

#define TIME_RANGE_ALL ((TimeRange){ INT64_MIN, INT64_MAX })
#define TIME_RANGE_EMPTY ((TimeRange){ INT64_MAX, INT64_MIN })

static inline bool range_is_empty(TimeRange range)
{
    return range.first > range.last;
}

static inline TimeRange range_intersect(TimeRange a, TimeRange b)
{
    return (TimeRange){ MAX(a.first, b.first), MIN(a.last, b.last) };
}

/* The smallest range that holds both; TIME_RANGE_EMPTY adds nothing. */
static inline TimeRange range_join(TimeRange a, TimeRange b)
{
    return (TimeRange){ MIN(a.first, b.first), MAX(a.last, b.last) };
}

static inline bool range_overlaps(TimeRange a, TimeRange b)
{
    return !range_is_empty(range_intersect(a, b));
}

static inline bool range_covers(TimeRange outer, TimeRange inner)
{
    return outer.first <= inner.first && inner.last <= outer.last;
}

/* From the first time to the last, of a range that is not empty. */
static inline uint64_t range_span(TimeRange range)
{
    return (uint64_t)range.last - (uint64_t)range.first;
}

static inline bool range_holds(TimeRange range, int64_t time)
{
    return range.first <= time && time <= range.last;
}

/* The part of `range` that is later than `time`. */
static inline TimeRange range_after(TimeRange range, int64_t time)
{
    return time >= range.last ? TIME_RANGE_EMPTY : (TimeRange){ MAX(range.first, time + 1), range.last };
}

/* By the first times, and then the last. */
int range_compare(TimeRange a, TimeRange b);

/* Sorts an array of int64_t and drops the repeats. */
void times_normalize(GArray *times);

/* Sorts an array of TimeRange, drops the empty ones and joins those that overlap. */
void ranges_normalize(GArray *ranges);

/* Whether times of unknown precision are believable as milliseconds: in any finer unit they would all lie in the
 * first years of the 1970s. */
bool range_looks_like_ms(TimeRange range);

/* The index of the first of `count` ascending times that is not before `time`, or that is after it. */
size_t times_first_from(const int64_t *times, size_t count, int64_t time);
size_t times_first_after(const int64_t *times, size_t count, int64_t time);

typedef struct {
    int64_t origin, interval; /* in the precision of the times; the interval is positive */
} Partitioning;

/* IoTDB's default: weeks from the epoch. */
Partitioning partitioning_default(Precision precision);

/* The partition that holds `time`. */
TimeRange partition_of(Partitioning partitioning, int64_t time);
