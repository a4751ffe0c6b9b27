#include "source/files/stored_file.h"

#include "source/files/folder.h"
#include "tsfile/resource.h"

#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

static const struct {
    const char *suffix;
    bool (*parse)(Mods *mods, Bytes contents, GError **error);
} mods_forms[] = {
    { ".mods", mods_parse_text },
    { ".mods2", mods_parse },
    { ".mods2.settle", mods_parse }, /* for a moment, while large mods are merged, the only copy */
};

uint64_t hash_more(uint64_t hash, const void *data, size_t size)
{
    return XXH3_64bits_withSeed(data, size, hash);
}

bool database_is_tree(const char *database)
{
    return g_str_has_prefix(database, "root.");
}

bool database_is_selected(const Selection *selection, const char *database)
{
    if (database_is_tree(database))
        return selection_reaches_below(selection, database);
    return selection_reaches_database(selection, database);
}

bool stored_file_name_matters(const char *name)
{
    const char *suffix = g_strrstr(name, TSFILE_SUFFIX);
    if (!suffix)
        return false;
    suffix += strlen(TSFILE_SUFFIX);
    for (size_t form = 0; form < G_N_ELEMENTS(mods_forms); form++)
        if (strcmp(suffix, mods_forms[form].suffix) == 0)
            return true;
    return !*suffix || strcmp(suffix, RESOURCE_SUFFIX) == 0;
}

static bool parse_name(const char *name, Rank *rank)
{
    int64_t *fields[] = { &rank->time, &rank->version, &rank->inner, &rank->cross };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        char *end;
        *fields[i] = g_ascii_strtoll(name, &end, 10);
        if (end == name || *end != (i + 1 < G_N_ELEMENTS(fields) ? '-' : '.'))
            return false;
        name = end + 1;
    }
    return strcmp(name - 1, TSFILE_SUFFIX) == 0;
}

/* A server keeps a file at SIDE/DATABASE/REGION/PARTITION/NAME. */
static void parse_path(StoredFile *file)
{
    g_auto(GStrv) parts = g_strsplit(file->path, "/", -1);
    size_t count = g_strv_length(parts), side = count;
    Rank named = file->rank;
    named.named = parse_name(parts[count - 1], &named);
    if (named.named)
        file->rank = named;

    for (size_t i = count - 1; side == count && i-- > 0;)
        if (strcmp(parts[i], "sequence") == 0 || strcmp(parts[i], "unsequence") == 0)
            side = i;
    if (count >= 5 && g_str_has_suffix(parts[count - 5], "sequence") && name_is_number(parts[count - 3]) &&
        name_is_number(parts[count - 2])) {
        side = count - 5;
        file->database = g_strdup(parts[count - 4]);
    }
    file->rank.unsequence = file->rank.named && side < count && strcmp(parts[side], "unsequence") == 0;
}

static uint64_t hash_status(uint64_t hash, const struct stat *status)
{
    int64_t facts[] = { status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec };
    return hash_more(hash, facts, sizeof facts);
}

static bool is_listed(GHashTable *siblings, const char *path)
{
    return siblings ? g_hash_table_contains(siblings, strrchr(path, '/') + 1) : access(path, F_OK) == 0;
}

StoredFile *stored_file_new(const char *path, GHashTable *siblings, unsigned origin, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        error_set_errno(error, path);
        return NULL;
    }
    g_autoptr(StoredFile) file = g_rc_box_new(StoredFile);
    uint64_t identity = hash_status(hash_more(0, path, strlen(path)), &status);
    *file = (StoredFile){ .path = g_strdup(path),
                          .rank.origin = origin,
                          .size = (uint64_t)status.st_size,
                          .identity = identity,
                          .state = identity,
                          .verify = true,
                          .bounds = TIME_RANGE_ALL };
    parse_path(file);

    g_autofree char *resource = g_strconcat(path, RESOURCE_SUFFIX, NULL);
    file->sealed = is_listed(siblings, resource);
    for (size_t form = 0; form < G_N_ELEMENTS(mods_forms); form++) {
        g_autofree char *mods = g_strconcat(path, mods_forms[form].suffix, NULL);
        if (!is_listed(siblings, mods))
            continue;
        if (stat(mods, &status) != 0) {
            error_set_errno(error, mods);
            return NULL;
        }
        file->mods |= 1U << form;
        file->state = hash_status(file->state, &status);
    }
    return g_steal_pointer(&file);
}

StoredFile *stored_file_of_memtable(const StoredFile *unsealed, Memtable *memtable, int64_t id, uint64_t log_state)
{
    StoredFile *file = g_rc_box_dup(sizeof *file, (StoredFile *)unsealed);
    file->path = g_strdup(file->path);
    file->database = g_strdup(file->database);
    file->memtable = memtable_ref(memtable);
    file->rank.memtable_id = id;
    file->state = hash_more(file->state ^ log_state, &id, sizeof id);
    return file;
}

StoredFile *stored_file_ref(StoredFile *file)
{
    return g_rc_box_acquire(file);
}

static void clear_file(gpointer data)
{
    StoredFile *file = data;
    g_free(file->path);
    g_free(file->database);
    memtable_unref(file->memtable);
}

void stored_file_unref(StoredFile *file)
{
    if (file)
        g_rc_box_release_full(file, clear_file);
}

GPtrArray *stored_file_list_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)stored_file_unref);
}

static int compare_files(const StoredFile *a, const StoredFile *b, bool heed_side)
{
    const Rank *x = &a->rank, *y = &b->rank;
    const int64_t keys[][2] = {
        { x->origin, y->origin },
        { !x->named, !y->named },
        { heed_side && x->unsequence, heed_side && y->unsequence },
        { x->version, y->version },
        { x->time, y->time },
        { x->inner, y->inner },
        { x->cross, y->cross },
        { x->memtable_id, y->memtable_id },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return strverscmp(a->path, b->path);
}

int stored_file_compare(const StoredFile *a, const StoredFile *b)
{
    return compare_files(a, b, true);
}

bool stored_file_is_newer(const StoredFile *a, const StoredFile *b)
{
    return compare_files(a, b, false) > 0;
}

const char *stored_file_table_database(const StoredFile *file)
{
    return file->database && !database_is_tree(file->database) ? file->database : NULL;
}

bool stored_file_read_mods(const StoredFile *file, Mods **mods, GError **error)
{
    g_autoptr(Mods) found = file->mods ? mods_new() : NULL;
    for (size_t form = 0; file->mods >> form; form++) {
        if (!(file->mods >> form & 1))
            continue;
        g_autofree char *path = g_strconcat(file->path, mods_forms[form].suffix, NULL);
        g_autoptr(GBytes) contents = file_read_whole(path, error);
        if (!contents)
            return false;
        if (!mods_forms[form].parse(found, bytes_of(contents), error))
            return fail_within(error, "%s", path);
    }
    *mods = g_steal_pointer(&found);
    return true;
}

bool stored_file_is_from_pipe(const StoredFile *file, bool *from_pipe, GError **error)
{
    *from_pipe = false;
    if (!file->sealed)
        return true;
    g_autofree char *path = g_strconcat(file->path, RESOURCE_SUFFIX, NULL);
    g_autoptr(GBytes) contents = file_read_whole(path, error);
    return contents && (resource_parse(bytes_of(contents), from_pipe, error) || fail_within(error, "%s", path));
}
