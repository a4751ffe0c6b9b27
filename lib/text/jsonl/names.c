#include "text/jsonl/names.h"

#include "base/limits.h"
#include "model/path.h"

#define REMEMBERED_BYTES (4 * MIB)
#define ENTRY_BYTES 64

struct Speller {
    GHashTable *paths, *measurements; /* from a name as typed to IoTDB's spelling */
    size_t size;
};

static bool check_utf8(const Device *device, const char *name, GError **error)
{
    if (!name || g_utf8_validate(name, -1, NULL))
        return true;
    g_autofree char *shown = g_utf8_make_valid(device->name, -1);
    return fail(error, PIPE_ERROR_DATA, "%s: a name is not UTF-8, so JSON cannot hold it", shown);
}

static char *spell_device(const char *typed, GError **error)
{
    g_autofree char *path = path_parse(typed, error);
    if (path && path_last_node(path) == path)
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_DATA, "a device lies below root");
    else if (path && path_is_internal(path))
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_DATA, "%s belongs to the server", path);
    else
        return g_steal_pointer(&path);
    return NULL;
}

/* A TsFile that no server wrote may have any names. */
static bool spelled_as_iotdb_would(const Device *device, const char *const *measurements, size_t count)
{
    g_autofree char *path = spell_device(device->name, NULL);
    bool same = g_strcmp0(path, device->name) == 0;
    for (size_t i = 0; same && i < count; i++) {
        g_autofree char *name = path_spell_node(measurements[i]);
        same = g_str_equal(name, measurements[i]);
    }
    return same;
}

static bool put_table_device(GString *text, const Device *device, GError **error)
{
    if (!check_utf8(device, device->database, error) || !check_utf8(device, device->table, error))
        return false;
    line_put_string(text, "database", device->database);
    line_put_string(text, "table", device->table);
    line_put_key(text, "tags");
    g_string_append_c(text, '{');
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < device->tag_count; i++) {
        if (!check_utf8(device, device->tag_names[i], error))
            return false;
        if (!g_hash_table_add(seen, device->tag_names[i]))
            return fail(error, PIPE_ERROR_DATA, "%s: two tags are named %s", device->name, device->tag_names[i]);
        g_string_append(text, i ? "," : "");
        jsonl_put_text(text, bytes_of_string(device->tag_names[i]));
        g_string_append(text, device->tags[i] ? ":" : ":null");
        if (device->tags[i])
            jsonl_put_text(text, bytes_of_string(device->tags[i]));
    }
    g_string_append_c(text, '}');
    /* Many programs reorder an object's members. */
    if (device->tag_count > 1)
        line_put_strings(text, "tag_order", (const char *const *)device->tag_names, device->tag_count);
    return true;
}

bool names_put(GString *text, const Device *device, const char *const *measurements, size_t count, GError **error)
{
    for (size_t i = 0; i < count; i++)
        if (!check_utf8(device, measurements[i], error))
            return false;
    if (device->table)
        return put_table_device(text, device, error);
    if (!check_utf8(device, device->name, error))
        return false;
    line_put_string(text, "device", device->name);
    line_put_flag(text, "verbatim", !spelled_as_iotdb_would(device, measurements, count));
    return true;
}

Speller *speller_new(void)
{
    Speller *speller = g_new0(Speller, 1);
    speller->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    speller->measurements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return speller;
}

void speller_free(Speller *speller)
{
    g_hash_table_unref(speller->paths);
    g_hash_table_unref(speller->measurements);
    g_free(speller);
}

/* Takes `spelled` over. */
static const char *remember(Speller *speller, GHashTable *table, const char *typed, char *spelled)
{
    if (speller->size > REMEMBERED_BYTES) {
        g_hash_table_remove_all(speller->paths);
        g_hash_table_remove_all(speller->measurements);
        speller->size = 0;
    }
    speller->size += strlen(typed) + strlen(spelled) + ENTRY_BYTES;
    g_hash_table_insert(table, g_strdup(typed), spelled);
    return spelled;
}

static Device *get_tree_device(Speller *speller, Fields *fields, const char *typed, bool verbatim)
{
    const char *path = verbatim ? typed : g_hash_table_lookup(speller->paths, typed);
    if (path)
        return device_new_tree(path);

    g_autoptr(GError) fault = NULL;
    g_autofree char *spelled = spell_device(typed, &fault);
    if (!spelled || strlen(spelled) > LIMIT_NAME_BYTES) {
        fields_refuse(fields, "\"device\": %s", fault ? fault->message : "the path is over the limit of 64 KiB");
        return NULL;
    }
    return device_new_tree(remember(speller, speller->paths, typed, g_steal_pointer(&spelled)));
}

/* Those that `order` names, then any others as they come. The names are borrowed. */
static GPtrArray *order_tags(Fields *fields, json_t *tags, const json_t *order)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GHashTable) placed = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(order); i++) {
        const char *name = jsonl_word(json_array_get(order, i));
        if (!name)
            fields_refuse_value(fields, "tag_order", json_array_get(order, i), "the name of a tag");
        else if (json_object_get(tags, name) && g_hash_table_add(placed, (char *)name))
            g_ptr_array_add(names, (char *)name);
    }
    for (void *tag = json_object_iter(tags); tag; tag = json_object_iter_next(tags, tag))
        if (!g_hash_table_contains(placed, json_object_iter_key(tag)))
            g_ptr_array_add(names, (char *)json_object_iter_key(tag));
    return names;
}

static Device *get_table_device(Fields *fields, const char *table)
{
    const char *database = fields_name(fields, "database");
    json_t *tags = fields_get_typed(fields, "tags", JSON_OBJECT);
    g_autoptr(GPtrArray) names = order_tags(fields, tags, fields_get_typed(fields, "tag_order", JSON_ARRAY));
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < names->len; i++) {
        const json_t *json = json_object_get(tags, names->pdata[i]);
        char *value = json_is_null(json) ? NULL : fields_string_of(fields, "tags", json);
        g_ptr_array_add(values, value);
        if (strlen(names->pdata[i]) > LIMIT_NAME_BYTES || (value && strlen(value) > LIMIT_NAME_BYTES))
            fields_refuse(fields, "\"tags\": a name or value is over the limit of 64 KiB");
    }
    if (fields->fault)
        return NULL;
    return device_new_table(database, table, names->len, (const char *const *)names->pdata,
                            (const char *const *)values->pdata);
}

Device *names_get_device(Speller *speller, Fields *fields, bool *verbatim)
{
    const char *path = fields_name(fields, "device"), *table = fields_name(fields, "table");
    *verbatim = fields_flag(fields, "verbatim") || table;
    if (!path == !table)
        fields_refuse(fields, "the line needs either \"device\" or \"table\"");
    if (!path)
        return get_table_device(fields, table);
    return fields->fault ? NULL : get_tree_device(speller, fields, path, *verbatim);
}

static const char *spell_measurement(Speller *speller, const char *typed)
{
    const char *known = g_hash_table_lookup(speller->measurements, typed);
    return known ? known : remember(speller, speller->measurements, typed, path_spell_node(typed));
}

const char *names_get_measurement(Speller *speller, const char *typed, bool verbatim, GError **error)
{
    const char *name = verbatim ? typed : spell_measurement(speller, typed);
    if (*typed && strlen(name) <= LIMIT_NAME_BYTES)
        return name;
    g_set_error(error, PIPE_ERROR, PIPE_ERROR_DATA, "a measurement's name is %s",
                *typed ? "over the limit of 64 KiB" : "empty");
    return NULL;
}
