/* Holds the points of one series, as they are read, against its windows. It picks those that the target lacks or has
 * otherwise, and brings the windows up to date. */
#pragma once

#include "model/deletion.h"
#include "model/rows.h"
#include "track/ledger.h"

#define WINDOW_POINTS 1024

/* What the tallies of a run share. */
typedef struct {
    Ledger *ledger;
    GPtrArray *deletions; /* takes a Deletion where points may be gone; NULL if deletes are not carried */
    GHashTable *changes;  /* as in ReconcilerOptions */
    uint64_t vanished;    /* points that were sent and that the source no longer has, at least */
    size_t picked_size;   /* roughly the bytes picked since this was last cleared */
} TallyBook;

typedef struct {
    const Device *device;
    bool aligned;
    const char *name;
    DataType type;
    TimeRange range;      /* only points in it are picked */
    int64_t may_reach;    /* the range may grow up to this time, to end where a window does */
    Partitioning cuts[2]; /* no window crosses a border of either */
} TallyPlan;

typedef struct Tally Tally;

Tally *tally_new(TallyBook *book, const TallyPlan *plan, GError **error);
void tally_free(Tally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tally, tally_free)

/* The range as it has grown, and what must be read for it: a window can only be compared whole. */
TimeRange tally_range(const Tally *tally);
TimeRange tally_range_to_read(const Tally *tally);

/* Whether points at these times, coming next, would all be picked. */
bool tally_wants_all(const Tally *tally, TimeRange times);

/* Takes the next points. With `passed_on`, which needs tally_wants_all(), the caller sends them itself. */
bool tally_take(Tally *tally, const int64_t *times, const Vector *values, bool passed_on, GError **error);

/* All that was to be read has been taken. A tally may also be dropped without this, after tally_settle(). */
bool tally_finish(Tally *tally, GError **error);

/* Records what was picked so far, and hands it over in `picked`, which is NULL if there is none. */
bool tally_settle(Tally *tally, Rows **picked, GError **error);
