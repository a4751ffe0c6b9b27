/* Gathers rows of any devices, in any order, into points frames. Of two values for a series and time, the later wins:
 * within a frame because the earlier is dropped, and between frames because frames apply in order. */
#pragma once

#include "model/points.h"

typedef struct {
    char *name;
    DataType type;
    Cell cell;
    GBytes *text; /* for the text types */
} LooseValue;

typedef struct {
    const Device *device;
    bool aligned, renamed;
    int64_t time;
    const GArray *values; /* of LooseValue, with distinct names */
} LooseRow;

typedef struct Gather Gather;

/* `take_frame` owns each frame that it is given. */
Gather *gather_new(Partitioning partitioning, PointsFunc take_frame, void *context);
void gather_free(Gather *gather);

/* Copies the row, and flushes when it holds much. */
bool gather_add(Gather *gather, const LooseRow *row, GError **error);
bool gather_flush(Gather *gather, GError **error);
