/* How every tool starts and ends. */
#pragma once

#include "cli/options.h"

/* Sets up signals and messages, and parses the command line with the options that all tools share. Returns the
 * operands, or NULL with `error` set. --help and --version print and exit. */
const char *const *tool_start(const char *name, const Command *command, int argc, char **argv, GError **error);

const char *tool_name(void);
bool tool_is_verbose(void);

/* A stream is binary, so it never goes to a terminal, and none comes from one. */
bool tool_check_stream_output(GError **error);
bool tool_check_stream_input(GError **error);

/* Prints the failure, if there is one and it was not `shown` already, and returns the exit status. `origin` is the
 * earlier stage that it came from, or NULL. A run that a signal stopped ends by that signal, as a shell expects. */
int tool_finish(const GError *failure, const char *origin, bool shown);
