/* The files of one time partition of one region, on both sides, as the server would see them. */
#pragma once

#include "source/files/data_node.h"
#include "source/files/stored_file.h"

/* How to take the files of a data directory. */
typedef struct {
    const DataNode *node;
    const char *within; /* only the files below this folder; or NULL */
    unsigned origin;
    bool live;        /* its server is running */
    bool sealed_only; /* if it is live, its unsealed files are listed all the same, and never read */
    bool verify;
} NodeScope;

/* Counted. */
typedef struct {
    const NodeScope *scope;
    char *place;      /* DATABASE/REGION/NUMBER */
    TimeRange bounds; /* TIME_RANGE_ALL if the partitioning is unknown */
} Partition;

Partition *partition_ref(Partition *partition);
void partition_unref(Partition *partition);

/* The partitions of the selected databases, as a GPtrArray. `regions`, unless NULL, is the set of the
 * "DATABASE/REGION" to take. */
GPtrArray *partitions_list(const NodeScope *scope, const Selection *selection, GHashTable *regions, GError **error);

/* Adds its StoredFiles to `files`, such that they hold each point though compactions are under way or were
 * interrupted; and to `faults` an error for each file that is missing. */
bool partition_list_files(const Partition *partition, GPtrArray *files, GPtrArray *faults, GError **error);
