/* Writes a TsFile from pages as they are. */
#pragma once

#include "model/points.h"

/* Takes the file's next bytes, in runs of any length. */
typedef bool (*TsFileOutput)(Bytes bytes, void *context, GError **error);

/* Writes a file of `version` 3 or 4. `points` is a GPtrArray of pruned Points, at least one, in any order; the same
 * ones give the same bytes. It is PIPE_ERROR_DATA if two of them
 * differ in a device's alignment or a series' type, or overlap in a series (in an aligned device: at all). */
bool tsfile_write(const GPtrArray *points, unsigned version, TsFileOutput output, void *context, GError **error);

/* Version 3 has no TIMESTAMP, DATE, BLOB or STRING. */
bool tsfile_holds_type(unsigned version, DataType type);

/* Whether every IoTDB from 1.3 on reads a page in this encoding as we do, and can put any value into it unchanged.
 * That matters beyond the page: a server gives its encoding to a new series, and to its neighbours in a compaction. */
bool tsfile_encoding_is_safe(Encoding encoding, DataType type);

/* Recodes the pages whose encoding is not safe. */
bool tsfile_make_safe(Points *points, GError **error);
