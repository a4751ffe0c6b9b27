/* file: keeps the stream itself. */
#include "sink/draft.h"
#include "sink/kinds.h"
#include "stream/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Sink sink;
    const SinkOptions *options;
    char *path;    /* with a symbolic link followed, so that the link stays */
    bool in_place; /* a device, a FIFO or an open descriptor, none of which can be replaced */

    Draft *draft; /* unless in place */
    int fd;       /* only in place */
    StreamWriter *writer;
    uint64_t ticket, durable;
} FileSink;

static bool check_replaceable(const FileSink *file, GError **error)
{
    struct stat old;
    if (!file->options->resumable || file->in_place || stat(file->path, &old) != 0 || old.st_size == 0)
        return true;
    return fail(error, PIPE_ERROR_USAGE,
                "%s exists, and the checkpoint will not send its points again: deliver and remove it, or name another "
                "file",
                file->path);
}

static bool open_in_place(FileSink *file, GError **error)
{
    file->fd = open(file->path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
    if (file->fd < 0)
        return fail_output(error, file->path);
    return !isatty(file->fd) || fail(error, PIPE_ERROR_USAGE, "%s is a terminal, and a stream is binary", file->path);
}

static bool open_draft(FileSink *file, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(file->path);
    file->draft = draft_new(folder, error);
    if (!file->draft)
        return false;
    struct stat old;
    if (stat(file->path, &old) == 0)
        (void)fchmod(file->draft->fd, old.st_mode & 0777); /* a stick's file system has no modes, and may say so */
    return true;
}

static bool file_write(Sink *self, Frame *frame, uint64_t ticket, GError **error)
{
    FileSink *file = (FileSink *)self;
    if (!file->writer) {
        if (!(file->in_place ? open_in_place(file, error) : open_draft(file, error)))
            return false;
        file->writer = stream_writer_new(file->draft ? file->draft->fd : file->fd, file->path);
        stream_writer_set_codecs(file->writer, &file->options->codecs);
    }
    if (!stream_write_frame(file->writer, frame, error))
        return false;
    file->ticket = ticket;
    self->totals.bytes = stream_writer_bytes(file->writer);
    /* Whoever reads a FIFO should not wait for a live source to fill a packed frame. */
    return !(file->in_place && frame->mark) || stream_writer_flush(file->writer, error);
}

static bool file_poll(Sink *self, uint64_t *durable, G_GNUC_UNUSED GError **error)
{
    *durable = ((FileSink *)self)->durable;
    return true;
}

static bool file_finish(Sink *self, bool whole, GError **error)
{
    FileSink *file = (FileSink *)self;
    if (!whole || !file->writer)
        return true;
    if (!stream_writer_flush(file->writer, error) || !check_replaceable(file, error))
        return false;
    if (file->draft && !draft_publish(file->draft, file->path, error))
        return false;
    if (!file->draft && fsync(file->fd) != 0 && errno != EINVAL) /* which a FIFO answers */
        return fail_output(error, file->path);

    file->durable = file->ticket;
    self->totals.points = stream_writer_points(file->writer);
    self->totals.bytes = stream_writer_bytes(file->writer);
    self->totals.requests = 1;
    return true;
}

static void file_free(Sink *self)
{
    FileSink *file = (FileSink *)self;
    g_clear_pointer(&file->writer, stream_writer_free);
    draft_free(file->draft);
    if (file->fd >= 0)
        close(file->fd);
    g_free(file->path);
    g_free(file);
}

Sink *file_sink_open(const char *path, const SinkOptions *options, GError **error)
{
    static const SinkOps OPS = { .write = file_write, .poll = file_poll, .finish = file_finish, .free = file_free };
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && S_ISDIR(old.st_mode)) {
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_USAGE, "%s is a folder: file: takes the name of a file", path);
        return NULL;
    }

    FileSink *file = g_new0(FileSink, 1);
    /* One identity for all, since a nightly job names a new file each time. */
    file->sink = (Sink){ .ops = &OPS, .name = g_strconcat("file:", path, NULL), .identity = g_strdup("file:") };
    file->options = options;
    file->fd = -1;
    file->in_place =
        exists && (!S_ISREG(old.st_mode) || g_str_equal(path, "/dev/stdout") || g_str_has_prefix(path, "/dev/fd/"));
    g_autofree char *real = file->in_place ? NULL : realpath(path, NULL);
    file->path = g_strdup(real ? real : path);

    g_autoptr(Sink) sink = &file->sink;
    return check_replaceable(file, error) ? g_steal_pointer(&sink) : NULL;
}
