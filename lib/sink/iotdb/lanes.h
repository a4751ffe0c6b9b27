/* A thread and a connection for each share of the devices, so that a device has one request in flight, in order. Each
 * lane fills one shipment while it delivers another. One thread calls these. */
#pragma once

#include "sink/iotdb/schema.h"
#include "sink/iotdb/target.h"

typedef struct Lanes Lanes;

/* Connects nowhere before there is something to send. */
Lanes *lanes_new(Target *target, const Server *server);

/* Gives up whatever is not delivered. */
void lanes_free(Lanes *lanes);

/* Both take the points or deletions over, wait for room, and fail on a stop or once any lane has failed. The points lie
 * within one partition, and the deletions are of one device. */
bool lanes_add_points(Lanes *lanes, Points *points, const KnownDevice *known, uint64_t ticket, GError **error);
bool lanes_add_deletions(Lanes *lanes, GPtrArray *deletions, uint64_t ticket, GError **error);

/* The source has nothing more for now. A lane that has rested for about the batch delay sends what it holds, which
 * makes hardly more files than waiting would. */
void lanes_note_lull(Lanes *lanes);

/* Sets `pending` to the lowest ticket that is not delivered, or UINT64_MAX; also when a lane has failed. */
bool lanes_poll(Lanes *lanes, uint64_t *pending, GError **error);

/* Delivers all that the sound lanes hold. */
bool lanes_drain(Lanes *lanes, GError **error);
