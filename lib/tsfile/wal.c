#include "tsfile/wal.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

typedef struct {
    char *path;
    int64_t number;
    int64_t index_before; /* the last search index before a log file */
} WalFile;

static void clear_file(gpointer file)
{
    g_free(((WalFile *)file)->path);
}

static int compare_numbers(gconstpointer a, gconstpointer b)
{
    int64_t left = ((const WalFile *)a)->number, right = ((const WalFile *)b)->number;
    return (left > right) - (left < right);
}

/* The files named _NUMBER[-INDEX-FLAG]SUFFIX, in order. */
static GArray *list_files(const char *folder, const char *suffix, GError **error)
{
    DIR *dir = opendir(folder);
    if (!dir) {
        error_set_errno(error, folder);
        return NULL;
    }
    GArray *files = g_array_new(false, false, sizeof(WalFile));
    g_array_set_clear_func(files, clear_file);
    for (const struct dirent *entry; (entry = readdir(dir));) {
        const char *name = entry->d_name;
        if (name[0] != '_' || !g_ascii_isdigit(name[1]) || !g_str_has_suffix(name, suffix))
            continue;
        char *rest;
        WalFile file = { g_build_filename(folder, name, NULL), g_ascii_strtoll(name + 1, &rest, 10), 0 };
        if (*rest == '-')
            file.index_before = g_ascii_strtoll(rest + 1, NULL, 10);
        g_array_append_val(files, file);
    }
    closedir(dir);
    g_array_sort(files, compare_numbers);
    return files;
}

/* A checkpoint file unless `replay` is given. */
static bool read_file(const char *path, GHashTable *memtables, WalReplay *replay, GError **error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return fail_errno(error, path);
    bool done =
        replay ? wal_replay_file(fd, path, memtables, replay, error) : wal_read_checkpoints(fd, path, memtables, error);
    close(fd);
    return done;
}

GHashTable *wal_list_memtables(const char *folder, GError **error)
{
    g_autoptr(GArray) files = list_files(folder, ".checkpoint", error);
    if (!files)
        return NULL;
    if (files->len == 0) {
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_NO_INPUT, "%s: the WAL's checkpoint file is missing", folder);
        return NULL;
    }
    g_autoptr(GHashTable) memtables = wal_memtables_new();
    for (size_t i = files->len; i-- > 0 && g_hash_table_size(memtables) == 0;)
        if (!read_file(g_array_index(files, WalFile, i).path, memtables, NULL, error))
            return NULL;
    return g_steal_pointer(&memtables);
}

/* What reading the log showed to be absent. */
typedef struct {
    int64_t last_gap;    /* the highest number that is missing though requests were logged in it; -1 for none */
    int64_t last_number; /* -1 if there is no file */
    bool last_closed;
    int64_t highest_id;
} Findings;

static bool replay_from(const GArray *files, int64_t first_number, GHashTable *memtables, Findings *findings,
                        GError **error)
{
    int64_t previous = MAX(first_number, 0) - 1, search_index = 0;
    for (size_t i = 0; i < files->len; i++) {
        const WalFile *file = &g_array_index(files, WalFile, i);
        if (file->number < first_number)
            continue;
        if (file->number - 1 > previous && file->index_before > search_index)
            findings->last_gap = file->number - 1;
        WalReplay replay = { file->number, i + 1 == files->len, .search_index = file->index_before, .memtable_id = -1 };
        if (!read_file(file->path, memtables, &replay, error))
            return false;
        previous = findings->last_number = file->number;
        search_index = replay.search_index;
        findings->last_closed = replay.closed;
        findings->highest_id = MAX(findings->highest_id, replay.memtable_id);
    }
    return true;
}

/* The server removes a file once all memtables in it are flushed, in any order, and opens the next as it closes one. */
static bool check_whole(const char *folder, const WalMemtable *record, const Findings *findings, GError **error)
{
    bool gap_matters = findings->last_gap >= MAX(record->first_number, record->snapshot_number) &&
                       (record->flushed || !record->outlived_flush);
    int64_t missing = -1;
    if (findings->last_number < record->first_number)
        missing = record->first_number;
    else if (gap_matters)
        missing = findings->last_gap;
    else if (findings->last_closed && !record->flushed && findings->last_number < INT64_MAX)
        missing = findings->last_number + 1;
    return missing < 0 ||
           fail(error, PIPE_ERROR_DATA, "%s: WAL file number %" PRId64 " is missing, and may have held unflushed rows",
                folder, missing);
}

bool wal_replay(const char *folder, GHashTable *memtables, GError **error)
{
    g_autoptr(GArray) files = list_files(folder, ".wal", error);
    if (!files)
        return false;
    g_autoptr(GList) records = g_hash_table_get_values(memtables);
    /* The last file is read in any case, to see whether the checkpoints are behind it. */
    int64_t first_number = files->len ? g_array_index(files, WalFile, files->len - 1).number : 0, highest_id = -1;
    for (const GList *each = records; each; each = each->next) {
        const WalMemtable *record = each->data;
        highest_id = MAX(highest_id, record->id);
        if (record->memtable)
            first_number = MIN(first_number, record->first_number);
    }

    Findings findings = { -1, -1, false, -1 };
    if (!replay_from(files, first_number, memtables, &findings, error))
        return false;
    if (findings.highest_id > highest_id)
        return fail(error, PIPE_ERROR_DATA, "%s: the WAL has rows of a memtable that its checkpoint file lacks",
                    folder);
    for (const GList *each = records; each; each = each->next) {
        const WalMemtable *record = each->data;
        if (record->memtable &&
            !(check_whole(folder, record, &findings, error) && memtable_finish(record->memtable, error)))
            return false;
    }
    return true;
}
