/* What the stages that change points share. */
#pragma once

#include "stream/writer.h"

typedef struct {
    bool (*touches)(const Points *points, const Column *column, void *context); /* NULL: every column */
    RowsFunc change; /* it may also get other columns of an aligned device, and may make values null */
    void *context;
} Rewrite;

/* Writes the frame's points as `rewrite` changes them. Pages that it does not touch are copied where they can be. */
bool rewrite_points(const Frame *frame, const Rewrite *rewrite, StreamWriter *out, GError **error);

/* Writes points of any times, as a frame for each partition. */
bool write_partitioned(const Points *points, Precision precision, StreamWriter *out, GError **error);

/* Adds "--OPTION 'VALUE'" to a step, for each of a NULL-ended list or NULL. */
void step_add_each(GString *step, const char *option, const char *const *values);

/* Fails if a length of time that is not in ticks would meet times that may be in any unit. */
bool check_unit_known(const Points *points, Precision precision, const char *option, GError **error);

/* Warns that an item of the catalogue is left out, unless it is being dropped. */
void tell_not_carried(const Change *change, const char *why);

/* For a series whose points change their type or their values: what was sent of it no longer has a known sum. */
void change_retype(Change *series, DataType type);
