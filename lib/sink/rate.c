#include "sink/rate.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define CREDIT_MICROSECONDS G_USEC_PER_SEC
#define LONGEST_COST 1e15 /* thirty years, which keeps an absurd limit from overflowing */
#define SHARED_BOOKINGS_PER_SECOND 40
#define SHARED_MAGIC "tsprate1"

int64_t rate_book(Rate *rate, size_t bytes, int64_t now)
{
    double limit = rate->bytes_per_second;
    if (limit <= 0)
        return 0;
    int64_t cost = (int64_t)fmin(ceil((double)bytes * G_USEC_PER_SEC / limit), LONGEST_COST);
    int64_t before = rate->paid_until, after;
    do
        after = (before ? MAX(before, now - CREDIT_MICROSECONDS) : now) + cost;
    while (!atomic_compare_exchange_weak(&rate->paid_until, &before, after));
    return MAX(after - now, 0);
}

typedef struct {
    char magic[sizeof SHARED_MAGIC - 1];
    Rate rate;
} RateFile;

struct SharedRate {
    int fd; /* holds a shared flock() */
    RateFile *file;
};

static bool map_file(SharedRate *shared, const char *path, bool alone, GError **error)
{
    static const RateFile fresh = { .magic = SHARED_MAGIC };
    struct stat status;
    if (fstat(shared->fd, &status) != 0 ||
        (status.st_size == 0 && pwrite(shared->fd, &fresh, sizeof fresh, 0) != sizeof fresh))
        return fail_errno(error, path);
    RateFile found;
    if (pread(shared->fd, &found, sizeof found, 0) != sizeof found ||
        memcmp(found.magic, fresh.magic, sizeof found.magic) != 0)
        return fail(error, PIPE_ERROR_USAGE, "%s is not a file of a shared rate limit", path);

    void *file = mmap(NULL, sizeof(RateFile), PROT_READ | PROT_WRITE, MAP_SHARED, shared->fd, 0);
    if (file == MAP_FAILED)
        return fail_errno(error, path);
    shared->file = file;
    if (alone && shared->file->rate.paid_until) /* it may be by the clock of an earlier boot */
        shared->file->rate.paid_until = 0;
    return true;
}

SharedRate *shared_rate_open(const char *path, GError **error)
{
    g_autoptr(SharedRate) shared = g_new(SharedRate, 1);
    *shared = (SharedRate){ .fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600) };
    bool alone = shared->fd >= 0 && flock(shared->fd, LOCK_EX | LOCK_NB) == 0;
    bool opened = (shared->fd >= 0 && (alone || flock(shared->fd, LOCK_SH) == 0)) || fail_errno(error, path);
    if (!opened || !map_file(shared, path, alone, error))
        return NULL;
    flock(shared->fd, LOCK_SH);
    return g_steal_pointer(&shared);
}

void shared_rate_free(SharedRate *shared)
{
    if (shared->file)
        munmap(shared->file, sizeof(RateFile));
    if (shared->fd >= 0)
        close(shared->fd);
    g_free(shared);
}

static double shared_rate_limit(const SharedRate *shared)
{
    return shared->file->rate.bytes_per_second;
}

double rate_tightest(double own, const SharedRate *shared)
{
    double common = shared ? shared_rate_limit(shared) : 0;
    return fmin(own > 0 ? own : INFINITY, common > 0 ? common : INFINITY);
}

bool shared_rate_set(const char *path, double bytes_per_second, GError **error)
{
    g_autoptr(SharedRate) shared = shared_rate_open(path, error);
    if (shared && shared_rate_limit(shared) != bytes_per_second)
        shared->file->rate.bytes_per_second = bytes_per_second;
    return shared;
}

int64_t shared_rate_book(SharedRate *shared, size_t *bytes, int64_t now)
{
    double limit = shared_rate_limit(shared);
    size_t part = limit > 0 ? (size_t)fmin(ceil(limit / SHARED_BOOKINGS_PER_SECOND), (double)*bytes) : *bytes;
    *bytes -= part;
    return rate_book(&shared->file->rate, part, now);
}
