/* What the parts of a run that remembers share: the ledger, the way out, and what the next mark will say. */
#pragma once

#include "source/extract/extract.h"
#include "source/extract/restater.h"
#include "source/extract/witness.h"
#include "source/schema/mirror.h"
#include "track/reconciler.h"

#define MOST_STEP_POINTS 1000000

typedef struct {
    const ExtractOptions *options;
    TimeRange range; /* the selected times */
    Journal *journal;
    Ledger *ledger;
    Reconciler *reconciler;
    Restater *restater;   /* NULL unless changes go in whole intervals */
    Witness *witness;     /* NULL unless deletes are carried */
    Mirror *mirror;       /* NULL unless some of the catalogue is */
    uint64_t step_points; /* when following, an audit reads about this many before new rows have their turn again */

    const Source *measured; /* whose progress marks tell; or NULL */
    uint64_t skipped;       /* of its size, found unchanged and not read */
    int64_t complete_at;    /* as in Mark */
    const char *trouble;
    int64_t vanished_told_at;
} Tracker;

/* Takes `store` over, even if it fails. `tracker` must not move. `run` is NULL if no checkpoint is kept. */
bool tracker_init(Tracker *tracker, const ExtractOptions *options, const Source *source, TrackStore *store,
                  const char *run, StreamWriter *out, GError **error);
void tracker_clear(Tracker *tracker);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tracker, tracker_clear)

/* Opens the witness and the mirror, if the run needs them. It may be called again after a failure. */
bool tracker_connect(Tracker *tracker, bool checkpointed, StreamWriter *out, GError **error);

/* The borders that windows keep to because the device has a TTL. Few points then share a window with expired ones, and
 * a range that starts at such a border cuts no window. */
Partitioning tracker_expiry_cuts(const Source *source, const Device *device);

/* The part of `range` that is selected and has not expired. */
TimeRange tracker_alive_range(const Tracker *tracker, const Source *source, const Device *device, TimeRange range);

/* Reads each series of the device list where it is `wanted`, or further up to `may_reach` (one for each series, or
 * NULL), and sends what the target needs. Each `wanted` becomes what was covered. */
bool tracker_reconcile(Tracker *tracker, Source *source, const GPtrArray *devices, const int64_t *may_reach,
                       GError **error);

/* Sends a parcel, and tells of deletes that are not carried. */
bool tracker_send(Tracker *tracker, bool settle, GError **error);
