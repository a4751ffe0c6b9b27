/* A folder that gains TsFiles, each named so that it outranks all before it. */
#pragma once

#include "model/points.h"

typedef struct Folder Folder;

/* Creates it if need be. */
Folder *folder_open(const char *path, GError **error);
void folder_free(Folder *folder);

/* Durably adds a file with these Points, as tsfile_write() takes them. */
bool folder_add(Folder *folder, const GPtrArray *points, unsigned version, uint64_t *size, GError **error);
