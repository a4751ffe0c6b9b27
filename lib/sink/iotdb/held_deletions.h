/* A deleted row of a table comes as one deletion for each of its columns. They wait here for each other, so that the
 * row can go whole. */
#pragma once

#include "sink/iotdb/lanes.h"

typedef struct HeldDeletions HeldDeletions;

HeldDeletions *held_deletions_new(Lanes *lanes);
void held_deletions_free(HeldDeletions *held);

/* Takes it over. One of the tree model goes to the lanes at once. */
bool held_deletions_add(HeldDeletions *held, Deletion *deletion, uint64_t ticket, GError **error);

/* Hands the lanes those of one device, or of all if that is NULL. */
bool held_deletions_release(HeldDeletions *held, const Device *device, GError **error);

/* Whether none has come for so long that they should go. */
bool held_deletions_are_due(const HeldDeletions *held);

/* No later than the lowest ticket that is held; UINT64_MAX if there is none. */
uint64_t held_deletions_pending(const HeldDeletions *held);
