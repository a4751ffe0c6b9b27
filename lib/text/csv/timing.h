/* From the time cells of some files to timestamps. What one cell leaves open, such as the order of day and month or the
 * unit of a number, is settled by all of them, so each is first observed and later converted. */
#pragma once

#include "text/csv/clock.h"
#include "text/csv/spot.h"

typedef struct {
    const CsvOptions *options;
    GTimeZone *zone;

    /* What has been observed. */
    unsigned orders;
    bool all_dotted;
    Spot first_date, first_number, narrowing; /* the last is the date that last ruled an order out */
    Spot differing[DATE_ORDERS];              /* a date on which the two other orders disagree */
    TimeRange numbers;
    int date_places, number_places;
    bool foreign; /* some file is not in a layout of IoTDB's or ours */

    /* What has been settled. */
    DateOrder order;
    int64_t unit_ns; /* of numbers */
    Precision precision;

    int64_t minute; /* of the last local time, with its offsets */
    int32_t offsets[2];
    size_t offset_count;
} Timing;

/* Borrows the options. */
bool timing_init(Timing *timing, const CsvOptions *options, GError **error);
void timing_clear(Timing *timing);

/* `native` says that the file is in a layout of IoTDB's or ours, whose digits tell the precision. */
bool timing_observe(Timing *timing, const Spot *cell, bool native, GError **error);
bool timing_settle(Timing *timing, GError **error);

/* `utc` says that the header puts the times in UTC. `previous` is the last time of the same device. */
bool timing_convert(Timing *timing, const Spot *cell, bool utc, int64_t previous, int64_t *time, GError **error);

/* For values of the types TIMESTAMP and DATE, which are not observed. */
bool timing_read_timestamp(Timing *timing, const Spot *cell, int64_t *time, GError **error);
bool timing_read_date(const Timing *timing, const Spot *cell, int32_t *date, GError **error);
