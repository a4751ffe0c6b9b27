/* Statements from a text, a file or a prompt. What they show is written to `out` as each one ends. */
#pragma once

#include "control/home.h"

/* None runs unless all parse, and the first that fails ends the script. */
bool script_run(const Home *home, const char *text, size_t size, int out, GError **error);

/* `path` is NULL for stdin. */
bool script_run_file(const Home *home, const char *path, int out, GError **error);

/* Reads lines from a terminal on stdin, and runs each statement once it is whole. Failures go to notice(). */
bool script_converse(const Home *home, int out, GError **error);
