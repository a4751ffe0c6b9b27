#include "source/files/unflushed.h"

#include "source/files/folder.h"
#include "tsfile/format.h"
#include "tsfile/wal.h"

#include <sys/stat.h>

typedef struct {
    Unflushed *result;
    const Selection *selection;
    GHashTable *unsealed;  /* the last parts of a path to its StoredFile */
    GHashTable *regions;   /* their "DATABASE-REGION", as a WAL folder is named, to whether one was found */
    GHashTable *explained; /* the StoredFiles that a checkpoint names, or a fault covers */
    bool shared_log;       /* a WAL folder serves several regions, as under some consensus protocols */
} Recovery;

void unflushed_clear(Unflushed *unflushed)
{
    g_clear_pointer(&unflushed->files, g_ptr_array_unref);
    g_clear_pointer(&unflushed->faults, g_ptr_array_unref);
}

/* Some parts of a TsFile's path, counted back from its name, which is 0. The server may have run on Windows. */
static char *join_parts(const char *path, size_t from, size_t to, const char *separator)
{
    g_auto(GStrv) parts = g_strsplit_set(path, "/\\", -1);
    size_t count = g_strv_length(parts);
    if (count <= from)
        return g_strdup("");
    g_autofree char **wanted = g_new0(char *, from - to + 2);
    memcpy(wanted, parts + count - 1 - from, (from - to + 1) * sizeof *parts);
    return g_strjoinv(separator, wanted);
}

/* A checkpoint has the path that the server used, and the directory may have moved since. */
static char *last_parts(const char *path)
{
    return join_parts(path, 4, 0, "/");
}

static char *region_of(const StoredFile *file)
{
    return join_parts(file->path, 3, 2, "-");
}

/* The sum of the folder's names and sizes, which depends on no order. */
static uint64_t hash_folder(const char *folder, unsigned depth)
{
    g_autoptr(GHashTable) names = folder_names_if_any(folder, NULL);
    g_autoptr(GList) all = names ? g_hash_table_get_keys(names) : NULL;
    uint64_t sum = 0;
    for (const GList *name = all; name; name = name->next) {
        g_autofree char *path = g_build_filename(folder, name->data, NULL);
        struct stat status = { 0 };
        if (depth > 0)
            sum += hash_folder(path, depth - 1);
        else if (stat(path, &status) == 0)
            sum += hash_more((uint64_t)status.st_size ^ (uint64_t)status.st_mtim.tv_nsec << 32, path, strlen(path));
    }
    return sum;
}

static StoredFile *file_of(const Recovery *recovery, const WalMemtable *record)
{
    g_autofree char *key = last_parts(record->tsfile);
    return g_hash_table_lookup(recovery->unsealed, key);
}

static bool recover_folder(Recovery *recovery, const char *folder, GError **error)
{
    g_autoptr(GHashTable) memtables = wal_list_memtables(folder, error);
    if (!memtables)
        return false;
    g_autoptr(GList) records = g_hash_table_get_values(memtables);
    /* One that counts as flushed is replayed too if its file is unsealed: the flush was interrupted. */
    for (const GList *each = records; each; each = each->next) {
        WalMemtable *record = each->data;
        StoredFile *file = file_of(recovery, record);
        if (file) {
            record->memtable = memtable_new(stored_file_table_database(file), recovery->selection);
            g_hash_table_add(recovery->explained, file);
        }
    }
    if (!wal_replay(folder, memtables, error))
        return false;

    for (const GList *each = records; each; each = each->next) {
        const WalMemtable *record = each->data;
        if (record->memtable)
            g_ptr_array_add(recovery->result->files,
                            stored_file_of_memtable(file_of(recovery, record), record->memtable, record->id,
                                                    recovery->result->state));
    }
    return true;
}

static bool recover_folders(Recovery *recovery, const char *wal, GError **error)
{
    g_autoptr(GHashTable) names = folder_names_if_any(wal, error);
    if (!names)
        return false;
    g_autoptr(GList) all = g_hash_table_get_keys(names);
    for (const GList *name = all; name; name = name->next) {
        bool shared = name_is_number(name->data);
        if (!shared && !g_hash_table_contains(recovery->regions, name->data))
            continue;
        recovery->shared_log |= shared;
        g_hash_table_insert(recovery->regions, g_strdup(name->data), GINT_TO_POINTER(true));

        g_autofree char *folder = g_build_filename(wal, name->data, NULL);
        GError *cause = NULL;
        if (recover_folder(recovery, folder, &cause))
            continue;
        if (cause->code >= PIPE_ERROR_SIGNAL) {
            g_propagate_error(error, cause);
            return false;
        }
        cause->code = cause->code == PIPE_ERROR_NO_INPUT ? PIPE_ERROR_DATA : cause->code;
        g_ptr_array_add(recovery->result->faults, cause);
    }
    return true;
}

/* A server that is killed just after it makes a TsFile has logged nothing of it, and has lost those rows itself. */
static void check_explained(const Recovery *recovery, StoredFile *file)
{
    g_autofree char *region = region_of(file);
    bool logged = recovery->shared_log || g_hash_table_lookup(recovery->regions, region);
    if (!g_hash_table_contains(recovery->explained, file) && (!logged || file->size > TSFILE_HEAD_SIZE))
        fault_add(
            recovery->result->faults,
            "%s: the TsFile is unsealed, and the directory has no WAL with its rows (--sealed-only leaves it out)",
            file->path);
}

bool unflushed_update(Unflushed *unflushed, const DataNode *node, const GPtrArray *unsealed, const Selection *selection,
                      GError **error)
{
    g_autofree char *wal = g_build_filename(node->path, "wal", NULL);
    uint64_t state = unsealed->len ? hash_folder(wal, 1) : 0;
    for (size_t i = 0; i < unsealed->len; i++)
        state += ((const StoredFile *)unsealed->pdata[i])->state;
    if (unflushed->files && unflushed->state == state)
        return true;
    unflushed_clear(unflushed);
    *unflushed = (Unflushed){ state, stored_file_list_new(), fault_list_new() };

    g_autoptr(GHashTable) by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) regions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) explained = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < unsealed->len; i++) {
        StoredFile *file = unsealed->pdata[i];
        g_hash_table_insert(by_path, last_parts(file->path), file);
        g_hash_table_insert(regions, region_of(file), GINT_TO_POINTER(false));
    }
    Recovery recovery = { unflushed, selection, by_path, regions, explained, false };
    if (unsealed->len > 0 && !recover_folders(&recovery, wal, error)) {
        unflushed_clear(unflushed);
        return false;
    }
    for (size_t i = 0; i < unsealed->len; i++)
        check_explained(&recovery, unsealed->pdata[i]);
    return true;
}
