/* The options that make a Selection, the same in every tool. */
#pragma once

#include "cli/options.h"
#include "model/selection.h"

typedef struct {
    const char **paths, **excluded, **databases, **tables;
    const char *shard, *start, *end, *zone;
    bool strict;
} SelectionArguments;

#define SELECTION_ARGUMENTS_DEFAULT                                                                                    \
    {                                                                                                                  \
        .strict = true                                                                                                 \
    }

extern const Option selection_options[];

Selection *selection_from_arguments(const SelectionArguments *arguments, GError **error);
