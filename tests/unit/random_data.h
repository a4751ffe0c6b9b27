/* Random times and values for property tests. All comes from g_test_rand_*(), so a test's seed repeats it. */
#pragma once

#include "model/vector.h"

#define SERIES_TYPE_COUNT 10
extern const DataType series_types[SERIES_TYPE_COUNT];

uint64_t random_u64(void);
size_t random_below(size_t bound); /* from 0 to bound - 1 */
DataType random_type(void);
GBytes *random_bytes(size_t size);

/* A GArray of `count` strictly ascending int64_t: even, jittered, or spread over the whole range of times. */
GArray *random_times(size_t count);

/* The same from `first` on, in steps of 1 to `most_step`; with small steps, several such arrays collide. */
GArray *random_times_from(int64_t first, size_t count, int32_t most_step);

/* A value of any type but text; often an awkward one, such as a limit, -0.0 or a NaN with a payload. */
Cell random_cell(DataType type);

/* Appends `count` rows in one random style (runs, a walk, or noise), each null with the given chance. */
void random_fill(Vector *vector, size_t count, double null_chance);

/* Fails the test unless both have the same type, nulls and values, bit for bit. */
void assert_vectors_equal(const Vector *actual, const Vector *expected);
