/* Reads and encodes pieces on connections and threads of its own, since a server runs a query on one core. */
#pragma once

#include "source/query/statement.h"

typedef struct Crew Crew;

Crew *crew_new(const Server *server);
void crew_free(Crew *crew);

/* As read_series(), in the same order, and as pages. After a failure the crew can only be freed. */
bool crew_read(Crew *crew, const Asker *asker, const GPtrArray *devices, Receiver *receiver, uint64_t *counter,
               GError **error);
