/* A checkpoint says what one target holds of one source. The sink writes it, and the source reads it. */
#pragma once

#include "stream/frame.h"
#include "track/store.h"

/* The source's side: a private copy of the file. It fails unless that is for the source and first step of `header`,
 * whose generation it sets. */
TrackStore *checkpoint_read(const char *path, Header *header, GError **error);

/* The sink's side. */
typedef struct Checkpoint Checkpoint;

/* Opens it for the stream with this header, and fails unless the stream goes on from where the checkpoint stands. A
 * `trial` changes nothing, and does not make the file. */
Checkpoint *checkpoint_open(const char *path, const Header *header, bool trial, GError **error);
void checkpoint_free(Checkpoint *checkpoint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checkpoint, checkpoint_free)

/* Fails if it is for another target. */
bool checkpoint_bind_target(Checkpoint *checkpoint, const char *identity, GError **error);

/* A stream that was partly delivered before goes on after this many of the marks that checkpoint_counts() counts. */
uint64_t checkpoint_marks_stored(const Checkpoint *checkpoint);
bool checkpoint_counts(const Mark *mark);

/* What was stored is durable after a commit. */
bool checkpoint_store(Checkpoint *checkpoint, const Mark *mark, GError **error);
bool checkpoint_commit(Checkpoint *checkpoint, GError **error);

/* What the sink must remember of an item of the target's catalogue. A get leaves `note` as it is if there is none; a
 * NULL `note` removes it. */
bool checkpoint_get_note(Checkpoint *checkpoint, const char *item, int64_t *note, GError **error);
bool checkpoint_set_note(Checkpoint *checkpoint, const char *item, const int64_t *note, GError **error);
