#include "base/error.h"

#include <errno.h>

GQuark pipe_error_quark(void)
{
    return g_quark_from_static_string("tspipe");
}

void error_set_errno(GError **error, const char *what)
{
    int cause = errno;
    g_set_error(error, PIPE_ERROR, cause == ENOENT ? PIPE_ERROR_NO_INPUT : PIPE_ERROR_IO, "%s: %s", what,
                g_strerror(cause));
}

int error_status(const GError *error)
{
    if (error->domain == PIPE_ERROR)
        return error->code;
    return g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT) ? PIPE_ERROR_NO_INPUT : PIPE_ERROR_IO;
}
