/* One folder of a server's write-ahead log. */
#pragma once

#include "tsfile/wal_file.h"

/* The memtables of its newest checkpoint file that names any, as from wal_memtables_new(). PIPE_ERROR_NO_INPUT if it
 * has no checkpoint file. */
GHashTable *wal_list_memtables(const char *folder, GError **error);

/* Replays the log into each of `memtables` that was given a Memtable, and finishes them. Fails if a part of the log
 * that they need is damaged, or missing without a flush or snapshot to account for it. */
bool wal_replay(const char *folder, GHashTable *memtables, GError **error);
