#include "tsfile/format.h"

#include "model/path.h"

#define NODES_IN_FIRST_SEGMENT 3

static void add_tree_segments(GPtrArray *segments, const char *path)
{
    g_auto(GStrv) nodes = path_split(path);
    size_t count = g_strv_length(nodes);
    size_t joined = count > 1 ? MIN(count - 1, NODES_IN_FIRST_SEGMENT) : count;

    GString *first = g_string_new(NULL);
    for (size_t i = 0; i < joined; i++)
        g_string_append_printf(first, "%s%s", i ? "." : "", nodes[i]);
    g_ptr_array_add(segments, g_string_free(first, false));
    for (size_t i = joined; i < count; i++)
        g_ptr_array_add(segments, g_strdup(nodes[i]));
}

GPtrArray *segments_of_device(const Device *device)
{
    GPtrArray *segments = g_ptr_array_new_with_free_func(g_free);
    if (!device->table) {
        add_tree_segments(segments, device->name);
        return segments;
    }

    size_t tags = device->tag_count;
    while (tags > 0 && !device->tags[tags - 1])
        tags--;
    g_ptr_array_add(segments, g_strdup(device->table));
    for (size_t i = 0; i < tags; i++)
        g_ptr_array_add(segments, g_strdup(device->tags[i]));
    return segments;
}

GPtrArray *segments_read(Cursor *in)
{
    GPtrArray *segments = g_ptr_array_new_with_free_func(g_free);
    size_t count = cursor_count(in, (int64_t)cursor_uvarint(in), 1);
    if (count == 0)
        cursor_break(in);
    for (size_t i = 0; i < count && !in->broken; i++)
        g_ptr_array_add(segments, i ? cursor_var_string(in) : cursor_var_name(in));
    return segments;
}

void segments_write(const GPtrArray *segments, GByteArray *out)
{
    put_uvarint(out, segments->len);
    for (guint i = 0; i < segments->len; i++)
        put_var_string(out, segments->pdata[i]);
}

char *segments_join(const GPtrArray *segments)
{
    GString *joined = g_string_new(NULL);
    for (guint i = 0; i < segments->len; i++) {
        if (i)
            g_string_append_c(joined, '.');
        g_string_append(joined, segments->pdata[i] ? segments->pdata[i] : "null");
    }
    return g_string_free(joined, false);
}

bool segments_are_tree(const GPtrArray *segments)
{
    const char *first = segments->pdata[0];
    return g_str_equal(first, "root") || g_str_has_prefix(first, "root.");
}

Device *segments_to_table_device(const GPtrArray *segments, const char *database, size_t tag_count,
                                 const char *const *tag_names)
{
    if (segments->len - 1 > tag_count)
        return NULL;
    g_autofree const char **tags = g_new0(const char *, tag_count + 1);
    for (guint i = 1; i < segments->len; i++)
        tags[i - 1] = segments->pdata[i];
    return device_new_table(database, segments->pdata[0], tag_count, tag_names, tags);
}

/* UTF-16 differs from UTF-8 in one way: U+E000 to U+FFFF, which start with these two bytes, follow the surrogates. */
static int utf16_rank(uint8_t byte)
{
    return byte == 0xee || byte == 0xef ? byte + 0x100 : byte;
}

int key_compare(const char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    return utf16_rank((uint8_t)*a) - utf16_rank((uint8_t)*b);
}

int segments_compare(const GPtrArray *a, const GPtrArray *b)
{
    for (guint i = 0; i < a->len && i < b->len; i++) {
        const char *left = a->pdata[i], *right = b->pdata[i];
        int order = left && right ? key_compare(left, right) : (left != NULL) - (right != NULL);
        if (order)
            return order;
    }
    return (a->len > b->len) - (a->len < b->len);
}
