/* What a server answers about a series from its statistics, in either model. */
#pragma once

#include "source/source.h"

typedef enum {
    COUNT,
    MIN_TIME,
    MAX_TIME,
    SUM, /* this and the rest only for numbers */
    MIN_VALUE,
    MAX_VALUE,
    AGGREGATES
} Aggregate;

/* The answers may be about more than `range`. Those that are null, or were not asked for, are 0. */
Summary summary_of_aggregates(const Cell answers[AGGREGATES], DataType type, TimeRange range, bool summed);
