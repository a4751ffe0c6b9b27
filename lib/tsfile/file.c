#include "tsfile/file.h"

#include "base/io.h"
#include "base/limits.h"
#include "tsfile/format.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NONBLOCK) /* a FIFO must not block the open */

struct FilePool {
    GQueue open; /* of TsFile, most recently used first */
    size_t limit;
};

FilePool *file_pool_new(void)
{
    struct rlimit limit = { 0 };
    getrlimit(RLIMIT_NOFILE, &limit);
    FilePool *pool = g_new0(FilePool, 1);
    pool->limit = CLAMP(limit.rlim_cur / 4, 1, 4096);
    return pool;
}

void file_pool_free(FilePool *pool)
{
    g_free(pool);
}

static void release(TsFile *file)
{
    if (file->fd < 0)
        return;
    g_queue_unlink(&file->pool->open, &file->use);
    close(file->fd);
    file->fd = -1;
}

static bool acquire(TsFile *file, GError **error)
{
    GQueue *queue = &file->pool->open;
    if (file->fd >= 0) {
        g_queue_unlink(queue, &file->use);
        g_queue_push_head_link(queue, &file->use);
        return true;
    }
    if (queue->length >= file->pool->limit)
        release(queue->tail->data);
    file->fd = open(file->path, OPEN_FLAGS);
    if (file->fd < 0)
        return fail_errno(error, file->path);
    g_queue_push_head_link(queue, &file->use);

    struct stat status;
    if (fstat(file->fd, &status) != 0)
        return fail_errno(error, file->path);
    if (!S_ISREG(status.st_mode))
        return fail(error, PIPE_ERROR_DATA, "%s: not a regular file, which a TsFile must be", file->path);
    if (file->size && (file->inode != status.st_ino || file->size != (uint64_t)status.st_size)) {
        release(file);
        return fail(error, PIPE_ERROR_NO_INPUT, "%s: the file was replaced while it was being read", file->path);
    }
    file->inode = status.st_ino;
    file->size = (uint64_t)status.st_size;
    return true;
}

GBytes *tsfile_read(TsFile *file, uint64_t offset, uint64_t size, GError **error)
{
    if (offset > file->size || size > file->size - offset || size > LIMIT_FRAME_BYTES) {
        (void)tsfile_refuse(file, error, "damaged: %" PRIu64 " bytes at byte %" PRIu64 " cannot be part of it", size,
                            offset);
        return NULL;
    }
    g_autofree uint8_t *buffer = g_malloc(size);
    if (!acquire(file, error) || !io_read_at(file->fd, file->path, buffer, size, offset, error)) {
        file->faulty = true;
        return NULL;
    }
    return g_bytes_new_take(g_steal_pointer(&buffer), size);
}

static bool check_head(TsFile *file, GError **error)
{
    if (file->size == 0)
        return tsfile_refuse(file, error, "the file is empty");
    uint8_t head[TSFILE_HEAD_SIZE] = { 0 };
    if (!io_read_at(file->fd, file->path, head, MIN(file->size, sizeof head), 0, error))
        return false;
    if (memcmp(head, TSFILE_MAGIC, MIN(file->size, TSFILE_MAGIC_SIZE)) != 0)
        return tsfile_refuse(file, error, "not a TsFile");
    if (file->size < TSFILE_HEAD_SIZE + TSFILE_TAIL_SIZE)
        return tsfile_refuse(file, error, "the TsFile is cut short or unsealed: it has only its head");

    file->version = head[TSFILE_MAGIC_SIZE];
    /* Versions 1 and 2 spell their number in ASCII digits. */
    if (file->version == '0' || file->version == 'v')
        return tsfile_refuse(file, error, "TsFile version 2 or older is not supported, only 3 and 4");
    if (file->version != 3 && file->version != 4)
        return tsfile_refuse(file, error, "TsFile version %d is not supported, only 3 and 4", file->version);
    return true;
}

static bool check_tail(TsFile *file, GError **error)
{
    uint8_t tail[TSFILE_TAIL_SIZE];
    uint64_t tail_offset = file->size - sizeof tail;
    if (!io_read_at(file->fd, file->path, tail, sizeof tail, tail_offset, error))
        return false;
    if (memcmp(tail + 4, TSFILE_MAGIC, TSFILE_MAGIC_SIZE) != 0)
        return tsfile_refuse(file, error, "the TsFile is %s: it does not end in an index",
                             tail[sizeof tail - 1] == 0 && load_be64(tail + 1) == 0
                                 ? "padded with zeros, cut short or unsealed"
                                 : "cut short or unsealed");

    uint32_t footer_size = load_be32(tail);
    if (footer_size >= tail_offset - TSFILE_HEAD_SIZE)
        return tsfile_refuse(file, error, "damaged: the footer is longer than the file");
    file->footer_offset = tail_offset - footer_size;
    return true;
}

TsFile *tsfile_open(FilePool *pool, const char *path, GError **error)
{
    g_autoptr(TsFile) file = g_new(TsFile, 1);
    *file = (TsFile){ .path = g_strdup(path), .pool = pool, .use.data = file, .fd = -1 };
    if (!acquire(file, error) || !check_head(file, error) || !check_tail(file, error))
        return NULL;
    return g_steal_pointer(&file);
}

void tsfile_free(TsFile *file)
{
    if (!file)
        return;
    release(file);
    g_free(file->path);
    g_free(file);
}

bool tsfile_is_sealed(const char *path)
{
    int fd = open(path, OPEN_FLAGS);
    if (fd < 0)
        return false;
    char magic[TSFILE_MAGIC_SIZE];
    off_t size = lseek(fd, 0, SEEK_END);
    bool sealed = size > TSFILE_HEAD_SIZE &&
                  io_read_at(fd, path, magic, sizeof magic, (uint64_t)size - sizeof magic, NULL) &&
                  memcmp(magic, TSFILE_MAGIC, sizeof magic) == 0;
    close(fd);
    return sealed;
}
