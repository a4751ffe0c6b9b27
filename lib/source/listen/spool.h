/* Where a listener keeps each request from its acknowledgement until the checkpoint is past it. tspipe-listen(7) is the
 * specification. Any thread may use a spool; a parcel belongs to one. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"
#include "base/time.h"

/* A sender keeps order only within each of these, and each may depend on those before it. */
typedef enum {
    LANE_CONFIG,
    LANE_SCHEMA,
    LANE_DATA,
    LANE_COUNT
} Lane;

/* The number of the last request of each lane that is through. Requests are numbered from 1, across the lanes. */
typedef struct {
    uint64_t last[LANE_COUNT];
} Position;

/* The files that go with a request. */
typedef enum {
    PART_TSFILE,
    PART_MODS,
    PART_TEXT_MODS,
    PART_KINDS
} PartKind;

#define SPOOL_TSFILE "points.tsfile"

typedef struct Spool Spool;

/* Makes the folder if it must. An unknown `precision` is that of the spool, and ms for a new one. */
Spool *spool_open(const char *path, Precision precision, uint64_t limit, GError **error);
void spool_close(Spool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spool, spool_close)

const char *spool_id(const Spool *spool);
Precision spool_precision(const Spool *spool);

/* The requests up to here are gone. */
Position spool_trimmed(Spool *spool);
bool spool_trim(Spool *spool, Position delivered, GError **error);

typedef struct {
    uint64_t number, size;
    int64_t arrived; /* monotonic; for one from an earlier run, when the spool was opened */
} Spooled;

/* The lane's first request after the number `after`; false if there is none. */
bool spool_next(Spool *spool, Lane lane, uint64_t after, Spooled *next);

/* Waits at most that long for a request that the last call has not seen. For one thread. */
void spool_wait(Spool *spool, int64_t microseconds);

/* Checks the request and its files, and sets `folder` to where those are. */
GBytes *spool_read(Spool *spool, Lane lane, uint64_t number, char **folder, GError **error);

/* A request that is still arriving. Its calls fail with PIPE_ERROR_BUSY when the spool is full. */
typedef struct Parcel Parcel;

Parcel *parcel_new(Spool *spool, GError **error);
void parcel_free(Parcel *parcel); /* removes it unless it was committed */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Parcel, parcel_free)

const char *parcel_folder(const Parcel *parcel);
uint64_t parcel_size(const Parcel *parcel, PartKind part);
bool parcel_append(Parcel *parcel, PartKind part, Bytes bytes, GError **error);
bool parcel_remove(Parcel *parcel, PartKind part, GError **error);

/* Returns once it would outlive a power cut. The parcel can then only be freed, as after any failure. */
bool parcel_commit(Parcel *parcel, Lane lane, Bytes request, GError **error);
