/* Holds points that come in any order, and gives them back by device and time. Of two values for a series and time,
 * the later wins. The pages stay encoded, and move to a temporary file once there are many. */
#pragma once

#include "model/receiver.h"

/* All that is held of one device. */
typedef struct {
    Rows *shape; /* no rows; every column, with the type that it first had */

    GHashTable *tracks;
    GPtrArray *spans;
    uint64_t points, longest; /* the most time that a span covers */
    bool overlapping;
} Pile;

typedef struct Spool Spool;

Spool *spool_new(void);
void spool_free(Spool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spool, spool_free)

bool spool_add(Spool *spool, const Points *points, GError **error);

/* Of Pile, in the order of the devices' names; valid until the next spool_add(). */
const GPtrArray *spool_piles(Spool *spool);

/* NULL if nothing of the device is held. */
const Pile *spool_find(Spool *spool, const Device *device);

/* The points that no later one replaces. */
bool spool_count_distinct(Spool *spool, uint64_t *count, GError **error);

/* What the pages that reach into a range hold. */
typedef struct {
    TimeRange times;   /* within the range; empty if there is no such page */
    uint64_t rows;     /* no column has more points */
    uint64_t stamp;    /* the same only for the same pages; never 0 */
    bool side_by_side; /* so much of it is in aligned pages that reading columns one by one would cost more */
} PileSummary;

PileSummary pile_summarize(const Pile *pile, TimeRange range);

/* The first time within `range` that some page covers. */
bool pile_find_first(const Pile *pile, TimeRange range, int64_t *first);

/* Delivers the points within `range` of the columns that `shape` has, in its alignment. */
bool pile_read(const Pile *pile, const Rows *shape, TimeRange range, Receiver *receiver, GError **error);

/* The same for several devices side by side. Here and in `shape`, a column has the full name of its series. */
bool piles_read_joined(const GPtrArray *piles, const Rows *shape, Receiver *receiver, GError **error);
