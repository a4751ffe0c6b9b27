/* What the fuzz targets share. */
#pragma once

#include "base/io.h"
#include "model/selection.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A file in memory that holds just `bytes` and is at its start. Each call reuses it. */
static inline int input_file(Bytes bytes)
{
    static int fd = -1;
    if (fd < 0)
        fd = memfd_create("input", MFD_CLOEXEC);
    g_assert_true(ftruncate(fd, 0) == 0 && pwrite(fd, bytes.data, bytes.size, 0) == (ssize_t)bytes.size &&
                  lseek(fd, 0, SEEK_SET) == 0);
    return fd;
}

static inline int null_output(void)
{
    static int fd = -1;
    if (fd < 0)
        fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
    return fd;
}

static inline const Selection *select_all(void)
{
    static Selection *all;
    if (!all)
        all = selection_new(NULL, NULL, NULL, NULL, NULL, NULL);
    return all;
}

/* A parser either succeeds, or fails and says why. It clears the error. */
static inline bool check_outcome(bool succeeded, GError **error)
{
    g_assert_true(succeeded == !*error);
    g_clear_error(error);
    return succeeded;
}

/* GLib only logs a broken precondition, and goes on. */
__attribute__((constructor)) static void make_warnings_fatal(void)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
}
