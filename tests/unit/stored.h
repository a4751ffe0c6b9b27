/* TsFiles, mods and data directories that tests build, and what a source then makes of them. */
#pragma once

#include "source/source.h"

/* A new folder, which is removed when the test ends. */
const char *scratch_folder(void);

/* Writes FOLDER/NAME, making the folders on the way. */
void write_bytes(const char *folder, const char *name, Bytes bytes);
void remove_file(const char *folder, const char *name);

/* One INT64 series with `count` points of `value` at `first`, `first` + 1 and so on. */
Points *steady_points(const char *device, const char *name, int64_t first, size_t count, int64_t value);

/* A version 4 file. Takes `points`, a GPtrArray of Points or a single one. */
GByteArray *tsfile_of_all(GPtrArray *points);
GByteArray *tsfile_of(Points *points);

/* Writes a TsFile of root.db.d.v. */
void write_steady(const char *folder, const char *name, int64_t first, size_t count, int64_t value);

void put_tree_deletion(GByteArray *out, const char *pattern, int64_t first, int64_t last);

/* Selects everything unless `options` has a selection. */
Source *open_path(const char *path, SourceOptions options, GError **error);

/* One pass, as "SERIES TIME=VALUE TIME=VALUE" for each series in order, parted by "; ". NULL after an error. */
char *read_pass(Source *source, GError **error);

/* Fails the test unless the points are `expected`, and the one bad file's message matches the glob `bad`, if any. */
void assert_reads(const char *path, const char *expected, const char *bad);

void assert_matches(const char *text, const char *glob);
