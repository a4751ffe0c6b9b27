/* The ranges that carry out a Deletion without touching a time that it keeps. */
#pragma once

#include "model/deletion.h"

typedef struct {
    const Deletion *deletion;
    GArray *ranges; /* of TimeRange, ascending */
    guint passed;   /* how many kept times are before the last time seen */
    bool open;      /* no kept time has come since the last range */
} Gaps;

Gaps gaps_begin(const Deletion *deletion);
void gaps_clear(Gaps *gaps);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gaps, gaps_clear)

/* Covers those of the target's times that must go. Calls and times ascend. */
void gaps_cover(Gaps *gaps, const int64_t *times, size_t count);

/* Covers every time that is not kept, for a target that cannot be asked. */
void gaps_cover_all(Gaps *gaps);
