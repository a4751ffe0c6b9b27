#include "model/device.h"

#include "base/strings.h"
#include "model/path.h"

#include <xxhash.h>

enum {
    MODEL_TREE = 0,
    MODEL_TABLE = 1
};

/* In one piece with `extra` bytes, since a run may hold millions. */
static Device *allocate(size_t extra)
{
    Device *device = g_malloc0(sizeof(Device) + extra);
    g_atomic_ref_count_init(&device->references);
    return device;
}

Device *device_new_tree(const char *path)
{
    size_t size = strlen(path) + 1;
    Device *device = allocate(size);
    device->name = device->key = memcpy(device + 1, path, size);
    return device;
}

Device *device_of_series(const char *series_path)
{
    g_autofree char *parent = path_parent(series_path);
    return device_new_tree(parent);
}

/* Lengths keep the parts apart whatever they hold, and no tree path starts with a colon. */
static void append_key_part(GString *key, const char *part)
{
    if (part)
        g_string_append_printf(key, ":%zu:%s", strlen(part), part);
    else
        g_string_append(key, ":-");
}

Device *device_new_table(const char *database, const char *table, size_t tag_count, const char *const *tag_names,
                         const char *const *tags)
{
    Device *device = allocate(0);
    device->database = g_strdup(database);
    device->table = g_strdup(table);
    device->tag_count = tag_count;
    device->tag_names = g_new0(char *, tag_count + 1);
    device->tags = g_new0(char *, tag_count + 1);

    GString *name = g_string_new(table), *key = g_string_new(NULL);
    append_key_part(key, database);
    append_key_part(key, table);
    size_t key_length = key->len;
    for (size_t i = 0; i < tag_count; i++) {
        device->tag_names[i] = g_strdup(tag_names[i]);
        device->tags[i] = g_strdup(tags[i]);
        g_string_append_printf(name, "/%s", tags[i] ? tags[i] : "\\N");
        append_key_part(key, tags[i]);
        if (tags[i])
            key_length = key->len;
    }
    device->name = g_string_free(name, false);
    /* Without trailing nulls, a device stays itself when its table gains a tag. */
    device->key = g_string_free(g_string_truncate(key, key_length), false);
    return device;
}

Device *device_ref(const Device *device)
{
    Device *shared = (Device *)device;
    g_atomic_ref_count_inc(&shared->references);
    return shared;
}

static void clear_table_parts(Device *device)
{
    for (size_t i = 0; i < device->tag_count; i++)
        g_free(device->tags[i]);
    g_free(device->tags);
    g_strfreev(device->tag_names);
    g_free(device->table);
    g_free(device->database);
    g_free(device->key);
    g_free(device->name);
}

void device_unref(Device *device)
{
    if (!device || !g_atomic_ref_count_dec(&device->references))
        return;
    if (device->table)
        clear_table_parts(device);
    g_free(device);
}

char *device_series_name(const Device *device, const char *measurement)
{
    return g_strconcat(device->name, device->table ? "/" : ".", measurement, NULL);
}

char *device_series_label(const Device *device, const char *measurement)
{
    return device->database ? g_strconcat(device->database, ".", device->name, "/", measurement, NULL)
                            : device_series_name(device, measurement);
}

const char *device_tag(const Device *device, const char *name)
{
    for (size_t i = 0; i < device->tag_count; i++)
        if (g_str_equal(device->tag_names[i], name))
            return device->tags[i];
    return NULL;
}

char *device_identity(const Device *device)
{
    if (!device->table)
        return g_strdup(device->key);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < device->tag_count; i++)
        if (device->tags[i])
            g_ptr_array_add(names, device->tag_names[i]);
    g_ptr_array_sort(names, strings_compare);

    GString *identity = g_string_new(NULL);
    append_key_part(identity, device->database);
    append_key_part(identity, device->table);
    for (size_t i = 0; i < names->len; i++) {
        append_key_part(identity, names->pdata[i]);
        append_key_part(identity, device_tag(device, names->pdata[i]));
    }
    return g_string_free(identity, false);
}

uint64_t device_spread(const Device *device)
{
    if (!device->table)
        return XXH3_64bits(device->name, strlen(device->name));
    uint64_t sum = 0;
    for (size_t i = 0; i < device->tag_count; i++)
        sum += device->tags[i] ? XXH3_64bits(device->tags[i], strlen(device->tags[i])) : 0;
    return sum;
}

bool devices_share_table(const Device *a, const Device *b)
{
    return g_strcmp0(a->table, b->table) == 0 && g_strcmp0(a->database, b->database) == 0;
}

void device_write(const Device *device, GByteArray *out)
{
    put_u8(out, device->table ? MODEL_TABLE : MODEL_TREE);
    if (!device->table) {
        put_var_string(out, device->name);
        return;
    }
    put_var_string(out, device->database);
    put_var_string(out, device->table);
    put_uvarint(out, device->tag_count);
    for (size_t i = 0; i < device->tag_count; i++) {
        put_var_string(out, device->tag_names[i]);
        put_var_string(out, device->tags[i]);
    }
}

static Device *read_table_device(Cursor *in)
{
    g_autofree char *database = cursor_var_string(in);
    g_autofree char *table = cursor_var_name(in);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) tags = g_ptr_array_new_with_free_func(g_free);
    for (size_t left = cursor_count(in, (int64_t)cursor_uvarint(in), 2); left > 0; left--) {
        g_ptr_array_add(names, cursor_var_name(in));
        g_ptr_array_add(tags, cursor_var_string(in));
    }
    if (in->broken)
        return NULL;
    return device_new_table(database, table, names->len, (const char *const *)names->pdata,
                            (const char *const *)tags->pdata);
}

Device *device_read(Cursor *in)
{
    uint8_t model = cursor_u8(in);
    if (model == MODEL_TABLE)
        return read_table_device(in);

    g_autofree char *path = cursor_var_name(in);
    if (model != MODEL_TREE)
        cursor_break(in);
    return in->broken ? NULL : device_new_tree(path);
}
