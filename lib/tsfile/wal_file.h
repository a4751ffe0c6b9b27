/* The two kinds of file in a WAL folder, which are both a run of segments: logs and checkpoints. */
#pragma once

#include "tsfile/wal_entry.h"

/* What a checkpoint file and the log say of one memtable. */
typedef struct {
    int64_t id;
    char *tsfile;         /* the server's own path */
    int64_t first_number; /* of the log file that was current when it was made */
    bool flushed;
    bool outlived_flush;     /* another memtable may have been flushed since it was made */
    Memtable *memtable;      /* owned; set it to have the entries replayed */
    int64_t snapshot_number; /* of the last log file that restates it; -1 if there is none */
} WalMemtable;

/* An empty table from an id (int64_t *) to its WalMemtable, which it owns. */
GHashTable *wal_memtables_new(void);

/* Adds the memtables that a checkpoint file names. A last record that is cut short is ignored. */
bool wal_read_checkpoints(int fd, const char *name, GHashTable *memtables, GError **error);

typedef struct {
    int64_t number;
    bool last; /* only the last file may break off, where the server was killed */

    bool closed;          /* it ends with its mark */
    int64_t search_index; /* raised to the highest in it */
    int64_t memtable_id;  /* likewise */
} WalReplay;

bool wal_replay_file(int fd, const char *name, GHashTable *memtables, WalReplay *replay, GError **error);
