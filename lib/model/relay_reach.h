/* A relayed request cannot be cut or rewritten, so a selection or a rename takes it whole, leaves it out, or fails. */
#pragma once

#include "model/change.h"
#include "model/selection.h"

/* `renames` may be NULL. It may mark the change as confined. Errors are PIPE_ERROR_DATA. */
bool relay_reach(const Selection *selection, const GPtrArray *renames, Change *change, bool *carried, GError **error);

/* For a stage that would have to rewrite it: fails with "the RELAY WHY" and the way out. */
bool relay_refuse(const Relay *relay, const char *why, GError **error);
