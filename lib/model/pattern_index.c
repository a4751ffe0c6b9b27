#include "model/pattern_index.h"

#include "base/bytes.h"

#include <xxhash.h>

/* One node of a tree of names. */
struct PatternIndex {
    Bytes name;
    GHashTable *children; /* by their names; NULL if there are none */
    GSList *patterns;     /* those that end here, or go on with a wildcard */
};

PatternIndex *pattern_index_new(void)
{
    return g_new0(PatternIndex, 1);
}

/* Without recursion, since a path may have thousands of nodes. */
void pattern_index_free(PatternIndex *index)
{
    for (GList *left = g_list_prepend(NULL, index); left;) {
        g_autofree PatternIndex *node = left->data;
        left = g_list_delete_link(left, left);
        g_slist_free(node->patterns);
        if (node->children) {
            left = g_list_concat(g_hash_table_get_values(node->children), left);
            g_hash_table_unref(node->children);
        }
    }
}

static guint hash_name(gconstpointer key)
{
    const Bytes *name = key;
    return (guint)XXH3_64bits(name->data, name->size);
}

static gboolean names_equal(gconstpointer a, gconstpointer b)
{
    return bytes_compare(*(const Bytes *)a, *(const Bytes *)b) == 0;
}

static Bytes take_node(const char **path)
{
    Bytes name = { (const uint8_t *)*path, path_node_length(*path) };
    *path += name.size + ((*path)[name.size] != '\0');
    return name;
}

static PatternIndex *find_child(const PatternIndex *node, Bytes name)
{
    return node->children ? g_hash_table_lookup(node->children, &name) : NULL;
}

static PatternIndex *add_child(PatternIndex *node, Bytes name)
{
    PatternIndex *child = pattern_index_new();
    child->name = name;
    if (!node->children)
        node->children = g_hash_table_new(hash_name, names_equal);
    g_hash_table_insert(node->children, &child->name, child);
    return child;
}

void pattern_index_add(PatternIndex *index, const Pattern *pattern)
{
    const char *rest = pattern_text(pattern);
    for (const char *end = rest + path_plain_length(rest); rest < end;) {
        Bytes name = take_node(&rest);
        PatternIndex *child = find_child(index, name);
        index = child ? child : add_child(index, name);
    }
    index->patterns = g_slist_prepend(index->patterns, (gpointer)pattern);
}

static bool any_matches(const PatternIndex *node, const char *path, const char *measurement)
{
    for (const GSList *each = node ? node->patterns : NULL; each; each = each->next)
        if (pattern_matches(each->data, path, measurement))
            return true;
    return false;
}

bool pattern_index_matches(const PatternIndex *index, const char *path, const char *measurement)
{
    for (const char *rest = path; index && *rest;) {
        index = find_child(index, take_node(&rest));
        if (any_matches(index, path, measurement))
            return true;
    }
    return index && any_matches(find_child(index, bytes_of_string(measurement)), path, measurement);
}

bool pattern_index_reaches_below(const PatternIndex *index, const char *path)
{
    for (const char *rest = path; index && *rest;) {
        index = find_child(index, take_node(&rest));
        for (const GSList *each = index ? index->patterns : NULL; each; each = each->next)
            if (pattern_reaches_below(each->data, path))
                return true;
    }
    return *path && index && index->children;
}
