/* The trees of a TsFile's index, which have one layout for devices and for measurements. */
#pragma once

#include "tsfile/file.h"
#include "tsfile/format.h"

typedef struct {
    Bytes key; /* as stored */
    uint64_t offset, size;
} IndexEntry;

typedef struct IndexWalk IndexWalk;

/* Embed it as the first member. */
struct IndexWalk {
    TsFile *file;
    bool of_devices;
    bool (*visit_leaf)(IndexWalk *self, const IndexEntry *entry, GError **error);
    uint64_t covered; /* bytes that the entries so far point to; more than the file has shows a cycle */
};

/* Passes over a node, or breaks the cursor. */
void index_skip_node(const IndexWalk *walk, Cursor *in);

/* Visits each leaf entry below the node at the start of `node`. */
bool index_walk(IndexWalk *walk, Bytes node, GError **error);
