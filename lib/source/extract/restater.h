/* For --interval: sends every change as the whole intervals that hold it, so that a later stage can sample or aggregate
 * them afresh and needs no memory from one run to the next.
 *
 * The reconciler then only finds out which times have changed, and those are read a second time. Rows that just go on
 * from where this run's last read of their series ended are sent without the start of their interval. */
#pragma once

#include "source/extract/witness.h"
#include "source/source.h"
#include "stream/writer.h"
#include "track/tally.h"

typedef struct Restater Restater;

Restater *restater_new(Ledger *ledger, Partitioning grid, bool deletes, StreamWriter *out);
void restater_free(Restater *self);

/* For ReconcilerOptions. */
GHashTable *restater_changes(const Restater *self);

/* Must come before the reconciler expects a series. Without `typed`, the plan's type and alignment are not known. */
bool restater_expect(Restater *self, const TallyPlan *plan, bool typed, GError **error);

/* Sends what has changed. `witness` is NULL if deletes are not carried. */
bool restater_send(Restater *self, Source *source, Witness *witness, GError **error);

/* After a failure: puts in doubt what has changed and is not sent, so that a sweep finds it again. */
bool restater_abandon(Restater *self, GError **error);
