#include "text/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

int scratch_open(GError **error)
{
    const char *folder = g_getenv("TMPDIR");
    folder = folder && *folder ? folder : "/var/tmp";
    g_autofree char *path = g_build_filename(folder, "tspipe-XXXXXX", NULL);
    int fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (fd < 0)
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_IO, "%s: %s; set TMPDIR to a folder for temporary files", folder,
                    g_strerror(errno));
    else
        unlink(path);
    return fd;
}
