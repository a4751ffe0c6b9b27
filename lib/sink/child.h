/* One run of a user's command, fed through its stdin. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

typedef struct {
    const char *name; /* for messages */
    GStrv words;
    Bytes input;
    /* It is written only when the rest has been read, so that a command which fills its buffer once and leaves, as
     * head(1) does, is found out. */
    Bytes last_input;
    int output; /* becomes its stdout */
    int64_t timeout_ms;
} Child;

typedef struct {
    int status; /* as from waitpid() */
    bool read_all;
} ChildOutcome;

/* Runs it in a process group of its own, without our secrets. At the time-out (PIPE_ERROR_UNREACHABLE), or a few
 * seconds after a stop, the group is ended. */
bool child_run(const Child *child, ChildOutcome *outcome, GError **error);
