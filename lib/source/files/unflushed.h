/* What a stopped server had not flushed: the memtables of its unsealed TsFiles, rebuilt from its WAL. */
#pragma once

#include "source/files/data_node.h"
#include "source/files/stored_file.h"

/* Starts zeroed. */
typedef struct {
    uint64_t state;
    GPtrArray *files;  /* of StoredFile */
    GPtrArray *faults; /* of GError */
} Unflushed;

void unflushed_clear(Unflushed *unflushed);

/* Replays the WAL for `unsealed`, a list of StoredFile, unless neither has changed since the last call. */
bool unflushed_update(Unflushed *unflushed, const DataNode *node, const GPtrArray *unsealed, const Selection *selection,
                      GError **error);
