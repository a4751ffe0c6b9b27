#include "sink/folder.h"

#include "base/io.h"
#include "base/limits.h"
#include "sink/draft.h"
#include "tsfile/write.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define BUFFER_BYTES (256 * KIB)

/* A name is TIME-VERSION-0-0.tsfile. LOAD orders files by the first number and a server by the second, so neither may
 * ever fall, whatever the clock does. */
struct Folder {
    char *path;
    int fd;
    int64_t time, version; /* the highest so far */
};

typedef struct {
    const Folder *folder;
    Draft *draft;
    GByteArray *buffer;
    uint64_t size;
} Writing;

static bool make_folder(const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    if (access(path, F_OK) == 0)
        return true;
    if (!g_str_equal(parent, path) && !make_folder(parent, error))
        return false;
    if (mkdir(path, 0777) != 0 && errno != EEXIST)
        return fail_output(error, path);
    return io_sync_parent(path, error);
}

static bool find_highest(Folder *folder, GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(folder->path, 0, NULL);
    if (!entries)
        return fail_output(error, folder->path);
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_auto(GStrv) parts = g_strsplit(name, "-", 0);
        gint64 time, version;
        if (g_str_has_suffix(name, ".tsfile") && g_strv_length(parts) == 4 &&
            g_ascii_string_to_signed(parts[0], 10, 0, INT64_MAX, &time, NULL) &&
            g_ascii_string_to_signed(parts[1], 10, 0, INT64_MAX / 2, &version, NULL)) {
            folder->time = MAX(folder->time, time);
            folder->version = MAX(folder->version, version);
        }
    }
    return true;
}

Folder *folder_open(const char *path, GError **error)
{
    Folder *folder = g_new(Folder, 1);
    *folder = (Folder){ .path = g_strdup(path), .fd = -1 };
    if (make_folder(path, error) && find_highest(folder, error)) {
        folder->fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (folder->fd >= 0)
            return folder;
        fail_output(error, path);
    }
    folder_free(folder);
    return NULL;
}

void folder_free(Folder *folder)
{
    if (folder->fd >= 0)
        close(folder->fd);
    g_free(folder->path);
    g_free(folder);
}

static bool write_out(Writing *writing, Bytes more, GError **error)
{
    struct iovec parts[] = { { writing->buffer->data, writing->buffer->len }, { (void *)more.data, more.size } };
    bool written = io_write_parts(writing->draft->fd, writing->folder->path, parts, G_N_ELEMENTS(parts), error);
    g_byte_array_set_size(writing->buffer, 0);
    return written;
}

static bool take_bytes(Bytes bytes, void *context, GError **error)
{
    Writing *writing = context;
    writing->size += bytes.size;
    if (writing->buffer->len + bytes.size > BUFFER_BYTES)
        return write_out(writing, bytes, error);
    put_bytes(writing->buffer, bytes);
    return true;
}

static char *next_path(Folder *folder)
{
    folder->time = MAX(folder->time, g_get_real_time() / 1000);
    for (;;) {
        g_autofree char *path =
            g_strdup_printf("%s/%" PRId64 "-%" PRId64 "-0-0.tsfile", folder->path, folder->time, ++folder->version);
        if (access(path, F_OK) != 0)
            return g_steal_pointer(&path);
    }
}

bool folder_add(Folder *folder, const GPtrArray *points, unsigned version, uint64_t *size, GError **error)
{
    g_autoptr(Draft) draft = draft_new(folder->path, error);
    g_autoptr(GByteArray) buffer = g_byte_array_new();
    Writing writing = { folder, draft, buffer, 0 };
    if (!draft || !tsfile_write(points, version, take_bytes, &writing, error) ||
        !write_out(&writing, (Bytes){ 0 }, error))
        return false;
    *size = writing.size;

    /* Keeps another run from taking the same name. NFS cannot lock a folder; there the name alone must do. */
    flock(folder->fd, LOCK_EX);
    g_autofree char *path = next_path(folder);
    bool published = draft_publish(draft, path, error);
    flock(folder->fd, LOCK_UN);
    return published;
}
