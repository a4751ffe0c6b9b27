/* The stage of --rename-regex and --rename-table-regex. */
#pragma once

#include "stage/stage.h"

/* Borrows the lists of REGEX=REPLACEMENT, which are NULL-ended or NULL. Errors are PIPE_ERROR_USAGE. */
Stage *substitute_new(const char *const *for_paths, const char *const *for_tables, GError **error);
