/* What the sources that read files share: a look puts files on shelves, which make the periods; surveys and reads work
 * on a snapshot of the shelves that they touch. */
#pragma once

#include "source/files/partition.h"
#include "source/files/snapshot.h"
#include "source/source.h"

/* One file that stays as it is, or a running server's partition, which is listed anew for each snapshot. */
typedef struct {
    TimeRange times;
    StoredFile *file;
    Partition *partition;
} Shelf;

typedef struct {
    TimeRange times;
    size_t first_shelf, end_shelf;
} Period;

typedef struct Store Store;

/* Embed it as the first member. */
struct Store {
    Source source;
    const Selection *selection;
    const char *database; /* as in SourceOptions */
    bool local_only, following;
    bool lone; /* one TsFile is all there is, so its faults are errors */
    /* Changes the types in a survey to those that a server has now; NULL without a server. */
    bool (*update_types)(Store *self, const GPtrArray *devices, GError **error);

    GArray *shelves, *periods;   /* both in time order */
    GHashTable *extents;         /* the state of a file (uint64_t *) to the times of its selected series */
    GHashTable *earlier_extents; /* those of the look before */
    GHashTable *bad_states;      /* the state of each file that is left out, to its GError */
    GHashTable *told;            /* each fault's message, to the last look that met it */
    unsigned looks;              /* counted only when following */
    bool sized;

    FilePool *pool;
    Snapshot *snapshot;
    TimeRange snapshot_range; /* what it is known to be whole for, since the last look */
    uint64_t snapshot_state;
    unsigned retakes; /* since a device was last done */
};

void store_init(Store *store, const SourceOps *ops, const char *name, const SourceOptions *options);
void store_clear(Store *store);

/* A look is: begin, add each file or partition, finish. */
void store_begin_look(Store *store);
bool store_add_file(Store *store, StoredFile *file, GError **error);
bool store_add_live_partition(Store *store, Partition *partition, GError **error);
bool store_finish_look(Store *store, GError **error);

/* The index of the first period that does not end before `time`. */
size_t store_seek_period(const Store *store, int64_t time);

/* Adds the shelf's StoredFiles, but for the bad ones and a running server's unsealed ones, to `files`. */
bool store_list_shelf(Store *store, const Shelf *shelf, GPtrArray *files, GError **error);

/* Copies into Source.bad_files the GErrors that it does not have yet. */
void store_report(Store *store, const GPtrArray *faults);

/* Whether the file, as it is now, has been left out. */
bool store_is_bad(Store *store, const StoredFile *file);

/* Takes out of Source.bad_files the faults that have not been met since the last call. */
void store_forget_mended(Store *store);

/* Whether a failure to read the file means that its server has moved its points to another. */
bool store_file_moved(const StoredFile *file, const GError *cause);

/* Leaves a file out from now on; fails with `cause` if the source cannot go on without it. */
bool store_reject(Store *store, const StoredFile *file, const GError *cause, GError **error);

/* Makes `snapshot` hold the files that touch `range`. */
bool store_take_snapshot(Store *store, TimeRange range, GError **error);

/* Goes on after a failure to read a file of the snapshot: without the file, or with a new snapshot. */
bool store_recover(Store *store, OpenFile *culprit, const GError *cause, GError **error);

/* The part of `range` in which a device's points have not expired. */
TimeRange store_alive_range(const Store *store, const Device *device, TimeRange range);

/* For SourceOps. */
bool store_next_period(Source *self, TimeRange range, TimeRange *period, GError **error);
bool store_stamp_period(Source *self, TimeRange period, uint64_t *stamp, GError **error);
bool store_count_devices(Source *self, TimeRange range, size_t *count, GError **error);
GPtrArray *store_survey(Source *self, TimeRange range, GError **error);
bool store_read(Source *self, const GPtrArray *devices, Receiver *receiver, GError **error);
