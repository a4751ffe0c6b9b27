/* The options that make renames, the same in every tool. */
#pragma once

#include "cli/options.h"

typedef struct {
    const char **paths, **databases, **tables, **files;
    const char *encoding;
} RenameArguments;

extern const Option rename_options[];

/* As renames_parse(). */
GPtrArray *renames_from_arguments(const RenameArguments *arguments, GError **error);
