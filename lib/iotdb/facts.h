/* Learning a server's facts from whatever its login may see. */
#pragma once

#include "iotdb/server.h"

/* Fills zeroed `facts`. On failure they may be partly filled. */
bool facts_learn(Connection *connection, ServerFacts *facts, GError **error);
void facts_clear(ServerFacts *facts);

/* The same for one cluster, whatever the order of its nodes in an address. */
char *facts_identity(const ServerFacts *facts);

/* Fails if `connection` has reached something other than the server of `facts`. */
bool facts_confirm(Connection *connection, const ServerFacts *facts, GError **error);
