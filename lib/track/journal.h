/* A source's private copy of the checkpoint's entries, and the marks that will make the same changes in the real one.
 */
#pragma once

#include "stream/frame.h"
#include "track/entries.h"
#include "track/store.h"

typedef struct Journal Journal;

/* Takes `store` over. Without a `run` there is no real checkpoint, and marks get no updates. */
Journal *journal_new(TrackStore *store, const char *run);
void journal_free(Journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journal, journal_free)

/* A NULL `value` removes the entry. */
bool journal_put(Journal *journal, Bytes key, const Bytes *value, GError **error);

/* Visits the entries of one kind and owner whose times are in `times`. */
bool journal_scan(Journal *journal, ScanKind scan, EntryKind kind, GBytes *owner, TimeRange times, EntryVisit visit,
                  void *context, GError **error);

/* The same, the latest first, and on to the last entry that is not after the start of `times`. */
bool journal_scan_back(Journal *journal, EntryKind kind, GBytes *owner, TimeRange times, EntryVisit visit,
                       void *context, GError **error);

/* Visits the entries from `low` to `high`, both included. */
bool journal_scan_keys(Journal *journal, Bytes low, Bytes high, EntryVisit visit, void *context, GError **error);

/* Sets `key` to the lowest key of its kind that is above `after`, or to NULL. `after` may be just the kind. */
bool journal_next_key(Journal *journal, Bytes after, GBytes **key, GError **error);

/* Notes that the target's points of a series are about to change in `times`. Should the run end between that change
 * and its mark, the next one learns of it from journal_take_leftovers(). */
void journal_intend(Journal *journal, GBytes *series, TimeRange times);

/* Calls `doubt` for what earlier runs intended and never confirmed, and removes those notes. */
typedef bool (*DoubtFunc)(GBytes *series, TimeRange times, void *context, GError **error);
bool journal_take_leftovers(Journal *journal, DoubtFunc doubt, void *context, GError **error);

/* The mark that must come before the frames that were intended since the last call; NULL if there are none. */
Mark *journal_take_intent(Journal *journal);

/* Moves the changes so far into a mark, which must come after every frame that they speak of. */
void journal_take_updates(Journal *journal, Mark *mark);

/* Roughly the bytes of those changes. */
size_t journal_pending_size(const Journal *journal);
