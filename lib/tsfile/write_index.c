/* The index, from the leaves up, and the footer. */
#include "tsfile/write_parts.h"

#include "tsfile/bloom.h"

#define INDEX_DEGREE 256

/* Something that a node will point to, and that is written when the node is made. */
typedef struct {
    GByteArray *key, *body;
} Child;

static void child_clear(void *item)
{
    Child *child = item;
    g_byte_array_unref(child->key);
    g_byte_array_unref(child->body);
}

static GArray *children_new(void)
{
    GArray *children = g_array_new(false, false, sizeof(Child));
    g_array_set_clear_func(children, child_clear);
    return children;
}

static Child add_child(GArray *children, GByteArray *key, GByteArray *body)
{
    Child child = { key, body };
    g_array_append_val(children, child);
    return child;
}

/* Writes `children`, and returns the nodes that point to them. */
static GArray *write_level(Output *out, const GArray *children, IndexKind kind)
{
    GArray *nodes = children_new();
    for (guint start = 0; start < children->len; start += INDEX_DEGREE) {
        const Child *each = &g_array_index(children, Child, start);
        guint count = MIN(children->len - start, INDEX_DEGREE);
        GByteArray *node = add_child(nodes, g_byte_array_ref(each->key), g_byte_array_new()).body;
        put_uvarint(node, count);
        for (guint i = 0; i < count; i++) {
            put_bytes(node, bytes_of_array(each[i].key));
            put_i64(node, (int64_t)out->offset);
            output_put(out, bytes_of_array(each[i].body));
        }
        put_i64(node, (int64_t)out->offset);
        put_u8(node, kind);
    }
    return nodes;
}

/* Writes all of a tree but its root, which it returns. */
static GByteArray *write_tree(Output *out, const GArray *children, IndexKind leaf, IndexKind inner)
{
    g_autoptr(GArray) level = write_level(out, children, leaf);
    while (level->len > 1) {
        g_autoptr(GArray) below = level;
        level = write_level(out, below, inner);
    }
    return g_byte_array_ref(g_array_index(level, Child, 0).body);
}

static void put_series(const FileSeries *series, GByteArray *out)
{
    bool many = series->chunks->len > 1;
    g_auto(Statistics) whole = STATISTICS_EMPTY;
    g_autoptr(GByteArray) list = g_byte_array_new();
    for (guint i = 0; i < series->chunks->len; i++) {
        const WrittenChunk *chunk = &g_array_index(series->chunks, WrittenChunk, i);
        put_i64(list, (int64_t)chunk->offset);
        if (many)
            statistics_write(&chunk->statistics, series->type, list);
        statistics_merge(&whole, &chunk->statistics, series->type);
    }

    put_u8(out, (uint8_t)many | series->column_marker);
    put_var_string(out, series->name);
    put_u8(out, series->type);
    put_uvarint(out, list->len);
    statistics_write(&whole, series->type, out);
    put_bytes(out, bytes_of_array(list));
}

static GByteArray *write_measurements(Output *out, const FileDevice *device)
{
    g_autoptr(GArray) runs = children_new();
    Child run = { 0 };
    for (guint i = 0; i < device->series->len; i++) {
        const FileSeries *series = device->series->pdata[i];
        if (i % INDEX_DEGREE == 0) {
            run = add_child(runs, g_byte_array_new(), g_byte_array_new());
            put_var_string(run.key, series->name);
        }
        put_series(series, run.body);
    }
    return write_tree(out, runs, INDEX_LEAF_MEASUREMENT, INDEX_INNER_MEASUREMENT);
}

static const FileDevice *device_at(const GPtrArray *devices, guint index)
{
    return devices->pdata[index];
}

static const char *table_of(const GPtrArray *devices, guint index)
{
    return device_at(devices, index)->segments->pdata[0];
}

/* Version 4 has a tree of devices for each table, where version 3 has one for all. */
static guint table_end(const GPtrArray *devices, guint start, unsigned version)
{
    guint end = start + 1;
    while (end < devices->len && (version == 3 || g_str_equal(table_of(devices, start), table_of(devices, end))))
        end++;
    return end;
}

/* Appends the roots of the trees to `footer`. */
static void write_trees(Output *out, const GPtrArray *devices, unsigned version, GByteArray *footer)
{
    /* Readers expect every series before the first device node. */
    g_autoptr(GArray) all = children_new();
    for (guint i = 0; i < devices->len; i++) {
        Child child = add_child(all, g_byte_array_new(), write_measurements(out, device_at(devices, i)));
        write_device_id(device_at(devices, i), version, child.key);
    }

    g_autoptr(GByteArray) roots = g_byte_array_new();
    guint count = 0;
    for (guint start = 0, end; start < devices->len; start = end, count++) {
        end = table_end(devices, start, version);
        g_autoptr(GArray) some = g_array_new(false, false, sizeof(Child));
        g_array_append_vals(some, &g_array_index(all, Child, start), end - start);
        g_autoptr(GByteArray) root = write_tree(out, some, INDEX_LEAF_DEVICE, INDEX_INNER_DEVICE);
        if (version >= 4)
            put_var_string(roots, table_of(devices, start));
        put_bytes(roots, bytes_of_array(root));
    }
    if (version >= 4)
        put_uvarint(footer, count);
    put_bytes(footer, bytes_of_array(roots));
}

static void put_table_column(const char *name, DataType type, ColumnCategory category, GByteArray *out)
{
    put_sized_string(out, name);
    put_u8(out, type);
    put_u8(out, ENCODING_PLAIN);
    put_u8(out, COMPRESSION_LZ4);
    put_i32(out, 0); /* properties */
    put_i32(out, category);
}

/* The device with the most tags. A table only ever gains tags, so those of the others must begin its list. */
static const Device *find_tags(const GPtrArray *devices, guint start, guint end)
{
    const Device *most = device_at(devices, start)->device;
    for (guint i = start; i < end; i++) {
        const GPtrArray *points = device_at(devices, i)->points;
        for (guint p = 0; p < points->len; p++) {
            const Device *device = ((const Points *)points->pdata[p])->device;
            for (size_t tag = 0; tag < MIN(device->tag_count, most->tag_count); tag++)
                if (!g_str_equal(device->tag_names[tag], most->tag_names[tag]))
                    return NULL;
            if (device->tag_count > most->tag_count)
                most = device;
        }
    }
    return most;
}

static bool put_table_schema(const GPtrArray *devices, guint start, guint end, GByteArray *out, GError **error)
{
    const char *table = table_of(devices, start);
    const Device *tagged = find_tags(devices, start, end);
    if (!tagged)
        return fail(error, PIPE_ERROR_DATA, "table %s: one TsFile cannot hold two lists of tags for it", table);

    g_autoptr(GByteArray) columns = g_byte_array_new();
    for (size_t i = 0; i < tagged->tag_count; i++)
        put_table_column(tagged->tag_names[i], TYPE_STRING, CATEGORY_TAG, columns);

    g_autoptr(GHashTable) fields = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = start; i < end; i++) {
        const GPtrArray *all = device_at(devices, i)->series;
        for (guint s = 0; s < all->len; s++) {
            FileSeries *series = all->pdata[s];
            const FileSeries *known = g_hash_table_lookup(fields, series->name);
            if (known && known->type != series->type)
                return fail(error, PIPE_ERROR_DATA, "table %s: one TsFile cannot hold its column %s as both %s and %s",
                            table, series->name, type_name(known->type), type_name(series->type));
            if (known || series->type == TYPE_TIME)
                continue;
            g_hash_table_insert(fields, (char *)series->name, series);
            put_table_column(series->name, series->type, CATEGORY_FIELD, columns);
        }
    }
    put_var_string(out, table);
    put_uvarint(out, tagged->tag_count + g_hash_table_size(fields));
    put_bytes(out, bytes_of_array(columns));
    return true;
}

static bool put_table_schemas(const GPtrArray *devices, GByteArray *footer, GError **error)
{
    g_autoptr(GByteArray) schemas = g_byte_array_new();
    guint count = 0;
    for (guint start = 0, end; start < devices->len; start = end) {
        end = table_end(devices, start, 4);
        if (!device_at(devices, start)->device->table)
            continue;
        if (!put_table_schema(devices, start, end, schemas, error))
            return false;
        count++;
    }
    put_uvarint(footer, count);
    put_bytes(footer, bytes_of_array(schemas));
    return true;
}

static void put_bloom(const GPtrArray *devices, GByteArray *footer)
{
    size_t count = 0;
    for (guint i = 0; i < devices->len; i++)
        count += device_at(devices, i)->series->len;

    Bloom *bloom = bloom_new(count);
    for (guint i = 0; i < devices->len; i++) {
        const FileDevice *device = device_at(devices, i);
        g_autofree char *name = segments_join(device->segments);
        for (guint s = 0; s < device->series->len; s++)
            bloom_add(bloom, name, ((const FileSeries *)device->series->pdata[s])->name);
    }
    bloom_write(bloom, footer);
    bloom_free(bloom);
}

bool write_index(Output *out, const GPtrArray *devices, unsigned version, GError **error)
{
    uint64_t start = out->offset;
    output_put(out, (Bytes){ &(uint8_t){ MARKER_INDEX }, 1 });

    g_autoptr(GByteArray) footer = g_byte_array_new();
    write_trees(out, devices, version, footer);
    if (version >= 4 && !put_table_schemas(devices, footer, error))
        return false;
    put_i64(footer, (int64_t)start);
    put_bloom(devices, footer);
    if (version >= 4)
        put_svarint(footer, 0); /* properties */

    put_i32(footer, (int32_t)footer->len);
    put_bytes(footer, bytes_of_string(TSFILE_MAGIC));
    output_put(out, bytes_of_array(footer));
    return true;
}
