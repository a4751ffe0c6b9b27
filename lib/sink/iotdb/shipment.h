/* What one connection delivers in one go: deletes, points, and more deletes. */
#pragma once

#include "sink/batch.h"
#include "sink/iotdb/courier.h"

typedef struct {
    GPtrArray *deletions_before, *deletions_after; /* of Deletion */
    Batch *batch;
    Siblings *siblings;
    size_t size; /* roughly the memory of all these */

    uint64_t first_ticket;
    int64_t since; /* when it was begun */
    CodecChain codecs;
} Shipment;

Shipment *shipment_new(Partitioning partitioning, uint64_t first_ticket, const CodecChain *codecs);
void shipment_free(Shipment *shipment);

/* False if the points must follow a delete that this shipment does last. */
bool shipment_takes(const Shipment *shipment, const Points *points);

/* Takes the points over, which lie within one partition. `known` is NULL for a table's. */
void shipment_add_points(Shipment *shipment, Points *points, const KnownDevice *known);

/* Empties the list. Its deletions are carried out together. */
void shipment_add_deletions(Shipment *shipment, GPtrArray *deletions);

/* Returns once all is durable, at the target or in the rejects file. It uses the points up. */
bool shipment_deliver(Shipment *shipment, Courier *courier, GError **error);
