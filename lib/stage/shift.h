/* The stage of --shift: moves points and deletes in time. */
#pragma once

#include "stage/stage.h"

/* Borrows the text. Errors are PIPE_ERROR_USAGE. */
Stage *shift_new(const char *distance, GError **error);
