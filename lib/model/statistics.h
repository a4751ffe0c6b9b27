/* What a TsFile records about a page, a chunk or a series. */
#pragma once

#include "base/cursor.h"
#include "base/time.h"
#include "model/vector.h"

typedef struct {
    uint64_t count;                  /* of present values */
    TimeRange times;                 /* TIME_RANGE_EMPTY if there are none */
    Cell min, max, first, last, sum; /* as the type has them; the sum is an integer or a double, as in a TsFile */
    GBytes *first_text, *last_text, *min_text, *max_text; /* owned; NULL where the type has none */
} Statistics;

#define STATISTICS_EMPTY ((Statistics){ .times = { INT64_MAX, INT64_MIN } })

/* Leaves it STATISTICS_EMPTY. */
void statistics_clear(Statistics *statistics);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Statistics, statistics_clear)

Statistics statistics_copy(const Statistics *statistics);

/* Of `count` rows from `start`, skipping nulls, as IoTDB would compute them. `values` is NULL for a time column. */
Statistics statistics_compute(const int64_t *times, const Vector *values, size_t start, size_t count);

/* Adds the statistics of later points. */
void statistics_merge(Statistics *into, const Statistics *later, DataType type);

/* In the layout of a TsFile; TYPE_TIME included. The result of a read is owned even if the cursor broke. */
Statistics statistics_read(Cursor *in, DataType type);
void statistics_write(const Statistics *statistics, DataType type, GByteArray *out);
