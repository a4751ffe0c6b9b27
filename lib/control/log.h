/* A pipe's log: two files of bounded size. */
#pragma once

#include "control/home.h"

#define LOG_FILE "log"
#define OLD_LOG_FILE "log.1"

/* Appends one line, with the time before it. A log that cannot be written is no reason to stop a pipe. */
void log_append(const Home *home, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Writes the log to `out`; and if it `follows`, all that is added until a stop. */
bool log_copy(const Home *home, const char *name, int out, bool follows, GError **error);

/* As the log and SHOW PIPES have it, in local time. */
char *moment_text(gint64 unix_ms);
