/* What pipectl offers to a shell that completes its command line. */
#pragma once

#include "cli/completion.h"
#include "control/home.h"
#include "control/pairs.h"

void complete_pipe_name(Completion *completion, const Home *home, bool with_dropped);

/* KEY=VALUE: the keys of that part, or the values of the key that is typed. */
void complete_parameter(Completion *completion, const Home *home, Part part);
