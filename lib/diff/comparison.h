/* What the steps of a comparison share, and the steps. Each takes pairs of one period. */
#pragma once

#include "diff/diff.h"
#include "diff/repair.h"

typedef struct {
    const DiffOptions *options;
    Side sides[SIDES];
    Scope scope;
    Report *report;
    Repair *repair; /* or NULL */
} Comparison;

/* Series with points on one side only: counted in one read of each side, if even that is needed. */
bool compare_lone(Comparison *comparison, const GPtrArray *pairs, GError **error);

/* Series with points on both sides, by their statistics. */
bool compare_statistics(Comparison *comparison, const GPtrArray *pairs, GError **error);

/* The same by digests of windows, in one read of each side, and then point by point where those differ. */
bool compare_digests(Comparison *comparison, const GPtrArray *pairs, GError **error);

/* One series, point by point, read afresh and by itself. */
bool compare_points(Comparison *comparison, const Pair *pair, Span span, GError **error);

/* Call it on the thread that reads `side`. */
static inline void comparison_advance(const Comparison *comparison, const Side *side, uint64_t points)
{
    const Source *source = side->source;
    DiffProgress *progress = comparison->options->progress;
    if (side->id != SIDE_SOURCE)
        return;
    progress->points += points;
    progress->fraction = source->size_hint ? MIN((double)source->size_read / (double)source->size_hint, 1) : -1;
}
