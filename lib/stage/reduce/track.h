/* One series on its way through a sampler or an aggregate. A track holds a few points, however many pass. */
#pragma once

#include "model/deletion.h"
#include "model/rows.h"

typedef enum {
    METHOD_FIRST,
    METHOD_CHANGE,
    METHOD_SWINGING_DOOR,
    METHOD_AGGREGATE
} Method;

typedef enum {
    AGGREGATE_MIN,
    AGGREGATE_MAX,
    AGGREGATE_AVG,
    AGGREGATE_SUM,
    AGGREGATE_COUNT,
    AGGREGATE_FIRST,
    AGGREGATE_LAST,
    AGGREGATE_KINDS
} AggregateKind;

typedef struct {
    AggregateKind kind;
    char *name; /* as typed, for a table's column */
    char *node; /* as the tree model spells it */
} Aggregate;

typedef struct {
    Method method;
    Partitioning grid; /* its interval is 0 if all time is one */
    double deviation;
    uint64_t least_gap, most_gap;
    Aggregate aggregates[AGGREGATE_KINDS];
    size_t aggregate_count;
} Recipe;

typedef struct {
    int64_t time;
    Cell cell;
    GBytes *text; /* owned; for the text types */
} Sample;

typedef struct {
    Device *device;
    char *name;
    DataType type;
    bool aligned, renamed;

    bool begun; /* points have come, up to `reached` in `interval` */
    int64_t reached;
    TimeRange interval;
    bool owing; /* `last`, or the aggregates so far, are still to be written */

    Sample first; /* of the interval; for a sampler, the last that was kept */
    Sample last;
    union {
        struct {
            long double least_slope, most_slope;
        };
        struct {
            long double sum;
            uint64_t count;
            Cell min, max;
        };
    };

    Rows *output;       /* or NULL */
    Deletion *deletion; /* or NULL: it follows the output in its range, which it spares */
    bool listed;        /* by the stage, as owing or having a deletion */
} Track;

void sample_set(Sample *sample, const int64_t *times, const Vector *values, size_t row);
void sample_append(const Sample *sample, Vector *values);

static inline long double cell_exact(DataType type, Cell cell)
{
    return type_is_floating(type) ? (long double)cell_number(type, cell) : (long double)(int64_t)cell;
}

/* The rows from `start` to `end` are in the track's interval, and the first and last of them are present. With
 * `fresh` they start the interval. */
void sampler_take(const Recipe *recipe, Track *track, bool fresh, const int64_t *times, const Vector *values,
                  size_t start, size_t end);
void aggregate_take(Track *track, bool fresh, const int64_t *times, const Vector *values, size_t start, size_t end);

/* Add what the track is owing to its output. */
void sampler_settle(Track *track);
void aggregate_settle(const Recipe *recipe, Track *track);

/* Reads the lists of kinds and of their names, which may be NULL. Errors are PIPE_ERROR_USAGE. */
bool aggregates_parse(const char *kinds, const char *names, Recipe *recipe, GError **error);
const char *aggregate_kind_name(AggregateKind kind);

/* False if a series of that type has no such aggregate. */
bool aggregate_type(AggregateKind kind, DataType type, DataType *result);

/* Where an aggregate of a series goes. All are owned. */
Device *aggregate_device(const Device *device, const char *measurement);
char *aggregate_column(const Aggregate *aggregate, const char *column);
char *aggregate_measurement(const Aggregate *aggregate, const Device *device, const char *measurement);
