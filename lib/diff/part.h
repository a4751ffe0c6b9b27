/* Two whole surveys of very many devices take much memory, so those are compared in parts. A series is in the part of
 * the device that it has at the target. */
#pragma once

#include "model/shard.h"

/* Zeroed, it is the whole. */
typedef struct {
    Shard shard;
    const GPtrArray *renames;
    GHashTable *donors; /* the source's devices from which a rename may bring one series here */
} DiffPart;

/* How many parts so many devices need. */
uint32_t parts_for(size_t devices);

DiffPart part_new(Shard shard, const GPtrArray *renames);
void part_clear(DiffPart *part);

/* Each is a DeviceTest, with a DiffPart: for a device of the target, and for one of the source. */
bool part_holds(const Device *device, const void *part);
bool part_draws_on(const Device *device, const void *part);
