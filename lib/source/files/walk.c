#include "source/files/walk.h"

#include "source/files/data_node.h"
#include "source/files/folder.h"

#include <sys/stat.h>

static bool is_unseen_folder(const char *path, GHashTable *seen)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return false;
    return g_hash_table_add(seen, g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino));
}

static void add_file(const Walk *walk, const char *path, GHashTable *siblings)
{
    GError *fault = NULL;
    StoredFile *file = stored_file_new(path, siblings, walk->origin, &fault);
    if (file)
        g_ptr_array_add(walk->files, file);
    else
        g_ptr_array_add(walk->faults, fault);
}

static void enter(const Walk *walk, const char *folder, GHashTable *seen)
{
    GError *fault = NULL;
    g_autoptr(GHashTable) names = folder_names(folder, &fault);
    if (!names) {
        g_ptr_array_add(walk->faults, fault);
        return;
    }
    if ((g_hash_table_contains(names, "system") || g_hash_table_contains(names, "data")) && data_node_is_at(folder)) {
        g_ptr_array_add(walk->nodes, g_strdup(folder));
        return;
    }

    GHashTableIter each;
    g_hash_table_iter_init(&each, names);
    for (gpointer name, may_be_folder; g_hash_table_iter_next(&each, &name, &may_be_folder);) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (may_be_folder && is_unseen_folder(path, seen))
            enter(walk, path, seen);
        else if (walk->files && g_str_has_suffix(name, TSFILE_SUFFIX))
            add_file(walk, path, names);
    }
}

void walk_folder(const Walk *walk, const char *path)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    is_unseen_folder(path, seen);
    enter(walk, path, seen);
}
