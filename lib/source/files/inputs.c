#include "source/files/inputs.h"

#include "base/strings.h"
#include "source/files/folder.h"
#include "source/files/walk.h"

#include <stdlib.h>
#include <sys/stat.h>

static void input_free(gpointer data)
{
    Input *input = data;
    unflushed_clear(&input->unflushed);
    g_free(input->path);
    g_free(input);
}

void inputs_clear(Inputs *inputs)
{
    g_ptr_array_unref(inputs->all);
    g_hash_table_unref(inputs->nodes);
}

static bool add_input(Inputs *inputs, InputKind kind, const char *path, const char *node_path, unsigned origin,
                      GError **error)
{
    DataNode *node = node_path ? g_hash_table_lookup(inputs->nodes, node_path) : NULL;
    if (node_path && !node) {
        if (!(node = data_node_open(node_path, error)))
            return false;
        g_hash_table_insert(inputs->nodes, node->path, node);
    }
    Input *input = g_new(Input, 1);
    *input = (Input){ .kind = kind, .path = g_strdup(path), .origin = origin, .node = node };
    g_ptr_array_add(inputs->all, input);
    if (kind != INPUT_NODE || !node)
        return true;

    bool whole = strcmp(path, node->path) == 0;
    input->scope = (NodeScope){ .node = node, .within = whole ? NULL : input->path, .origin = origin, .verify = true };
    return !whole || data_node_check_one_folder(node, error);
}

static bool add_folder(Inputs *inputs, const char *path, unsigned *origin, GError **error)
{
    g_autofree char *node = data_node_find(path);
    if (node)
        return add_input(inputs, INPUT_NODE, node, node, *origin, error);
    if ((node = data_node_find_above(path)))
        return add_input(inputs, INPUT_NODE, path, node, *origin, error);

    g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) faults = fault_list_new(); /* each look finds them again */
    walk_folder(&(Walk){ .nodes = nodes, .faults = faults }, path);
    g_ptr_array_sort(nodes, strings_compare_naturally);
    bool added = add_input(inputs, INPUT_FOLDER, path, NULL, *origin, error);
    for (size_t i = 0; added && i < nodes->len; i++)
        added = add_input(inputs, INPUT_NODE, nodes->pdata[i], nodes->pdata[i], ++*origin, error);
    return added;
}

/* Consecutive paths of one family rank among themselves as their server ranks them, in whatever order a shell listed
 * them. A family is what lies in one sequence and unsequence tree, or the server-named files of one folder. */
static char *family_of(const char *path, bool is_folder)
{
    g_autofree char *text = g_strconcat(path, "/", NULL);
    const char *sequence = g_strrstr(text, "/sequence/"), *unsequence = g_strrstr(text, "/unsequence/");
    const char *side = !sequence || (unsequence && unsequence > sequence) ? unsequence : sequence;
    g_autoptr(StoredFile) file = is_folder ? NULL : stored_file_new(path, NULL, 0, NULL);
    if (file && !file->rank.named)
        return NULL;
    if (side)
        return g_strndup(text, (size_t)(side - text));
    return file ? g_path_get_dirname(path) : NULL;
}

/* A descriptor's name under /proc may have no real path. */
static char *real_path(const char *path)
{
    char *real = realpath(path, NULL);
    return real ? real : g_canonicalize_filename(path, NULL);
}

bool inputs_init(Inputs *inputs, const char *const *paths, GError **error)
{
    inputs->all = g_ptr_array_new_with_free_func(input_free);
    inputs->nodes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)data_node_free);
    g_autofree char *last_family = NULL;
    for (unsigned origin = 0; *paths; paths++) {
        struct stat status;
        if (stat(*paths, &status) != 0)
            return fail_errno(error, *paths);
        g_autofree char *path = real_path(*paths);
        char *family = family_of(path, S_ISDIR(status.st_mode));
        origin += !family || g_strcmp0(family, last_family) != 0;
        g_free(last_family);
        last_family = family;

        g_autofree char *node = S_ISDIR(status.st_mode) ? NULL : data_node_find_above(path);
        if (!(S_ISDIR(status.st_mode) ? add_folder(inputs, path, &origin, error)
                                      : add_input(inputs, INPUT_FILE, path, node, origin, error)))
            return false;
    }
    return true;
}
