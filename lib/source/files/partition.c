#include "source/files/partition.h"

#include "base/stop.h"
#include "source/files/compaction.h"
#include "source/files/folder.h"

/* A running server's folders are listed until two listings agree, and until what looks like a fault has outlasted any
 * step of a compaction. */
#define RELIST_PAUSE_US 1000
#define MOST_LISTINGS 10000
#define FAULT_PATIENCE 1000

Partition *partition_ref(Partition *partition)
{
    return g_rc_box_acquire(partition);
}

static void clear_partition(gpointer partition)
{
    g_free(((Partition *)partition)->place);
}

void partition_unref(Partition *partition)
{
    if (partition)
        g_rc_box_release_full(partition, clear_partition);
}

static char *side_folder(const NodeScope *scope, Side side, const char *place)
{
    return g_build_filename(scope->node->path, "data", side_names[side], place, NULL);
}

static TimeRange bounds_of(Partitioning partitioning, const char *number)
{
    if (partitioning.interval == 0)
        return TIME_RANGE_ALL;
    __int128 first = (__int128)g_ascii_strtoll(number, NULL, 10) * partitioning.interval + partitioning.origin;
    __int128 last = first + partitioning.interval - 1;
    return (TimeRange){ (int64_t)CLAMP(first, INT64_MIN, INT64_MAX), (int64_t)CLAMP(last, INT64_MIN, INT64_MAX) };
}

typedef enum {
    LEVEL_DATABASE,
    LEVEL_REGION,
    LEVEL_PARTITION
} Level;

typedef struct {
    const NodeScope *scope;
    const Selection *selection;
    GHashTable *regions;
    GHashTable *seen; /* the places of `found` */
    GPtrArray *found;
} Search;

static bool is_within(const char *path, const char *folder)
{
    return g_str_has_prefix(path, folder) && (path[strlen(folder)] == '/' || !path[strlen(folder)]);
}

static bool search_folder(Search *search, Side side, const char *place, Level level, GError **error)
{
    const NodeScope *scope = search->scope;
    g_autofree char *folder = side_folder(scope, side, place);
    if (scope->within && !is_within(folder, scope->within) && !is_within(scope->within, folder))
        return true;
    g_autoptr(GHashTable) names = folder_names_if_any(folder, error);
    if (!names)
        return false;

    g_autoptr(GList) all = g_hash_table_get_keys(names);
    for (const GList *each = all; each; each = each->next) {
        const char *name = each->data;
        g_autofree char *below = place ? g_build_filename(place, name, NULL) : g_strdup(name);
        if (level == LEVEL_DATABASE ? !database_is_selected(search->selection, name) : !name_is_number(name))
            continue;
        if (level == LEVEL_REGION && search->regions && !g_hash_table_contains(search->regions, below))
            continue;
        if (level != LEVEL_PARTITION) {
            if (!search_folder(search, side, below, level + 1, error))
                return false;
        } else if (!g_hash_table_contains(search->seen, below)) {
            Partition partition = { scope, g_steal_pointer(&below), bounds_of(scope->node->partitioning, name) };
            g_hash_table_add(search->seen, partition.place);
            g_ptr_array_add(search->found, g_rc_box_dup(sizeof partition, &partition));
        }
    }
    return true;
}

GPtrArray *partitions_list(const NodeScope *scope, const Selection *selection, GHashTable *regions, GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)partition_unref);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    Search search = { scope, selection, regions, seen, found };
    /* Files move from unsequence to sequence, so in this order none is missed on its way. */
    if (!search_folder(&search, SIDE_UNSEQUENCE, NULL, LEVEL_DATABASE, error) ||
        !search_folder(&search, SIDE_SEQUENCE, NULL, LEVEL_DATABASE, error))
        return NULL;
    return g_steal_pointer(&found);
}

static gboolean is_irrelevant(gpointer name, gpointer value G_GNUC_UNUSED, gpointer context G_GNUC_UNUSED)
{
    return !stored_file_name_matters(name) && !g_str_has_suffix(name, COMPACTION_LOG_SUFFIX);
}

static bool list_sides(const Partition *partition, Sides *sides, GError **error)
{
    for (Side side = SIDE_COUNT; side-- > 0;) {
        sides->folders[side] = side_folder(partition->scope, side, partition->place);
        sides->names[side] = folder_names_if_any(sides->folders[side], error);
        if (!sides->names[side])
            return false;
        g_hash_table_foreach_remove(sides->names[side], is_irrelevant, NULL);
    }
    return true;
}

static bool check_unchanged(const Partition *partition, const Sides *before, GError **error)
{
    g_auto(Sides) after = { 0 };
    if (!list_sides(partition, &after, error))
        return false;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        GHashTableIter each;
        g_hash_table_iter_init(&each, before->names[side]);
        bool same = g_hash_table_size(before->names[side]) == g_hash_table_size(after.names[side]);
        for (gpointer name; same && g_hash_table_iter_next(&each, &name, NULL);)
            same = g_hash_table_contains(after.names[side], name);
        if (!same)
            return fail(error, PIPE_ERROR_NO_INPUT, "%s: the files keep changing", before->folders[side]);
    }
    return true;
}

static bool take_name(const Partition *partition, const Sides *sides, Side side, const char *name, GPtrArray *files,
                      GPtrArray *faults, GError **error)
{
    const NodeScope *scope = partition->scope;
    g_autofree char *path = g_build_filename(sides->folders[side], name, NULL);
    if (scope->within && !is_within(path, scope->within))
        return true;
    if (g_str_has_suffix(name, TSFILE_SUFFIX RESOURCE_SUFFIX)) {
        path[strlen(path) - strlen(RESOURCE_SUFFIX)] = 0;
        if (!g_hash_table_contains(sides->names[side], strrchr(path, '/') + 1) &&
            !g_hash_table_contains(sides->superseded, path))
            fault_add(faults, "%s: the file is missing, though its resource file is there", path);
        return true;
    }
    if (!g_str_has_suffix(name, TSFILE_SUFFIX) || g_hash_table_contains(sides->superseded, path))
        return true;

    g_autoptr(StoredFile) file = stored_file_new(path, sides->names[side], scope->origin, error);
    if (!file)
        return false;
    file->live = scope->live;
    file->verify = scope->verify;
    file->bounds = partition->bounds;
    if (file->sealed || file->live || !scope->sealed_only)
        g_ptr_array_add(files, g_steal_pointer(&file));
    return true;
}

/* PIPE_ERROR_NO_INPUT means that a file came or went meanwhile. */
static bool list_once(const Partition *partition, GPtrArray *files, GPtrArray *faults, GError **error)
{
    g_auto(Sides) sides = { .superseded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
    if (!list_sides(partition, &sides, error) || !compactions_resolve(&sides, faults, error) ||
        (partition->scope->live && !check_unchanged(partition, &sides, error)))
        return false;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_autoptr(GList) names = g_hash_table_get_keys(sides.names[side]);
        for (const GList *name = names; name; name = name->next)
            if (!take_name(partition, &sides, side, name->data, files, faults, error))
                return false;
    }
    return true;
}

bool partition_list_files(const Partition *partition, GPtrArray *files, GPtrArray *faults, GError **error)
{
    guint files_before = files->len, faults_before = faults->len;
    for (unsigned listings = 1, faulty_listings = 0;; listings++) {
        g_autoptr(GError) cause = NULL;
        bool listed = list_once(partition, files, faults, &cause), live = partition->scope->live;
        if (listed && (!live || faults->len == faults_before || ++faulty_listings == FAULT_PATIENCE))
            return true;
        if (!listed && (!live || cause->code != PIPE_ERROR_NO_INPUT || listings >= MOST_LISTINGS)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        g_ptr_array_set_size(files, (gint)files_before);
        g_ptr_array_set_size(faults, (gint)faults_before);
        if (!stop_sleep(RELIST_PAUSE_US, error))
            return false;
    }
}
