/* Points on their way to a target, and the files that they make. */
#pragma once

#include "model/points.h"

typedef struct Batch Batch;

Batch *batch_new(Partitioning partitioning);
void batch_free(Batch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Batch, batch_free)

/* False for a table's device whose TAG columns are not those of that table in the batch, nor more or fewer of them. */
bool batch_takes(const Batch *batch, const Device *device);

/* Takes over points as points_split() gives them. They win over those added before. */
void batch_add(Batch *batch, Points *points);

/* Roughly the memory that it takes. */
size_t batch_size(const Batch *batch);

/* Whether the series may have a point in `range`. */
bool batch_overlaps(const Batch *batch, const Device *device, const char *measurement, TimeRange range);

/* Empties the batch into files, each a GPtrArray of Points that tsfile_write() takes, within one partition and one
 * table database (or the tree model). Where two files have the same series and time, the later one must win. */
GPtrArray *batch_take_files(Batch *batch, GError **error);

/* An empty GPtrArray that frees its Points. */
GPtrArray *points_array_new(void);

/* Whether the column of that name may have a point in `range`. */
bool points_overlap(const Points *points, const char *measurement, TimeRange range);

/* `count` columns from `first` by themselves, pruned. They share the pages. */
Points *points_of_columns(const Points *points, size_t first, size_t count);
