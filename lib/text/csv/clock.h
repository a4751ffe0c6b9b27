/* Times as people and programs write them in a cell. */
#pragma once

#include "base/bytes.h"
#include "text/csv/options.h"

#define NS_PER_SECOND INT64_C(1000000000)

typedef struct {
    bool is_number;
    int64_t number; /* its whole part, in a unit that the cell does not say */

    /* A date. Each order in which its numbers make one has a bit in `orders`. */
    unsigned orders;
    int32_t dates[DATE_ORDERS]; /* yyyymmdd */
    bool dotted;                /* as in 01.03.2024 */
    bool has_time_of_day, has_offset;
    int32_t second, offset; /* of the day; east of UTC */

    int32_t billionths; /* of a second, or of the number's unit and with its sign */
    int places;         /* the digits that they were written with */
    bool cut;           /* it had more, which are not all zeros */
} CsvClock;

/* By the forms that tspipe-csv(5) lists, or by a `pattern` of strptime() if that is not NULL. */
bool csv_clock_scan(Bytes text, const char *pattern, CsvClock *clock);

/* Whether it starts as 8:30 does, and so needs a date from another column. */
bool csv_is_time_of_day(Bytes text);

/* The seconds since 1970 at which a clock in UTC shows the same. */
int64_t csv_clock_seconds(const CsvClock *clock, DateOrder order);
