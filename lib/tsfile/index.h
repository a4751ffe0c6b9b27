/* The index of a TsFile: its devices, and for one device its series and their chunks. */
#pragma once

#include "model/page.h"
#include "model/selection.h"
#include "tsfile/file.h"
#include "tsfile/mods.h"

/* Where the index keeps one device. */
typedef struct {
    uint64_t offset;
    uint32_t size;
    uint32_t id_size, id_hash; /* of its id as stored, which its first chunk group repeats */
} DevicePlace;

/* Calls `visit` for each device that the selection reaches. `database` is that of the file's tables, or NULL. */
typedef void (*DeviceVisit)(const Device *device, DevicePlace place, void *context);
bool tsfile_list_devices(TsFile *file, const char *database, const Selection *selection, DeviceVisit visit,
                         void *context, GError **error);

typedef struct ChunkPages ChunkPages;

typedef struct {
    TimeRange times;
    uint64_t count;    /* 0 also if all its points are deleted */
    GArray *deleted;   /* of TimeRange, normalized; NULL if none touches the chunk */
    uint64_t offset;   /* in the file; in a memtable, a hash of the page */
    Bytes statistics;  /* as stored */
    ChunkPages *pages; /* once their headers have been read */
    const Page *page;  /* in a memtable: the only page, which is not aligned */
} Chunk;

typedef struct {
    const char *name;
    DataType type;
    uint32_t first_chunk, chunk_count;
} StoredSeries;

/* What one file or memtable holds of one device. */
typedef struct {
    TsFile *file; /* NULL in a memtable */
    bool aligned;
    StoredSeries time_column; /* without chunks unless a file holds the device aligned */
    GArray *series;           /* of StoredSeries: the selected ones, in the order of strcmp() */
    GArray *chunks;           /* of Chunk */
    GPtrArray *buffers;       /* of GBytes, which names and statistics point into */
} StoredDevice;

StoredDevice *stored_device_new(TsFile *file);
void stored_device_free(StoredDevice *stored);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoredDevice, stored_device_free)

static inline StoredSeries *stored_series_at(const StoredDevice *stored, size_t index)
{
    return &g_array_index(stored->series, StoredSeries, index);
}

static inline Chunk *stored_chunk_at(const StoredDevice *stored, const StoredSeries *series, size_t index)
{
    return &g_array_index(stored->chunks, Chunk, series->first_chunk + index);
}

void stored_device_sort(StoredDevice *stored);

/* Notes in each chunk what the file's mods delete of it. */
void stored_device_apply_mods(StoredDevice *stored, const Device *device, const Mods *mods);

/* With `verify` it also checks the device's id against the data, at the cost of one more read. */
StoredDevice *tsfile_read_device(TsFile *file, const Device *device, DevicePlace place, const Selection *selection,
                                 bool verify, GError **error);
