#include "sink/draft.h"

#include "base/io.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

bool fail_output(GError **error, const char *path)
{
    return fail(error, PIPE_ERROR_IO, "%s: %s", path, g_strerror(errno));
}

Draft *draft_new(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, ".tspipe-XXXXXX", NULL);
    int fd = g_mkstemp_full(path, O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0) {
        fail_output(error, folder);
        return NULL;
    }
    Draft *draft = g_new(Draft, 1);
    *draft = (Draft){ fd, g_steal_pointer(&path) };
    return draft;
}

void draft_free(Draft *draft)
{
    if (!draft)
        return;
    if (draft->path)
        unlink(draft->path);
    close(draft->fd);
    g_free(draft->path);
    g_free(draft);
}

bool draft_publish(Draft *draft, const char *path, GError **error)
{
    if (fsync(draft->fd) != 0 || rename(draft->path, path) != 0)
        return fail_output(error, path);
    g_clear_pointer(&draft->path, g_free);
    return io_sync_parent(path, error);
}
