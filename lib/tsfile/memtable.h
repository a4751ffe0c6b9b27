/* Rows that a server had not flushed, rebuilt from its WAL and kept as encoded pages. */
#pragma once

#include "tsfile/index.h"

typedef struct Memtable Memtable;
typedef struct MemtableSeries MemtableSeries;

/* It keeps only what `selection`, which it borrows, selects. `database` is NULL in the tree model. Counted. */
Memtable *memtable_new(const char *database, const Selection *selection);
Memtable *memtable_ref(Memtable *memtable);
void memtable_unref(Memtable *memtable);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Memtable, memtable_unref)

const char *memtable_database(const Memtable *memtable);

/* Forgets all points, as a snapshot that restates them needs. */
void memtable_reset(Memtable *memtable);

/* A record added here deletes only points that were inserted before it. */
Mods *memtable_deletions(Memtable *memtable);

/* The series to insert into until the next deletion; NULL if it is not selected. */
MemtableSeries *memtable_series(Memtable *memtable, const Device *device, bool aligned, const char *name,
                                DataType type);

/* `text` counts for text types, `cell` for the others. A later point replaces an earlier one of the same time. */
void memtable_insert(Memtable *memtable, MemtableSeries *series, int64_t time, Cell cell, Bytes text);

/* Resolves overwrites and deletions. After it the memtable can only be read. */
bool memtable_finish(Memtable *memtable, GError **error);

/* As tsfile_list_devices() and tsfile_read_device(). The result borrows the memtable. */
void memtable_list_devices(const Memtable *memtable, DeviceVisit visit, void *context);
StoredDevice *memtable_read_device(const Memtable *memtable, DevicePlace place);
