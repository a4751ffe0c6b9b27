/* What a request depends on. A sender's databases, series and points travel apart, and overtake each other. */
#pragma once

#include "source/listen/translate.h"

typedef struct Needs Needs;

/* Those that have not been passed on yet, and that its sender is likely to send. */
Needs *needs_new(const Translator *translator, const Request *request, GError **error);
void needs_free(Needs *needs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Needs, needs_free)

/* Sets `lane` to where something that is still missing would come. False if nothing is. */
bool needs_are_unmet(Needs *needs, Lane *lane);

/* Notes that the rest are not to be waited for again. */
void needs_give_up(Needs *needs);

/* Whether the request must not overtake older ones of other lanes, since it would drop what they hold. */
bool request_is_barrier(const Request *request);
