/* Points from text and back, for the tests of the targets. */
#pragma once

#include "model/points.h"

/* Columns parted by "; ", each as "NAME TYPE TIME=VALUE...", with ascending times. */
Points *sample_points(const char *device, bool aligned, const char *columns);

/* A series "v" of INT64 that is `value` at `count` times from `first`. */
Points *sample_run(const char *device, bool aligned, int64_t first, size_t count, int64_t value);

/* In the form that sample_points() takes. */
char *sample_text(const Points *points);

#define assert_sample(points, expected)                                                                                \
    do {                                                                                                               \
        g_autofree char *sample_actual = sample_text(points);                                                          \
        g_assert_cmpstr(sample_actual, ==, expected);                                                                  \
    } while (0)
