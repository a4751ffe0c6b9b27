#include "source/listen/spool_parts.h"

#include "base/cursor.h"
#include "base/io.h"
#include "base/limits.h"
#include "source/files/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define FORMAT_VERSION 1
#define LABEL "tspipe-spool"

const char *const spool_part_names[PART_KINDS] = { SPOOL_TSFILE, SPOOL_TSFILE ".mods2", SPOOL_TSFILE ".mods" };
static const char *const lane_names[LANE_COUNT] = { "config", "schema", "data" };

char *spool_folder_of(const Spool *spool, Lane lane, uint64_t number)
{
    return g_strdup_printf("%s/%020" PRIu64 ".%s", spool->path, number, lane_names[lane]);
}

static char *file_in(const char *folder, size_t part)
{
    return g_build_filename(folder, part < PART_KINDS ? spool_part_names[part] : SPOOL_REQUEST, NULL);
}

void spool_remove_folder(const char *folder)
{
    for (size_t part = 0; part <= PART_KINDS; part++) {
        g_autofree char *path = file_in(folder, part);
        unlink(path);
    }
    rmdir(folder);
}

/* --- The label --- */

static bool write_label(const Spool *spool, Position trimmed, GError **error)
{
    g_autofree char *path = g_build_filename(spool->path, LABEL, NULL), *draft = g_strconcat(path, ".new", NULL);
    g_autofree char *text = g_strdup_printf(
        "version %d\nid %s\nprecision %s\ntrimmed %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", FORMAT_VERSION, spool->id,
        precision_name(spool->precision), trimmed.last[0], trimmed.last[1], trimmed.last[2]);
    int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd < 0)
        return fail_errno(error, draft);
    bool written = io_write(fd, draft, bytes_of_string(text), error) &&
                   ((fsync(fd) == 0 && rename(draft, path) == 0 && fsync(spool->fd) == 0) || fail_errno(error, path));
    close(fd);
    return written;
}

static bool read_label(Spool *spool, GError **error)
{
    g_autofree char *path = g_build_filename(spool->path, LABEL, NULL), *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return false;
    g_auto(GStrv) words = g_strsplit_set(g_strchomp(text), " \n", 0);
    guint64 version;
    if (g_strv_length(words) < 2 || !g_ascii_string_to_unsigned(words[1], 10, 1, G_MAXINT, &version, NULL))
        return fail(error, PIPE_ERROR_DATA, "%s is damaged", path);
    if (version != FORMAT_VERSION)
        return fail(error, PIPE_ERROR_DATA, "%s: the spool has format version %d, and this tspipe reads version %d",
                    spool->path, (int)version, FORMAT_VERSION);

    bool sound = g_strv_length(words) == 7 + LANE_COUNT && (spool->precision = precision_parse(words[5]));
    for (Lane lane = 0; sound && lane < LANE_COUNT; lane++) {
        sound = g_ascii_string_to_unsigned(words[7 + lane], 10, 0, INT64_MAX, &spool->trimmed.last[lane], NULL);
        spool->newest = MAX(spool->newest, spool->trimmed.last[lane]);
    }
    spool->id = sound ? g_strdup(words[3]) : NULL;
    return sound || fail(error, PIPE_ERROR_DATA, "%s is damaged", path);
}

static bool settle_label(Spool *spool, GHashTable *names, Precision precision, GError **error)
{
    if (g_hash_table_contains(names, LABEL))
        return read_label(spool, error) &&
               (!precision || precision == spool->precision ||
                fail(error, PIPE_ERROR_USAGE, "%s: the times in this spool are in %s, not %s", spool->path,
                     precision_name(spool->precision), precision_name(precision)));

    g_hash_table_remove(names, LABEL ".new");
    g_hash_table_remove(names, "lost+found");
    if (g_hash_table_size(names) > 0)
        return fail(error, PIPE_ERROR_USAGE, "%s holds other files: a spool needs a folder of its own", spool->path);
    spool->id = g_uuid_string_random();
    spool->precision = precision ? precision : PRECISION_MS;
    return write_label(spool, spool->trimmed, error);
}

/* --- Opening --- */

static uint64_t size_of_folder(const char *folder)
{
    uint64_t size = SPOOL_OVERHEAD_BYTES;
    for (size_t part = 0; part <= PART_KINDS; part++) {
        g_autofree char *path = file_in(folder, part);
        struct stat file;
        size += stat(path, &file) == 0 ? (uint64_t)file.st_size : 0;
    }
    return size;
}

static void take_stock_of(gpointer name, G_GNUC_UNUSED gpointer is_folder, gpointer context)
{
    Spool *spool = context;
    g_autofree char *path = g_build_filename(spool->path, name, NULL);
    if (g_str_has_prefix(name, SPOOL_ARRIVING))
        spool_remove_folder(path);

    uint64_t number = g_ascii_strtoull(name, NULL, 10);
    for (Lane lane = 0; lane < LANE_COUNT; lane++) {
        g_autofree char *own = spool_folder_of(spool, lane, number);
        if (!g_str_equal(strrchr(own, '/') + 1, name))
            continue;
        if (number <= spool->trimmed.last[lane]) {
            spool_remove_folder(path);
            return;
        }
        Spooled request = { number, size_of_folder(path), g_get_monotonic_time() };
        g_array_append_val(spool->lanes[lane], request);
        spool->used += request.size;
        spool->newest = MAX(spool->newest, number);
    }
}

static int compare_numbers(gconstpointer a, gconstpointer b)
{
    uint64_t left = ((const Spooled *)a)->number, right = ((const Spooled *)b)->number;
    return (left > right) - (left < right);
}

/* Each new folder's name is made durable in its parent. */
static bool make_folders(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autofree char *parent = g_path_get_dirname(path);
    return make_folders(parent, error) &&
           (mkdir(path, 0700) == 0 || errno == EEXIST ||
            fail(error, PIPE_ERROR_IO, "%s: %s", path, g_strerror(errno))) &&
           io_sync_parent(path, error);
}

static bool take_folder(Spool *spool, Precision precision, GError **error)
{
    struct stat folder;
    if (!make_folders(spool->path, error))
        return false;
    spool->fd = open(spool->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (spool->fd < 0 || fstat(spool->fd, &folder) != 0)
        return fail_errno(error, spool->path);
    if (folder.st_uid != geteuid())
        return fail(error, PIPE_ERROR_DENIED, "%s belongs to another user, and a spool holds passwords", spool->path);
    if (flock(spool->fd, LOCK_EX | LOCK_NB) != 0)
        return errno == EWOULDBLOCK
                   ? fail(error, PIPE_ERROR_BUSY, "%s: another listener is using this spool", spool->path)
                   : fail_errno(error, spool->path);

    g_autoptr(GHashTable) names = folder_names(spool->path, error);
    if (!names || !settle_label(spool, names, precision, error))
        return false;
    /* A run that was killed may have named a request and not yet synced that. */
    if (fchmod(spool->fd, 0700) != 0 || fsync(spool->fd) != 0)
        return fail_errno(error, spool->path);
    g_hash_table_foreach(names, take_stock_of, spool);
    for (Lane lane = 0; lane < LANE_COUNT; lane++)
        g_array_sort(spool->lanes[lane], compare_numbers);
    return true;
}

Spool *spool_open(const char *path, Precision precision, uint64_t limit, GError **error)
{
    g_autoptr(Spool) spool = g_new(Spool, 1);
    *spool = (Spool){ .path = g_canonicalize_filename(path, NULL), .fd = -1, .limit = limit };
    g_mutex_init(&spool->committing);
    g_mutex_init(&spool->lock);
    g_cond_init(&spool->grown);
    for (Lane lane = 0; lane < LANE_COUNT; lane++)
        spool->lanes[lane] = g_array_new(false, false, sizeof(Spooled));
    return take_folder(spool, precision, error) ? g_steal_pointer(&spool) : NULL;
}

void spool_close(Spool *spool)
{
    if (spool->fd >= 0)
        close(spool->fd);
    for (Lane lane = 0; lane < LANE_COUNT; lane++)
        g_array_unref(spool->lanes[lane]);
    g_mutex_clear(&spool->committing);
    g_mutex_clear(&spool->lock);
    g_cond_clear(&spool->grown);
    g_free(spool->path);
    g_free(spool->id);
    g_free(spool);
}

const char *spool_id(const Spool *spool)
{
    return spool->id;
}

Precision spool_precision(const Spool *spool)
{
    return spool->precision;
}

/* --- Reading and trimming --- */

static guint first_after(const GArray *lane, uint64_t number)
{
    guint low = 0, high = lane->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(lane, Spooled, middle).number <= number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool spool_next(Spool *spool, Lane lane, uint64_t after, Spooled *next)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&spool->lock);
    guint place = first_after(spool->lanes[lane], after);
    if (place < spool->lanes[lane]->len)
        *next = g_array_index(spool->lanes[lane], Spooled, place);
    return place < spool->lanes[lane]->len;
}

void spool_wait(Spool *spool, int64_t microseconds)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&spool->lock);
    if (spool->seen == spool->newest)
        g_cond_wait_until(&spool->grown, &spool->lock, g_get_monotonic_time() + microseconds);
    spool->seen = spool->newest;
}

/* A part that is absent counts as an empty one. */
static bool sum_part(const char *path, uint64_t *sum, GError **error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 && errno != ENOENT)
        return fail_errno(error, path);
    XXH3_state_t *state = XXH3_createState();
    XXH3_64bits_reset(state);
    g_autofree uint8_t *buffer = fd < 0 ? NULL : g_malloc(MIB);
    bool read = true;
    for (size_t got = MIB; fd >= 0 && got == MIB && (read = io_read(fd, path, buffer, MIB, &got, error));)
        XXH3_64bits_update(state, buffer, got);
    *sum = XXH3_64bits_digest(state);
    XXH3_freeState(state);
    if (fd >= 0)
        close(fd);
    return read;
}

GBytes *spool_read(Spool *spool, Lane lane, uint64_t number, char **folder, GError **error)
{
    *folder = spool_folder_of(spool, lane, number);
    g_autofree char *path = file_in(*folder, PART_KINDS);
    g_autoptr(GBytes) file = file_read_whole(path, error);
    if (!file)
        return NULL;
    Cursor in = cursor_over(bytes_of(file));
    Cursor sums = cursor_over(cursor_bytes(&in, SPOOL_HEAD_SIZE));
    Bytes request = cursor_bytes(&in, in.left);

    for (size_t part = 0; part <= PART_KINDS; part++) {
        g_autofree char *checked = file_in(*folder, part);
        uint64_t sum = part < PART_KINDS ? 0 : XXH3_64bits(request.data, request.size);
        if (part < PART_KINDS && !sum_part(checked, &sum, error))
            return NULL;
        if (sum != (uint64_t)cursor_i64(&sums) || sums.broken) {
            g_set_error(error, PIPE_ERROR, PIPE_ERROR_DATA,
                        "%s is damaged; to go on without that request, remove its folder", checked);
            return NULL;
        }
    }
    return bytes_share(file, request);
}

Position spool_trimmed(Spool *spool)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&spool->lock);
    return spool->trimmed;
}

static void remove_through(Spool *spool, Lane lane, uint64_t last)
{
    uint64_t freed = 0;
    for (Spooled next = { 0 }; spool_next(spool, lane, next.number, &next) && next.number <= last; freed += next.size) {
        g_autofree char *folder = spool_folder_of(spool, lane, next.number);
        spool_remove_folder(folder);
    }
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&spool->lock);
    g_array_remove_range(spool->lanes[lane], 0, first_after(spool->lanes[lane], last));
    spool->used -= freed;
    spool->trimmed.last[lane] = last;
    spool->newest = MAX(spool->newest, last);
}

/* The label comes first, so that no number is used twice and a half-removed request is known for one. */
bool spool_trim(Spool *spool, Position delivered, GError **error)
{
    Position before = spool_trimmed(spool);
    for (Lane lane = 0; lane < LANE_COUNT; lane++)
        delivered.last[lane] = MAX(delivered.last[lane], before.last[lane]);
    if (memcmp(&before, &delivered, sizeof before) == 0)
        return true;

    /* A full disk has no room even for the label, until something has gone. The checkpoint vouches for that. */
    bool labelled = write_label(spool, delivered, NULL);
    for (Lane lane = 0; lane < LANE_COUNT; lane++)
        remove_through(spool, lane, delivered.last[lane]);
    return labelled || write_label(spool, delivered, error);
}
