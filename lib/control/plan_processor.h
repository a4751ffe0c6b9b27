/* What the built-in processors add to the options that pipe-filter takes as they are. */
#pragma once

#include "control/invocation.h"
#include "control/parameters.h"

/* Checks the values as pipe-filter will. `route` gets all that a checkpoint is bound to. `source` is told of the
 * intervals, unless it is NULL. */
bool plan_processor_options(const Definition *definition, Role role, Invocation *filter, Invocation *source,
                            GString *route, GError **error);
