/* The stage of pipe-filter: selects, then renames. */
#pragma once

#include "model/selection.h"
#include "stage/stage.h"

typedef struct Filter Filter;

/* Borrows both. */
Filter *filter_new(const Selection *selection, const GPtrArray *renames);
void filter_free(Filter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Filter, filter_free)

Stage *filter_stage(Filter *filter);
