/* Whole reads and writes on descriptors. `name` is what an error calls the file. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

#include <sys/uio.h>

/* A closed pipe fails with PIPE_ERROR_SIGNAL plus SIGPIPE. */
bool io_write(int fd, const char *name, Bytes bytes, GError **error);
bool io_write_parts(int fd, const char *name, struct iovec *parts, int count, GError **error); /* uses `parts` up */

/* Fills `buffer`, or less of it at the end of the input. Gives way to a stop (base/stop.h). */
bool io_read(int fd, const char *name, void *buffer, size_t size, size_t *got, GError **error);

/* The same, from the start of the file at `path`. */
bool io_read_file(const char *path, void *buffer, size_t size, size_t *got, GError **error);

/* Reads exactly `size` bytes at `offset`; a file that is too short is PIPE_ERROR_DATA. */
bool io_read_at(int fd, const char *name, void *buffer, size_t size, uint64_t offset, GError **error);

/* Whether a read would return within `timeout_ms`. A stop or a signal ends the wait early. */
bool io_is_readable(int fd, int timeout_ms);

/* Makes the entries of the folder that holds `path` durable, as a new or renamed file needs. */
bool io_sync_parent(const char *path, GError **error);
