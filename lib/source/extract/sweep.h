/* One audit of all that a source has, period by period. A run from a checkpoint is one sweep. */
#pragma once

#include "source/extract/audit.h"

typedef struct Sweep Sweep;

/* The source has had its look. `kind` is AUDIT_THOROUGH or AUDIT_SEED. */
Sweep *sweep_new(Tracker *tracker, Source *source, AuditKind kind);
void sweep_free(Sweep *sweep);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sweep, sweep_free)

/* Does a little more of it. It may be called again after a failure. */
bool sweep_step(Sweep *sweep, bool *done, GError **error);

/* Does all that is left, and sends it. */
bool sweep_finish(Sweep *sweep, GError **error);
