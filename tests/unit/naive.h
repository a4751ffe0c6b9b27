/* The plainest possible store of points, for property tests to hold the real code against. */
#pragma once

#include "model/deletion.h"
#include "model/receiver.h"

typedef struct {
    Receiver receiver; /* stores what it is given */
    GTree *points;
    uint64_t taken, repeated; /* points stored so far, and how many of them were there already with that value */
} Naive;

Naive *naive_new(void);
void naive_free(Naive *naive);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Naive, naive_free)

/* Stores the present values; a later one wins. */
void naive_put_rows(Naive *naive, const Rows *rows);
void naive_put_points(Naive *naive, const Points *points);
void naive_delete(Naive *naive, const Deletion *deletion);

/* The points of one series in `range`, as one column. */
Rows *naive_rows(const Naive *naive, const Device *device, bool aligned, const char *name, DataType type,
                 TimeRange range);

void assert_naive_equal(const Naive *actual, const Naive *expected);

/* Pages of random length, so that their borders fall anywhere. */
Points *points_of_rows(const Rows *rows);

/* A descriptor for an empty file in memory. */
int memory_file(void);
