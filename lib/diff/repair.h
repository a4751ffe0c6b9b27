/* Writes the stream that mends the target. It takes series under the source's names, and is in the finer of the two
 * precisions, so that a delete can name any time of the target. */
#pragma once

#include "diff/pair.h"
#include "stream/writer.h"

typedef struct Repair Repair;

/* Writes the header. Everything is borrowed. */
Repair *repair_begin(const Side sides[SIDES], const Scope *scope, StreamWriter *out, GError **error);
void repair_free(Repair *repair);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Repair, repair_free)

/* Takes points as the source delivers them. */
Receiver *repair_receiver(Repair *repair);

/* Deletes the target's points in `span`, except at the `kept_count` times of the source in `kept`. */
bool repair_delete(Repair *repair, const Pair *pair, Span span, const int64_t *kept, size_t kept_count, GError **error);

/* Writes the drops among `changes`, or else the others. They have the target's names. The list may be NULL. */
bool repair_items(Repair *repair, const GPtrArray *changes, bool drops, GError **error);

bool repair_end(Repair *repair, GError **error);
