#include "tsfile/index_node.h"

/* Enough for the smallest degree, 2, in the largest file. */
#define DEEPEST_TREE 40

static IndexEntry read_entry(const IndexWalk *walk, Cursor *in)
{
    Cursor start = *in;
    bool segmented = walk->of_devices && walk->file->version >= 4;
    for (size_t left = segmented ? cursor_count(in, (int64_t)cursor_uvarint(in), 1) : 1; left > 0; left--)
        cursor_var_bytes(in);
    Bytes key = { start.next, start.left - in->left };
    return (IndexEntry){ .key = key, .offset = (uint64_t)cursor_i64(in) };
}

/* Gives the entries, with their sizes, if `entries` is not NULL; returns the node's kind. */
static uint8_t read_node(const IndexWalk *walk, Cursor *in, GArray *entries)
{
    for (size_t left = cursor_count(in, (int64_t)cursor_uvarint(in), 9); left > 0; left--) {
        IndexEntry entry = read_entry(walk, in);
        if (entries)
            g_array_append_val(entries, entry);
    }
    uint64_t end = (uint64_t)cursor_i64(in);
    for (size_t i = entries ? entries->len : 0; i-- > 0;) {
        IndexEntry *entry = &g_array_index(entries, IndexEntry, i);
        if (entry->offset >= end || end > walk->file->footer_offset || end - entry->offset > UINT32_MAX)
            cursor_break(in);
        entry->size = end - entry->offset;
        end = entry->offset;
    }
    return cursor_u8(in);
}

void index_skip_node(const IndexWalk *walk, Cursor *in)
{
    read_node(walk, in, NULL);
}

static bool walk_node(IndexWalk *walk, Bytes node, unsigned depth, GError **error)
{
    Cursor in = cursor_over(node);
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(IndexEntry));
    uint8_t kind = read_node(walk, &in, entries);
    bool leaf = kind == (walk->of_devices ? INDEX_LEAF_DEVICE : INDEX_LEAF_MEASUREMENT);
    bool inner = kind == (walk->of_devices ? INDEX_INNER_DEVICE : INDEX_INNER_MEASUREMENT);
    if (in.broken || !(leaf || inner))
        return tsfile_refuse(walk->file, error, "damaged: a node of the index is malformed");

    for (size_t i = 0; i < entries->len; i++) {
        const IndexEntry *entry = &g_array_index(entries, IndexEntry, i);
        walk->covered += entry->size;
        if (depth == DEEPEST_TREE || walk->covered > walk->file->size)
            return tsfile_refuse(walk->file, error, "damaged: the index has a cycle");
        g_autoptr(GBytes) child = leaf ? NULL : tsfile_read(walk->file, entry->offset, entry->size, error);
        if (leaf ? !walk->visit_leaf(walk, entry, error)
                 : !child || !walk_node(walk, bytes_of(child), depth + 1, error))
            return false;
    }
    return true;
}

bool index_walk(IndexWalk *walk, Bytes node, GError **error)
{
    return walk_node(walk, node, 0, error);
}
