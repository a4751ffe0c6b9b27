/* A clean stop on SIGINT, SIGTERM and SIGHUP. The first signal asks every thread to stop; a second kills at once. */
#pragma once

#include "base/error.h"

#include <stdint.h>

void stop_on_signals(void);

/* Fails with PIPE_ERROR_SIGNAL plus the signal's number once a stop was asked for. */
bool stop_check(GError **error);

/* Readable from the moment a stop is asked for, for poll(); -1, which poll() skips, before stop_on_signals(). */
int stop_fd(void);

/* Sleeps; fails as stop_check() does, without sleeping on. */
bool stop_sleep(int64_t microseconds, GError **error);
