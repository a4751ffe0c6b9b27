/* Tells the points that a drop says were sent from those of other writers. For this folder alone. */
#pragma once

#include "iotdb/query.h"
#include "model/change.h"

/* All its windows as one. */
Sent sent_add_up(const Change *drop);

/* Whether the totals of a series at the target show that all its points are the pipe's. */
bool sent_matches_totals(const Change *drop, DataType type, uint64_t count, TimeRange times, double sum);

/* Reads a series in time order: a query of its values, or in the table model of its times and values. Adds to `ours` a
 * TimeRange for each window that holds only the pipe's points, and says whether the series has no others. */
bool sent_examine(const Change *drop, DataType type, Query *query, GArray *ours, bool *whole, GError **error);
