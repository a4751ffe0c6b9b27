/* The entries of a write-ahead log. They have no length, so each must be understood to find the next. */
#pragma once

#include "tsfile/memtable.h"

typedef struct {
    int64_t memtable_id;  /* -1 for none */
    int64_t search_index; /* the number of its write request; -1 for none */
    bool snapshot;        /* it restates its memtable */
    bool end;             /* the mark that closes a file */
} WalEntry;

/* Reads one entry, and replays it into `memtable` unless that is NULL. One that is cut short only breaks the cursor,
 * so find its end first, without a memtable. */
bool wal_entry_read(Cursor *in, Memtable *memtable, WalEntry *entry, GError **error);
