#include "base/io.h"

#include "base/stop.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

bool io_write(int fd, const char *name, Bytes bytes, GError **error)
{
    struct iovec part = { (void *)bytes.data, bytes.size };
    return io_write_parts(fd, name, &part, 1, error);
}

bool io_write_parts(int fd, const char *name, struct iovec *parts, int count, GError **error)
{
    while (count > 0) {
        ssize_t written = writev(fd, parts, MIN(count, IOV_MAX));
        if (written < 0 && errno == EPIPE)
            return fail(error, PIPE_ERROR_SIGNAL + SIGPIPE, "%s: the reader has gone", name);
        if (written < 0 && errno == EAGAIN)
            poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
        else if (written < 0 && errno != EINTR)
            return fail_errno(error, name);

        size_t done = (size_t)MAX(written, 0);
        for (; count > 0 && done >= parts->iov_len; parts++, count--)
            done -= parts->iov_len;
        if (count > 0)
            *parts = (struct iovec){ (uint8_t *)parts->iov_base + done, parts->iov_len - done };
    }
    return true;
}

bool io_is_readable(int fd, int timeout_ms)
{
    struct pollfd waits[] = { { .fd = fd, .events = POLLIN }, { .fd = stop_fd(), .events = POLLIN } };
    return poll(waits, G_N_ELEMENTS(waits), timeout_ms) > 0 && waits[0].revents;
}

bool io_read(int fd, const char *name, void *buffer, size_t size, size_t *got, GError **error)
{
    for (*got = 0; *got < size;) {
        bool readable = io_is_readable(fd, -1);
        if (!stop_check(error))
            return false;
        if (!readable)
            continue;

        ssize_t count = read(fd, (uint8_t *)buffer + *got, size - *got);
        if (count == 0)
            break;
        if (count < 0 && errno != EINTR && errno != EAGAIN)
            return fail_errno(error, name);
        *got += (size_t)MAX(count, 0);
    }
    return true;
}

bool io_read_file(const char *path, void *buffer, size_t size, size_t *got, GError **error)
{
    *got = 0;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(error, path);
    bool read = io_read(fd, path, buffer, size, got, error);
    close(fd);
    return read;
}

bool io_read_at(int fd, const char *name, void *buffer, size_t size, uint64_t offset, GError **error)
{
    for (size_t got = 0; got < size;) {
        ssize_t count = pread(fd, (uint8_t *)buffer + got, size - got, (off_t)(offset + got));
        if (count == 0)
            return fail(error, PIPE_ERROR_DATA, "%s: the file ends at byte %" PRIu64 ", too early", name, offset + got);
        if (count < 0 && errno != EINTR)
            return fail_errno(error, name);
        got += (size_t)MAX(count, 0);
    }
    return true;
}

bool io_sync_parent(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(error, folder);
    bool synced = fsync(fd) == 0 || fail_errno(error, folder);
    close(fd);
    return synced;
}
