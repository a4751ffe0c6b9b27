/* The stage of one --where: drops the points whose values do not meet a condition. */
#pragma once

#include "stage/stage.h"

/* Borrows the text. Errors are PIPE_ERROR_USAGE. */
Stage *where_new(const char *text, GError **error);
