/* One run at a time for a checkpoint. Each end of a run holds a lock on FILE.lock for as long as it lives. */
#pragma once

#include "base/error.h"

typedef struct TrackLock TrackLock;

/* Both fail with PIPE_ERROR_BUSY while either end of another run is alive. The source locks before it writes its
 * header and the sink after it has read it, which is how the two ends of one run know each other. */
TrackLock *track_lock_source(const char *checkpoint, const char *run, GError **error);
TrackLock *track_lock_sink(const char *checkpoint, const char *run, GError **error);

void track_lock_free(TrackLock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrackLock, track_lock_free)
