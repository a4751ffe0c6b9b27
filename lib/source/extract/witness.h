/* Points can be missing from a source because they expired, or because the login may no longer read them. A witness
 * asks the server, so that only what was deleted there is deleted at the target. */
#pragma once

#include "iotdb/server.h"
#include "model/deletion.h"

typedef struct Witness Witness;

/* It has its own connection, since it is asked while the source's is in a query. */
Witness *witness_open(const char *address, const ConnectOptions *options, GError **error);
void witness_free(Witness *witness);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Witness, witness_free)

/* Narrows each Deletion of the list to the times that have not expired, and removes those that this empties. */
bool witness_vet(Witness *witness, GPtrArray *deletions, GError **error);

/* Sets `empty` only if the series exists, may be read, and has no point in `range`, which is within a partition. */
bool witness_finds_empty(Witness *witness, const Device *device, const char *measurement, TimeRange range, bool *empty,
                         GError **error);
