/* Times as people type and read them. */
#pragma once

#include "base/error.h"
#include "base/time.h"

/* An IANA name, an offset such as +08:00 or UTC+8, or NULL for the local zone. */
GTimeZone *time_zone_parse(const char *text, GError **error);

/* These take what a clock in the zone shows as the Unix time at which one in UTC shows the same. */

/* The offsets that it can have then, that of the earlier instant first: none if it skips the time, and two if it shows
 * it twice. */
size_t time_zone_find_offsets(GTimeZone *zone, int64_t clock_as_utc, int32_t offsets[2]);

/* The Unix time at which it first shows that date, even where midnight is skipped or repeated. */
int64_t time_zone_start_of_day(GTimeZone *zone, int64_t midnight_as_utc);

/* Whether `text` is a plain integer, which is a time in any precision. */
bool time_text_is_integer(const char *text);

/* The times that `text` stands for: ISO 8601, the same with dots or slashes in the date, an integer, now, today,
 * yesterday, or a distance from now such as -7d or -1h30m. A day stands for all of it. `first` is the earliest tick
 * not before it and `last` the latest not after it, so an instant between two ticks gives an empty range.
 * Errors are PIPE_ERROR_USAGE. */
bool time_text_parse(const char *text, GTimeZone *zone, int64_t now_us, Precision precision, TimeRange *range,
                     GError **error);

/* ISO 8601 in UTC; the plain integer if the precision is unknown or the year is not between 1 and 9999. */
char *time_text_format(int64_t time, Precision precision);
