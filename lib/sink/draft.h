/* A file that gets its name only once it is whole and on the disk. */
#pragma once

#include "base/error.h"

typedef struct {
    int fd;
    char *path; /* hidden, and with no suffix that a reader looks for */
} Draft;

Draft *draft_new(const char *folder, GError **error);

/* Removes the file unless it was published. */
void draft_free(Draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)

/* Durably replaces whatever is at `path`, in the same folder. */
bool draft_publish(Draft *draft, const char *path, GError **error);

/* As fail_errno(), but a missing folder is PIPE_ERROR_IO too, since an output is no input. */
bool fail_output(GError **error, const char *path);
