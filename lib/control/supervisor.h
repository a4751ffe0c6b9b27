/* Keeps one pipe's chain running as its stored definition says. Nobody signals it for that: it reads the definition
 * several times a second, so a change that is stored takes effect even if its maker is killed at once. */
#pragma once

#include "control/home.h"

#include <stdint.h>

/* Returns when the pipe is stopped, dropped or finished, or at a stop (base/stop.h). What it logs it also gives to
 * notice(). PIPE_ERROR_BUSY if the pipe has a supervisor. */
bool supervise(const Home *home, const char *name, GError **error);

/* Whether no retry is likely to cure a failure with this code. */
bool fault_is_permanent(int code);

/* The wait before a restart, after `failures` in a row of which the last had this code. */
int64_t back_off_seconds(int code, unsigned failures);
