/* Row lines as points. */
#include "text/jsonl/parse.h"

static void clear_value(gpointer data)
{
    LooseValue *value = data;
    g_free(value->name);
    g_bytes_unref(value->text);
}

static bool get_type(const json_t *stated, const json_t *json, DataType *type, GError **error)
{
    if (!stated || json_is_null(stated))
        return jsonl_guess_type(json, type, error);
    return (jsonl_word(stated) && type_parse(jsonl_word(stated), type)) ||
           jsonl_fail_value(stated, "one of IoTDB's types", error);
}

static bool get_value(const json_t *json, const json_t *stated, GByteArray *scratch, LooseValue *value, GError **error)
{
    Bytes text = { 0 };
    if (!get_type(stated, json, &value->type, error))
        return fail_within(error, "%s", value->name);
    if (!jsonl_get_value(json, value->type, &value->cell, scratch, &text, error))
        return fail_within(error, "%s (%s)", value->name, type_name(value->type));
    if (type_is_text(value->type))
        value->text = g_bytes_new(text.data, text.size);
    return true;
}

/* Distinct keys can only meet where IoTDB spells one of them otherwise: 1 and `1`. */
static bool check_distinct(const GArray *values, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < values->len; i++) {
        char *name = g_array_index(values, LooseValue, i).name;
        if (!g_hash_table_add(names, name))
            return fail(error, PIPE_ERROR_DATA, "%s: the row has two spellings of this name", name);
    }
    return true;
}

bool parse_row(Fields *fields, Speller *speller, Gather *gather, GError **error)
{
    bool verbatim;
    g_autoptr(Device) device = names_get_device(speller, fields, &verbatim);
    g_autoptr(GArray) loose = g_array_new(false, false, sizeof(LooseValue));
    g_array_set_clear_func(loose, clear_value);
    LooseRow row = { .device = device, .values = loose };
    row.aligned = fields_flag(fields, "aligned") || (device && device->table);
    row.renamed = fields_flag(fields, "renamed");
    row.time = fields_needed_integer(fields, "time");
    json_t *values = fields_get_typed(fields, "values", JSON_OBJECT);
    const json_t *types = fields_get_typed(fields, "types", JSON_OBJECT);
    if (!values)
        fields_refuse_value(fields, "values", NULL, "an object");
    if (!fields_finish(fields, error))
        return false;

    g_autoptr(GByteArray) scratch = g_byte_array_new();
    bool respelled = false;
    for (void *member = json_object_iter(values); member; member = json_object_iter_next(values, member)) {
        const char *key = json_object_iter_key(member);
        const json_t *json = json_object_iter_value(member);
        if (json_is_null(json))
            continue;
        LooseValue value = { .name = g_strdup(names_get_measurement(speller, key, verbatim, error)) };
        bool sound = value.name && get_value(json, json_object_get(types, key), scratch, &value, error);
        g_array_append_val(loose, value);
        if (!sound)
            return false;
        respelled |= !g_str_equal(key, value.name);
    }
    return (!respelled || check_distinct(loose, error)) && gather_add(gather, &row, error);
}
