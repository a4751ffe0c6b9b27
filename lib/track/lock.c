#include "track/lock.h"

#include "base/bytes.h"
#include "track/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

/* The file stays empty; only ranges of it are locked. A source also locks a byte that its run picks from the rest. */
enum {
    SOURCE_BYTE,
    SINK_BYTE,
    FIRST_RUN_BYTE
};

struct TrackLock {
    int fd;
    char *path;
};

static off_t run_byte(const char *run)
{
    return FIRST_RUN_BYTE + (off_t)(XXH3_64bits(run, strlen(run)) >> 2);
}

static TrackLock *open_lock(const char *checkpoint, GError **error)
{
    if (!track_store_check_file(checkpoint, error)) /* so that no lock is left beside another file */
        return NULL;
    g_autofree char *real = realpath(checkpoint, NULL); /* so that a link to the checkpoint shares its lock */
    g_autoptr(TrackLock) lock = g_new(TrackLock, 1);
    lock->path = g_strconcat(real ? real : checkpoint, ".lock", NULL);
    lock->fd = open(lock->path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock->fd < 0) {
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_IO, "%s: %s", lock->path, g_strerror(errno));
        return NULL;
    }
    return g_steal_pointer(&lock);
}

static bool fail_busy(const char *checkpoint, GError **error)
{
    return fail(error, PIPE_ERROR_BUSY, "%s: another run is using this checkpoint", checkpoint);
}

static bool take(const TrackLock *lock, off_t byte, const char *checkpoint, GError **error)
{
    struct flock range = { .l_type = F_WRLCK, .l_start = byte, .l_len = 1 };
    if (fcntl(lock->fd, F_OFD_SETLK, &range) == 0)
        return true;
    return errno == EAGAIN || errno == EACCES ? fail_busy(checkpoint, error) : fail_errno(error, lock->path);
}

/* Where another's lock starts within `length` bytes from `byte` (0: all the rest), or -1. */
static off_t find_held(const TrackLock *lock, off_t byte, off_t length)
{
    struct flock range = { .l_type = F_WRLCK, .l_start = byte, .l_len = length };
    return fcntl(lock->fd, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK ? range.l_start : -1;
}

TrackLock *track_lock_source(const char *checkpoint, const char *run, GError **error)
{
    g_autoptr(TrackLock) lock = open_lock(checkpoint, error);
    if (!lock || !take(lock, SOURCE_BYTE, checkpoint, error) ||
        !(find_held(lock, SINK_BYTE, 1) < 0 || fail_busy(checkpoint, error)) ||
        !take(lock, run_byte(run), checkpoint, error))
        return NULL;
    return g_steal_pointer(&lock);
}

TrackLock *track_lock_sink(const char *checkpoint, const char *run, GError **error)
{
    g_autoptr(TrackLock) lock = open_lock(checkpoint, error);
    if (!lock || !take(lock, SINK_BYTE, checkpoint, error))
        return NULL;
    off_t source = find_held(lock, FIRST_RUN_BYTE, 0);
    return source < 0 || source == run_byte(run) || fail_busy(checkpoint, error) ? g_steal_pointer(&lock) : NULL;
}

void track_lock_free(TrackLock *lock)
{
    if (!lock)
        return;
    if (lock->fd >= 0)
        close(lock->fd);
    g_free(lock->path);
    g_free(lock);
}
