/* Keeps an item of the catalogue to the selected and renamed paths. A TTL, a grant and a template that is set on a path
 * all act on what lies below it, which at the target may be someone else's. */
#pragma once

#include "model/change.h"
#include "model/selection.h"

/* Whether every series below `path` is selected. */
bool selection_covers(const Selection *selection, const char *path);

/* Each adds to the list `parts` what stands for `change`: a copy, narrower ones, or nothing. It returns false if these
 * leave out some of what it did to the selected paths. */
bool reach_select(const Selection *selection, const Change *change, GPtrArray *parts);
bool reach_rename(const GPtrArray *renames, const Change *change, GPtrArray *parts);

/* Why, in either case. */
#define REACH_TOO_WIDE "it would reach beyond the selected and renamed paths"
