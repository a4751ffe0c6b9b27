#include "text/lines.h"

#include "base/io.h"
#include "base/limits.h"
#include "base/stop.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#define READ_BYTES (256 * KIB)
#define BOM "\xef\xbb\xbf"

void lines_init(Lines *lines, int fd, const char *name)
{
    *lines = (Lines){ .fd = fd, .name = name, .buffer = g_byte_array_sized_new(READ_BYTES) };
}

void lines_clear(Lines *lines)
{
    g_clear_pointer(&lines->buffer, g_byte_array_unref);
}

bool lines_next(Lines *lines, Bytes *line)
{
    const uint8_t *data = lines->buffer->data;
    size_t size = lines->buffer->len;
    const uint8_t *end = memchr(data + lines->searched, '\n', size - lines->searched);
    lines->searched = end ? (size_t)(end - data) + 1 : size;
    if (!end && (!lines->ended || lines->start == size))
        return false;

    *line = (Bytes){ data + lines->start, lines->searched - lines->start - (end != NULL) };
    lines->start = lines->searched;
    if (++lines->number == 1 && line->size >= strlen(BOM) && memcmp(line->data, BOM, strlen(BOM)) == 0)
        *line = (Bytes){ line->data + strlen(BOM), line->size - strlen(BOM) };
    return true;
}

bool lines_fill(Lines *lines, GError **error)
{
    if (lines->start > 0)
        g_byte_array_remove_range(lines->buffer, 0, (guint)lines->start);
    lines->searched -= lines->start;
    lines->start = 0;
    size_t held = lines->buffer->len;
    if (held > LIMIT_LINE_BYTES)
        return fail(error, PIPE_ERROR_DATA, "%s: line %" PRIu64 ": it is over the limit of %zu MiB", lines->name,
                    lines->number + 1, LIMIT_LINE_BYTES / MIB);

    bool readable = io_is_readable(lines->fd, -1);
    if (!stop_check(error))
        return false;
    if (!readable)
        return true;
    size_t room = MIN(READ_BYTES, LIMIT_LINE_BYTES + 1 - held);
    ssize_t count = read(lines->fd, put_space(lines->buffer, room), room);
    bool sound = count >= 0 || errno == EINTR || errno == EAGAIN || fail_errno(error, lines->name);
    g_byte_array_set_size(lines->buffer, (guint)(held + (size_t)MAX(count, 0)));
    lines->ended = count == 0;
    return sound;
}
