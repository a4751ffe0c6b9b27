/* The options of pipe-filter beyond selecting and plain renaming, and the chain of stages that all of them make. */
#pragma once

#include "cli/options.h"
#include "model/selection.h"
#include "stage/reduce/reduce.h"

typedef struct {
    const char **conditions, **casts;
    bool rounds;
    const char **path_rules, **table_rules;
    ReduceOptions reduce;
    const char *shift;
} ProcessorArguments;

// clang-format off
#define PROCESSOR_ARGUMENTS_DEFAULT { .reduce = { .sample = -1, .deviation = -1, .open_seconds = 30 } }
// clang-format on

extern const Option substitute_options[], value_options[], reduce_options[];

/* Borrows all three. Errors are PIPE_ERROR_USAGE. */
Stage *processors_new(const ProcessorArguments *arguments, const Selection *selection, const GPtrArray *renames,
                      GError **error);
