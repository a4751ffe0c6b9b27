/* TsFiles, folders of them, and data directories. */
#pragma once

#include "source/source.h"

/* Files, folders, and the data directories of stopped servers with their unflushed WAL. */
Source *files_source_open(const char *const *paths, const SourceOptions *options, GError **error);
