#include "source/listen/spool_parts.h"

#include "base/io.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>
#include <xxhash.h>

typedef struct {
    int fd;
    uint64_t size;
    XXH3_state_t *sum;
} PartFile;

struct Parcel {
    Spool *spool;
    char *folder;
    uint64_t charged; /* against the spool's limit */
    PartFile parts[PART_KINDS];
    bool committed;
};

static bool charge(Parcel *parcel, uint64_t size, GError **error)
{
    Spool *spool = parcel->spool;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&spool->lock);
    if (parcel->charged + size > spool->limit)
        return fail(error, PIPE_ERROR_BUSY,
                    "one request is larger than the whole spool of %" PRIu64 " bytes: raise --spool-bytes",
                    spool->limit);
    if (spool->used + size > spool->limit)
        return fail(error, PIPE_ERROR_BUSY, "the spool is full at %" PRIu64 " bytes, until a checkpoint frees some",
                    spool->limit);
    spool->used += size;
    parcel->charged += size;
    return true;
}

static void refund(Parcel *parcel, uint64_t size)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&parcel->spool->lock);
    parcel->spool->used -= size;
    parcel->charged -= size;
}

static bool fail_disk(const Parcel *parcel, GError **error)
{
    return fail(error, PIPE_ERROR_IO, "%s: %s", parcel->spool->path, g_strerror(errno));
}

Parcel *parcel_new(Spool *spool, GError **error)
{
    g_autoptr(Parcel) parcel = g_new0(Parcel, 1);
    parcel->spool = spool;
    for (size_t part = 0; part < PART_KINDS; part++) {
        parcel->parts[part] = (PartFile){ .fd = -1, .sum = XXH3_createState() };
        XXH3_64bits_reset(parcel->parts[part].sum);
    }
    g_autofree char *folder = g_build_filename(spool->path, SPOOL_ARRIVING "XXXXXX", NULL);
    if (!charge(parcel, SPOOL_OVERHEAD_BYTES, error) || !(g_mkdtemp_full(folder, 0700) || fail_disk(parcel, error)))
        return NULL;
    parcel->folder = g_steal_pointer(&folder);
    return g_steal_pointer(&parcel);
}

void parcel_free(Parcel *parcel)
{
    for (size_t part = 0; part < PART_KINDS; part++) {
        if (parcel->parts[part].fd >= 0)
            close(parcel->parts[part].fd);
        XXH3_freeState(parcel->parts[part].sum);
    }
    if (parcel->folder && !parcel->committed)
        spool_remove_folder(parcel->folder);
    if (!parcel->committed)
        refund(parcel, parcel->charged);
    g_free(parcel->folder);
    g_free(parcel);
}

const char *parcel_folder(const Parcel *parcel)
{
    return parcel->folder;
}

uint64_t parcel_size(const Parcel *parcel, PartKind part)
{
    return parcel->parts[part].size;
}

static int create(const Parcel *parcel, const char *name)
{
    g_autofree char *path = g_build_filename(parcel->folder, name, NULL);
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

bool parcel_append(Parcel *parcel, PartKind part, Bytes bytes, GError **error)
{
    PartFile *file = &parcel->parts[part];
    if (!charge(parcel, bytes.size, error))
        return false;
    if (file->fd < 0 && (file->fd = create(parcel, spool_part_names[part])) < 0)
        return fail_disk(parcel, error);
    file->size += bytes.size;
    XXH3_64bits_update(file->sum, bytes.data, bytes.size);
    return io_write(file->fd, parcel->spool->path, bytes, error);
}

bool parcel_remove(Parcel *parcel, PartKind part, GError **error)
{
    PartFile *file = &parcel->parts[part];
    if (file->fd < 0)
        return true;
    close(file->fd);
    refund(parcel, file->size);
    *file = (PartFile){ .fd = -1, .sum = file->sum };
    XXH3_64bits_reset(file->sum);
    g_autofree char *path = g_build_filename(parcel->folder, spool_part_names[part], NULL);
    return unlink(path) == 0 || fail_disk(parcel, error);
}

static bool write_request(Parcel *parcel, Bytes request, GError **error)
{
    uint8_t head[SPOOL_HEAD_SIZE];
    for (size_t part = 0; part < PART_KINDS; part++) {
        if (parcel->parts[part].fd >= 0 && fsync(parcel->parts[part].fd) != 0)
            return fail_disk(parcel, error);
        store_be64(head + part * sizeof(uint64_t), XXH3_64bits_digest(parcel->parts[part].sum));
    }
    store_be64(head + PART_KINDS * sizeof(uint64_t), XXH3_64bits(request.data, request.size));

    int fd = create(parcel, SPOOL_REQUEST);
    if (fd < 0)
        return fail_disk(parcel, error);
    struct iovec pieces[] = { { head, sizeof head }, { (void *)request.data, request.size } };
    bool written = io_write_parts(fd, parcel->spool->path, pieces, G_N_ELEMENTS(pieces), error) &&
                   (fsync(fd) == 0 || fail_disk(parcel, error));
    close(fd);
    g_autofree char *path = g_build_filename(parcel->folder, SPOOL_REQUEST, NULL);
    return written && io_sync_parent(path, error);
}

bool parcel_commit(Parcel *parcel, Lane lane, Bytes request, GError **error)
{
    Spool *spool = parcel->spool;
    if (!charge(parcel, SPOOL_HEAD_SIZE + request.size, error) || !write_request(parcel, request, error))
        return false;

    G_GNUC_UNUSED g_autoptr(GMutexLocker) in_turn = g_mutex_locker_new(&spool->committing);
    g_mutex_lock(&spool->lock);
    uint64_t number = spool->newest + 1;
    g_mutex_unlock(&spool->lock);
    g_autofree char *folder = spool_folder_of(spool, lane, number);
    if (rename(parcel->folder, folder) != 0)
        return fail_disk(parcel, error);
    if (fsync(spool->fd) != 0) {
        fail_disk(parcel, error);
        rename(folder, parcel->folder);
        return false;
    }

    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&spool->lock);
    g_array_append_vals(spool->lanes[lane], &(Spooled){ number, parcel->charged, g_get_monotonic_time() }, 1);
    spool->newest = number;
    parcel->committed = true;
    g_cond_signal(&spool->grown);
    return true;
}
