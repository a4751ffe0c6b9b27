/* From the options of a sampler or an aggregate to what it does in one stream. */
#pragma once

#include "stage/reduce/reduce.h"
#include "stage/reduce/track.h"

/* Checks the options, and fills in all that does not depend on the precision. */
bool recipe_init(Recipe *recipe, const ReduceOptions *options, const char *zone, GError **error);
void recipe_clear(Recipe *recipe);

/* Fills in the rest, and adds the step to the header. Sets `restated` if the source sends whole intervals, and fails if
 * it would have to. */
bool recipe_begin(Recipe *recipe, const ReduceOptions *options, const char *zone, Header *header, bool *restated,
                  GError **error);

/* Whether it has a length of time that is not in ticks. */
bool recipe_needs_precision(const ReduceOptions *options);
