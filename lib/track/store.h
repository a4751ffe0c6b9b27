/* The SQLite database behind a checkpoint: a few named facts, and the entries that marks update. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

typedef struct TrackStore TrackStore;

/* Fails unless the file is missing, empty or a checkpoint. SQLite is not asked, since it would take over a file of one
 * byte, and recover the database of another program. */
bool track_store_check_file(const char *path, GError **error);

/* Opens the file, which is made if it is missing or empty. Any other file is refused, and left as it is. */
TrackStore *track_store_open(const char *path, GError **error);

/* A copy that nobody else sees and that goes when it is freed; empty if `path` is NULL or missing. */
TrackStore *track_store_open_private(const char *path, GError **error);

/* The file itself, to read while another process writes it. `store` stays NULL if that has not begun. */
bool track_store_peek(const char *path, TrackStore **store, GError **error);

void track_store_free(TrackStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrackStore, track_store_free)

/* Sets `value` to an owned string, or to NULL if there is no such fact. */
bool track_store_get_fact(TrackStore *store, const char *name, char **value, GError **error);
bool track_store_set_fact(TrackStore *store, const char *name, const char *value, GError **error);

/* A NULL `value` removes the entry. */
bool track_store_put(TrackStore *store, Bytes key, const Bytes *value, GError **error);

/* Makes the changes since the last commit durable, all or none. */
bool track_store_commit(TrackStore *store, GError **error);

typedef enum {
    SCAN_ALL,
    SCAN_FIRST /* only the lowest key */
} ScanKind;

/* Calls `visit` for the entries from `low` to `high`, both included, in key order. It returns false for an entry that
 * makes no sense, and must not use the store. */
typedef bool (*EntryVisit)(Bytes key, Bytes value, void *context);
bool track_store_scan(TrackStore *store, ScanKind kind, Bytes low, Bytes high, EntryVisit visit, void *context,
                      GError **error);

/* The same from `high` down to `low`, but no further than the first entry that is not above `enough`. */
bool track_store_scan_back(TrackStore *store, Bytes low, Bytes enough, Bytes high, EntryVisit visit, void *context,
                           GError **error);
