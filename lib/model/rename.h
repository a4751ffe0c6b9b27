/* Moves series from one path to another. */
#pragma once

#include "base/error.h"

/* Renames are a GPtrArray of paths: old, new, old, new... Of those whose old path holds a series, the longest applies,
 * and only that one. So their order does not matter, and two paths can swap. */

/* Reads OLD=NEW texts, a NULL-ended list or NULL. Errors are PIPE_ERROR_USAGE. */
GPtrArray *renames_parse(const char *const *texts, GError **error);

/* Where the series or device at `path` goes; NULL if it stays. */
char *renames_apply(const GPtrArray *renames, const char *path);

/* Every path that ends up at `path`, itself too if it stays: a list of owned strings. */
GPtrArray *renames_origins(const GPtrArray *renames, const char *path);

/* As options, in a fixed order. */
char *renames_describe(const GPtrArray *renames);
