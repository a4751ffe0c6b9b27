/* The footer, and the devices below it. */
#include "tsfile/index.h"

#include "tsfile/index_node.h"
#include "tsfile/schema.h"

#include <xxhash.h>

typedef struct {
    IndexWalk walk;
    const char *database;
    const Selection *selection;
    DeviceVisit visit;
    void *context;
    GArray *roots;      /* of Bytes: a node for each table */
    GHashTable *tables; /* name to a GPtrArray of its TAG columns */
    bool encrypted;
} Listing;

static void listing_clear(Listing *listing)
{
    g_array_unref(listing->roots);
    g_hash_table_unref(listing->tables);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Listing, listing_clear)

static void read_root(Listing *listing, Cursor *in)
{
    Bytes root = { in->next, in->left };
    index_skip_node(&listing->walk, in);
    g_array_append_val(listing->roots, root);
}

static void read_table(Listing *listing, Cursor *in)
{
    GPtrArray *tags = g_ptr_array_new_with_free_func(g_free);
    g_hash_table_insert(listing->tables, cursor_var_name(in), tags);
    for (size_t left = cursor_count(in, (int64_t)cursor_uvarint(in), SCHEMA_LEAST_SIZE); left > 0; left--) {
        g_autofree char *name = schema_read(in, NULL);
        if (cursor_i32(in) == CATEGORY_TAG)
            g_ptr_array_add(tags, g_steal_pointer(&name));
    }
}

static void skip_bloom_filter(Cursor *in, int version)
{
    if (cursor_bytes(in, cursor_uvarint(in)).size > 0 || (version == 3 && in->left > 0)) {
        cursor_uvarint(in);
        cursor_uvarint(in);
    }
}

static void read_properties(Listing *listing, Cursor *in)
{
    for (size_t left = cursor_count(in, cursor_svarint(in), 2); left > 0; left--) {
        Bytes key = cursor_var_bytes(in), value = cursor_var_bytes(in);
        if (bytes_compare(key, bytes_of_string("encryptLevel")) == 0 && value.data)
            listing->encrypted = bytes_compare(value, bytes_of_string("0")) != 0;
    }
}

static bool read_footer(Listing *listing, Bytes footer, GError **error)
{
    TsFile *file = listing->walk.file;
    Cursor in = cursor_over(footer);
    if (file->version == 3) {
        read_root(listing, &in);
    } else {
        for (size_t left = cursor_count(&in, (int64_t)cursor_uvarint(&in), 11); left > 0; left--) {
            cursor_var_bytes(&in);
            read_root(listing, &in);
        }
        for (size_t left = cursor_count(&in, (int64_t)cursor_uvarint(&in), 2); left > 0; left--)
            read_table(listing, &in);
    }
    uint64_t index_offset = (uint64_t)cursor_i64(&in);
    if (in.left > 0)
        skip_bloom_filter(&in, file->version);
    if (in.left > 0 && file->version >= 4)
        read_properties(listing, &in);

    if (!cursor_finished(&in) || index_offset < TSFILE_HEAD_SIZE || index_offset >= file->footer_offset)
        return tsfile_refuse(file, error, "damaged: the footer is malformed");
    if (listing->encrypted)
        return tsfile_refuse(file, error, "the TsFile is encrypted, which is not supported");
    return true;
}

static Device *read_device_id(const Listing *listing, Bytes key)
{
    Cursor in = cursor_over(key);
    if (listing->walk.file->version == 3) {
        g_autofree char *path = cursor_var_name(&in);
        return in.broken ? NULL : device_new_tree(path);
    }

    g_autoptr(GPtrArray) segments = segments_read(&in);
    if (in.broken)
        return NULL;
    const GPtrArray *tags = g_hash_table_lookup(listing->tables, segments->pdata[0]);
    bool table_named_root = listing->database && strcmp(segments->pdata[0], "root") == 0;
    if (tags && (table_named_root || !segments_are_tree(segments)))
        return segments_to_table_device(segments, listing->database, tags->len, (const char *const *)tags->pdata);
    /* The library also takes paths that do not start at root. */
    if ((listing->database && !segments_are_tree(segments)) || g_ptr_array_find(segments, NULL, NULL))
        return NULL;
    g_autofree char *path = segments_join(segments);
    return device_new_tree(path);
}

static bool visit_device(IndexWalk *walk, const IndexEntry *entry, GError **error)
{
    const Listing *listing = (const Listing *)walk;
    g_autoptr(Device) device = read_device_id(listing, entry->key);
    if (!device)
        return tsfile_refuse(walk->file, error, "damaged: a device's id is malformed, or does not fit its table");
    DevicePlace place = { entry->offset, (uint32_t)entry->size, (uint32_t)entry->key.size,
                          XXH32(entry->key.data, entry->key.size, 0) };
    if (selection_reaches_device(listing->selection, device))
        listing->visit(device, place, listing->context);
    return true;
}

bool tsfile_list_devices(TsFile *file, const char *database, const Selection *selection, DeviceVisit visit,
                         void *context, GError **error)
{
    g_auto(Listing) listing = {
        .walk = { .file = file, .of_devices = true, .visit_leaf = visit_device },
        .database = database,
        .selection = selection,
        .visit = visit,
        .context = context,
        .roots = g_array_new(false, false, sizeof(Bytes)),
        .tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref),
    };
    g_autoptr(GBytes) footer =
        tsfile_read(file, file->footer_offset, file->size - TSFILE_TAIL_SIZE - file->footer_offset, error);
    if (!footer || !read_footer(&listing, bytes_of(footer), error))
        return false;
    for (size_t i = 0; i < listing.roots->len; i++)
        if (!index_walk(&listing.walk, g_array_index(listing.roots, Bytes, i), error))
            return false;
    return true;
}
