/* Has the kernel kill a process group when this process ends, for whatever reason. PR_SET_PDEATHSIG would reach only
 * our own children, not theirs. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

typedef struct Lifeline Lifeline;

Lifeline *lifeline_new(pid_t group, GError **error);

/* Kills what is left of the group. The kernel knows it by more than its number, so that cannot be stale. */
void lifeline_cut(Lifeline *lifeline);

/* Leaves the group alone. */
void lifeline_free(Lifeline *lifeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lifeline, lifeline_free)
