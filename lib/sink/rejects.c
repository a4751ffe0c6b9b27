#include "sink/rejects.h"

#include "base/io.h"
#include "base/notice.h"
#include "sink/draft.h"
#include "stream/reader.h"
#include "stream/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define IDENTITY "rejects"
#define MOST_WARNINGS 20

struct Rejects {
    GMutex lock;
    char *path;
    int fd;               /* -1 while there is no file */
    off_t whole_size;     /* where its last whole stream ends */
    Header *header;       /* of the next stream */
    StreamWriter *writer; /* NULL between streams */
    GError *failure;
    GHashTable *warned; /* of the names of series */
};

/* Only a stream of our own is taken to be unfinished, since the checkpoint has not moved past its points. */
static bool find_whole_size(Rejects *rejects, GError **error)
{
    g_autoptr(StreamReader) reader = stream_reader_new(rejects->fd, rejects->path);
    for (bool ours = true;;) {
        g_autoptr(Frame) frame = NULL;
        g_autoptr(GError) fault = NULL;
        if (!stream_read(reader, &frame, &fault)) {
            if (ours && stream_reader_was_cut(reader))
                return true;
            if (!g_error_matches(fault, PIPE_ERROR, PIPE_ERROR_IO) && error_status(fault) < PIPE_ERROR_SIGNAL)
                return fail(error, PIPE_ERROR_DATA, "cannot add rejects to %s, which holds no whole stream (%s)",
                            rejects->path, fault->message);
            g_propagate_error(error, g_steal_pointer(&fault));
            return false;
        }
        if (!frame)
            return true;
        if (frame->header)
            ours = g_str_equal(frame->header->identity, IDENTITY);
        if (frame->kind == FRAME_END) {
            rejects->whole_size = lseek(rejects->fd, 0, SEEK_CUR);
            ours = true;
        }
    }
}

static bool is_stdin(const struct stat *file)
{
    struct stat in;
    return fstat(STDIN_FILENO, &in) == 0 && in.st_dev == file->st_dev && in.st_ino == file->st_ino;
}

static bool attach(Rejects *rejects, bool create, GError **error)
{
    rejects->fd = open(rejects->path, O_RDWR | O_APPEND | O_NOCTTY | O_CLOEXEC | (create ? O_CREAT : 0), 0600);
    if (rejects->fd < 0 && errno == ENOENT && !create) {
        g_autofree char *folder = g_path_get_dirname(rejects->path);
        return access(folder, W_OK) == 0 || fail_output(error, folder);
    }

    struct stat file;
    if (rejects->fd < 0 || fstat(rejects->fd, &file) != 0)
        return fail_output(error, rejects->path);
    if (!S_ISREG(file.st_mode))
        return fail(error, PIPE_ERROR_USAGE, "%s cannot keep rejects: it is no regular file", rejects->path);
    if (is_stdin(&file))
        return fail(error, PIPE_ERROR_USAGE, "%s cannot keep rejects: it is the input", rejects->path);
    if (flock(rejects->fd, LOCK_EX | LOCK_NB) != 0)
        return errno == EWOULDBLOCK ? fail(error, PIPE_ERROR_BUSY, "%s is in use by another run", rejects->path)
                                    : fail_output(error, rejects->path);
    return (file.st_size == 0 || find_whole_size(rejects, error)) && (!create || io_sync_parent(rejects->path, error));
}

Rejects *rejects_open(const char *path, GError **error)
{
    g_autoptr(Rejects) rejects = g_new0(Rejects, 1);
    g_mutex_init(&rejects->lock);
    rejects->path = g_strdup(path);
    rejects->warned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return attach(rejects, false, error) ? g_steal_pointer(&rejects) : NULL;
}

static bool trim(Rejects *rejects, GError **error)
{
    if (rejects->fd < 0 || lseek(rejects->fd, 0, SEEK_END) == rejects->whole_size)
        return true;
    return ftruncate(rejects->fd, rejects->whole_size) == 0 || fail_output(error, rejects->path);
}

void rejects_free(Rejects *rejects)
{
    if (!rejects)
        return;
    if (rejects->writer)
        trim(rejects, NULL);
    g_clear_pointer(&rejects->writer, stream_writer_free);
    if (rejects->fd >= 0)
        close(rejects->fd);
    g_clear_pointer(&rejects->header, header_free);
    g_clear_error(&rejects->failure);
    g_hash_table_unref(rejects->warned);
    g_free(rejects->path);
    g_mutex_clear(&rejects->lock);
    g_free(rejects);
}

static bool end_stream(Rejects *rejects, GError **error)
{
    if (!rejects->writer)
        return true;
    if (!stream_write_end(rejects->writer, error))
        return false;
    if (fsync(rejects->fd) != 0)
        return fail_output(error, rejects->path);
    g_clear_pointer(&rejects->writer, stream_writer_free);
    rejects->whole_size = lseek(rejects->fd, 0, SEEK_END);
    return true;
}

/* The first failure stays, since the points of the unfinished stream are lost with it. */
static bool report(const Rejects *rejects, GError **error)
{
    if (rejects->failure)
        g_propagate_error(error, g_error_copy(rejects->failure));
    return !rejects->failure;
}

bool rejects_begin(Rejects *rejects, const Header *source, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&rejects->lock);
    if (!rejects->failure && end_stream(rejects, &rejects->failure))
        trim(rejects, &rejects->failure);

    g_clear_pointer(&rejects->header, header_free);
    Header *header = rejects->header = header_copy(source);
    g_free(header->identity);
    header->identity = g_strdup(IDENTITY);
    header->following = false;
    g_clear_pointer(&header->run, g_free);
    g_clear_pointer(&header->generation, g_free);
    return report(rejects, error);
}

static bool append(Rejects *rejects, const Points *points, Precision precision, GError **error)
{
    if (rejects->header->precision != precision && !end_stream(rejects, error))
        return false;
    if (rejects->fd < 0 && !(attach(rejects, true, error) && trim(rejects, error)))
        return false;
    if (!rejects->writer) {
        rejects->header->precision = precision;
        rejects->writer = stream_writer_new(rejects->fd, rejects->path);
        if (!stream_write_header(rejects->writer, rejects->header, error))
            return false;
    }
    return stream_write_points(rejects->writer, points, error);
}

static void warn(Rejects *rejects, const Points *points, const char *reason)
{
    if (g_hash_table_size(rejects->warned) > MOST_WARNINGS ||
        !g_hash_table_add(rejects->warned, device_series_label(points->device, points_column(points, 0)->name)))
        return;
    if (g_hash_table_size(rejects->warned) <= MOST_WARNINGS)
        notice(NOTICE_WARNING, "%s; kept in %s", reason, rejects->path);
    else
        notice(NOTICE_WARNING, "more series are refused; pipe-dump lists them from %s", rejects->path);
}

bool rejects_add(Rejects *rejects, const Points *points, Precision precision, const char *reason, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&rejects->lock);
    if (!rejects->failure && append(rejects, points, precision, &rejects->failure))
        warn(rejects, points, reason);
    return report(rejects, error);
}

bool rejects_are_pending(Rejects *rejects)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&rejects->lock);
    return rejects->writer || rejects->failure;
}

bool rejects_commit(Rejects *rejects, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&rejects->lock);
    if (!rejects->failure)
        end_stream(rejects, &rejects->failure);
    return report(rejects, error);
}
