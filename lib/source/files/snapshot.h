/* Some files, opened together, and which of them hold each device. */
#pragma once

#include "source/files/stored_file.h"

typedef struct {
    StoredFile *file;
    TsFile *tsfile; /* NULL for a memtable */
    Mods *mods;     /* or NULL */
    uint32_t device_count;
    bool left_out;
} OpenFile;

typedef struct {
    Device *device;
    DevicePlace place;
    uint32_t file; /* its number in the snapshot, which is its rank */
} Holding;

typedef struct {
    FilePool *pool;
    const Selection *selection;
    const char *database; /* of the tables in files that do not say; or NULL */
    GArray *files;        /* of OpenFile, lowest rank first */
    GArray *holdings;     /* of Holding; once sealed, by device key and then rank */
    GHashTable *known;    /* the tree devices by key, so that files share them; until sealed */
    GHashTable *tables;   /* for each table, a Device with the most TAG columns */
} Snapshot;

Snapshot *snapshot_new(FilePool *pool, const Selection *selection, const char *database);
void snapshot_free(Snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)

/* Adds a file that outranks those so far. After a failure the snapshot is as it was. */
bool snapshot_add(Snapshot *snapshot, StoredFile *file, GError **error);
void snapshot_seal(Snapshot *snapshot);

static inline OpenFile *snapshot_file(const Snapshot *snapshot, size_t number)
{
    return &g_array_index(snapshot->files, OpenFile, number);
}

static inline const Holding *snapshot_holding(const Snapshot *snapshot, size_t index)
{
    return &g_array_index(snapshot->holdings, Holding, index);
}

/* The index of the first holding whose device's key is not before `key`. */
size_t snapshot_seek(const Snapshot *snapshot, const char *key);

/* The device with every TAG column that its table has in these files; NULL if nothing gives their names. */
Device *snapshot_complete_device(const Snapshot *snapshot, const Device *device);

/* With the file's mods applied. */
StoredDevice *snapshot_read_device(const Snapshot *snapshot, const Holding *holding, GError **error);
