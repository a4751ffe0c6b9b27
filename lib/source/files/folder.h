/* Reading folders, and the small files in them. A missing one is PIPE_ERROR_NO_INPUT. */
#pragma once

#include "base/error.h"

/* The names that do not start with a dot, as a set; the value is true for those that may be folders. */
GHashTable *folder_names(const char *path, GError **error);

/* The same, but empty if there is no such folder. */
GHashTable *folder_names_if_any(const char *path, GError **error);

GBytes *file_read_whole(const char *path, GError **error);
GStrv file_read_lines(const char *path, GError **error);

bool name_is_number(const char *name);

/* An empty GPtrArray that owns its GErrors. */
GPtrArray *fault_list_new(void);
void fault_add(GPtrArray *faults, const char *format, ...) G_GNUC_PRINTF(2, 3);
