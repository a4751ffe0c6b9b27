/* A lock that a process holds for as long as it lives. The kernel says who has it, so no pid is ever stale. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

#define SUPERVISOR_LOCK "supervisor.lock"

/* PIPE_ERROR_BUSY if another has it. The holder must not call the functions below on the same file, since closing any
 * descriptor of it lets the lock go. */
bool presence_claim(const char *path, GError **error);

/* `holder`, unless NULL, gets its pid, or 0 if it is in another pid namespace. */
bool presence_is_held(const char *path, pid_t *holder);

/* Kills the holder, if there is one that we can see. */
void presence_kill(const char *path);
