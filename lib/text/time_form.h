/* The time column of text output. */
#pragma once

#include "base/error.h"
#include "base/time.h"

typedef enum {
    TIME_FORM_ISO,
    TIME_FORM_INTEGER, /* in the stream's precision */
    TIME_FORM_UNIT,
    TIME_FORM_PATTERN
} TimeFormKind;

typedef struct {
    TimeFormKind kind;
    int64_t unit_ns;
    const char *pattern;
    GTimeZone *zone;
    Precision precision; /* of the times that are given; set it for each stream */

    /* The text around the seconds, for the minute of the last time. */
    int64_t minute;
    char before[24], after[8];
} TimeForm;

/* The nanoseconds in s, ms, us or ns; 0 for any other word. */
int64_t time_unit_ns(const char *word);

/* `format` is iso, integer, a unit or a strftime pattern, and is borrowed. A NULL zone is UTC. */
bool time_form_init(TimeForm *form, const char *format, const char *zone, GError **error);
void time_form_clear(TimeForm *form);

/* Fails if the unit cannot hold the time. ISO gives way to the integer where the precision is unknown or the year is
 * not between 1 and 9999. */
bool time_form_append(TimeForm *form, int64_t time, GString *text, GError **error);
