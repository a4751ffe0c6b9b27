/* The stage of --cast: gives series another type. */
#pragma once

#include "stage/stage.h"

/* Borrows the NULL-ended list of SERIES=TYPE. Without `rounds`, a value that would change is an error. Errors here are
 * PIPE_ERROR_USAGE. */
Stage *retype_new(const char *const *texts, bool rounds, GError **error);
