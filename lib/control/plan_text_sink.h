/* The sinks that take batches of text: a URL, or a command. */
#pragma once

#include "control/invocation.h"
#include "control/parameters.h"

/* Adds the target, and checks it with the keys that pipe-send takes as they are. */
bool plan_text_sink(const Definition *definition, Role role, Invocation *stage, GString *route, GError **error);
