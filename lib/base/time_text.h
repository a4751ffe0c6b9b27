/* Times as people type and read them. */
#pragma once

#include "base/error.h"
#include "base/time.h"

/* An IANA name, an offset such as +08:00, or NULL for the local zone. */
GTimeZone *time_zone_parse(const char *text, GError **error);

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
