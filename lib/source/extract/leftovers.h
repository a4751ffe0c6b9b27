/* What the ledger has and a sweep did not come across: expired points, and periods from which a series is gone. */
#pragma once

#include "source/extract/tracker.h"

/* Where a sweep has been. */
typedef struct Visits Visits;

Visits *visits_new(void);
void visits_free(Visits *visits);

void visits_add_series(Visits *visits, const Device *device, const char *measurement, TimeRange period);
void visits_add_period(Visits *visits, TimeRange period); /* for every series */

/* Holds the stamp of a period until it may be stored. */
void visits_keep_stamp(Visits *visits, TimeRange period, uint64_t stamp);
bool visits_store_stamps(Visits *visits, Ledger *ledger, GError **error);

/* Forgets what has expired, and, if deletes are carried, deletes what the source is seen to have no more. */
bool leftovers_settle(Tracker *tracker, Source *source, const Visits *visits, GError **error);
