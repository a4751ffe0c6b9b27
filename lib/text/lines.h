/* The lines of a text file or pipe. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

typedef struct {
    int fd;
    const char *name;
    uint64_t number; /* of the last line given, from 1 */
    bool ended;      /* nothing more will be read */

    GByteArray *buffer;
    size_t start, searched;
} Lines;

/* Borrows both. */
void lines_init(Lines *lines, int fd, const char *name);
void lines_clear(Lines *lines);

/* Gives the next line that has been read, without its LF or the file's BOM, until the next call. False if there is
 * none yet, or, once `ended`, none at all. */
bool lines_next(Lines *lines, Bytes *line);

/* Waits for more input, and gives way to a stop. A line over LIMIT_LINE_BYTES is PIPE_ERROR_DATA. */
bool lines_fill(Lines *lines, GError **error);
