/* Starts supervisors, and waits for them. */
#pragma once

#include "control/definition.h"

/* Returns once the pipe's processes are as its stored definition says: a supervisor has taken that up, or none is left.
 * The caller holds the EditLock. */
bool launch_settle(const Home *home, const Definition *definition, GError **error);

/* Keeps a supervisor, as a child, for every RUNNING pipe, until a stop (base/stop.h). With `names`, a NULL-ended list
 * that may be empty, only for those, and only while one of them is RUNNING. */
bool launch_run(const Home *home, const char *const *names, GError **error);
