/* Deletions, as a TsFile's mods and the WAL record them, indexed so that a series meets only those that may name it. */
#pragma once

#include "base/error.h"
#include "base/time.h"
#include "model/device.h"
#include "model/merge.h"

typedef struct Mods Mods;

Mods *mods_new(void);
void mods_free(Mods *mods);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mods, mods_free)

/* Add the contents of a `.mods2` file, or of a 1.x `.mods` file. A last record that is cut short is ignored, as the
 * server had not finished writing it. */
bool mods_parse(Mods *mods, Bytes contents, GError **error);
bool mods_parse_text(Mods *mods, Bytes contents, GError **error);

/* Reads one binary record, and adds it unless `mods` is NULL. One that is cut short only breaks the cursor. */
bool mods_read_record(Mods *mods, Cursor *in, GError **error);

/* The `count` records that a request holds, which must be whole. */
Mods *mods_read_records(Cursor *in, int64_t count, GError **error);

bool mods_add_pattern(Mods *mods, const char *pattern, TimeRange times, GError **error);

/* How many records there are; they are numbered from 0. */
uint64_t mods_count(const Mods *mods);

/* What the records from number `since` on delete of a series, in a chunk at `chunk_offset` (which only 1.x records
 * heed): a normalized GArray of TimeRange, or NULL for nothing. */
GArray *mods_find(const Mods *mods, const Device *device, const char *measurement, uint64_t since,
                  uint64_t chunk_offset);

/* Whether every record applies to a chunk at that offset. */
bool mods_all_reach(const Mods *mods, uint64_t chunk_offset);
