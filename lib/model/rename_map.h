/* Map files: an old and a new name a line, as a spreadsheet or an editor saves them. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

/* Adds to `renames` (model/rename.h). `encoding` may be NULL for UTF-8. Errors name the line. */
bool rename_map_parse(Bytes content, const char *encoding, GPtrArray *renames, GError **error);
bool rename_map_load(const char *path, const char *encoding, GPtrArray *renames, GError **error);
