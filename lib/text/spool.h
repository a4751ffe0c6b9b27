/* Holds points that come in any order, and gives them back by device and time. Of two values for a series and time,
 * the later wins. The pages stay encoded, and move to a temporary file once there are many. */
#pragma once

#include "model/receiver.h"

/* All that is held of one device. */
typedef struct {
    Rows *shape; /* no rows; every column, with the type that it first had */
    TimeRange times;

    GHashTable *names;
    GPtrArray *spans;
} Pile;

typedef struct Spool Spool;

Spool *spool_new(void);
void spool_free(Spool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spool, spool_free)

bool spool_add(Spool *spool, const Points *points, GError **error);

/* Of Pile, in the order of the devices' names; valid until the next spool_add(). */
const GPtrArray *spool_piles(Spool *spool);

/* Delivers the points within `range` of the columns that `shape` has, in its alignment. */
bool pile_read(const Pile *pile, const Rows *shape, TimeRange range, Receiver *receiver, GError **error);

/* The same for several devices side by side. Here and in `shape`, a column has the full name of its series. */
bool piles_read_joined(const GPtrArray *piles, const Rows *shape, Receiver *receiver, GError **error);
