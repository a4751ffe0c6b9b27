/* Takes what a source reads and writes only what the target needs, with the marks that record it.
 *
 * Output goes in parcels: an intent, deletes, points, a mark. The ledger and the stream agree after each parcel,
 * so a read may fail anywhere and be done again. */
#pragma once

#include "model/receiver.h"
#include "stream/writer.h"
#include "track/tally.h"

typedef struct {
    Ledger *ledger;
    StreamWriter *out;
    Partitioning partitioning;
    /* Changes to the checkpoint may wait this long, so that a series that gains a row a second is not stored as often.
     */
    int64_t gather_us;

    /* If this is set, no points or deletes are written. Their times are added to it, as a GArray of TimeRange under
     * each series' id, and the checkpoint does not move until the caller has sent them and emptied it. */
    GHashTable *changes;

    /* Narrows or removes the Deletions that expiry or rights could explain. NULL if deletes are not carried. */
    bool (*vet_deletions)(GPtrArray *deletions, void *context, GError **error);
    /* Fills in the progress of a mark. */
    void (*describe)(Mark *mark, void *context);
    void *context;
} ReconcilerOptions;

typedef struct Reconciler Reconciler;

Reconciler *reconciler_new(const ReconcilerOptions *options);
void reconciler_free(Reconciler *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reconciler, reconciler_free)

/* A read is: expect each series once, read their tally_range_to_read() into the receiver, end. */
const Tally *reconciler_expect(Reconciler *self, const TallyPlan *plan, GError **error);
Receiver *reconciler_receiver(Reconciler *self);

/* `whole` says that the read succeeded, so that the points which did not come are gone. */
bool reconciler_end_read(Reconciler *self, bool whole, GError **error);

/* Writes a parcel, if only a mark. With `settle`, no change to the checkpoint waits. */
bool reconciler_send(Reconciler *self, bool settle, GError **error);

/* The points that were found gone since the last call, at least. */
uint64_t reconciler_take_vanished(Reconciler *self);
