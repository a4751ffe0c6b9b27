/* One of several disjoint parts into which all devices fall, by their names alone. */
#pragma once

#include "base/error.h"
#include "model/change.h"
#include "model/device.h"

#define SHARD_MOST_COUNT 1000000

/* Zeroed, it is the whole. */
typedef struct {
    uint32_t index, count;
} Shard;

/* Reads "I/N". Errors are PIPE_ERROR_USAGE. */
bool shard_parse(Shard *shard, const char *text, GError **error);

static inline bool shard_is_whole(Shard shard)
{
    return shard.count <= 1;
}

/* Checkpoints rest on this, so it must never change. tspipe(7) defines it. */
bool shard_has_device(Shard shard, const Device *device);

/* A series or a table device's values go with the device, and what they need before them goes with every shard. TTLs
 * and auth go with the first alone, since a target lets only the pipe that made one change it. */
bool shard_has_change(Shard shard, const Change *change);
