/* Patterns filed under their nodes before the first wildcard, so that a path meets only those that may match it. */
#pragma once

#include "model/path.h"

typedef struct PatternIndex PatternIndex;

PatternIndex *pattern_index_new(void);
void pattern_index_free(PatternIndex *index);

/* Borrows the pattern. */
void pattern_index_add(PatternIndex *index, const Pattern *pattern);

/* Whether pattern_matches(), or pattern_reaches_below(), holds for any of them. */
bool pattern_index_matches(const PatternIndex *index, const char *path, const char *measurement);
bool pattern_index_reaches_below(const PatternIndex *index, const char *path);
