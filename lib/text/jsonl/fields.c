#include "text/jsonl/fields.h"

#include "base/limits.h"

void line_begin(GString *text, const char *kind)
{
    g_string_append_printf(text, "{\"kind\":\"%s\"", kind);
}

void line_put_key(GString *text, const char *key)
{
    g_string_append_printf(text, ",\"%s\":", key);
}

void line_put_flag(GString *text, const char *key, bool flag)
{
    if (!flag)
        return;
    line_put_key(text, key);
    g_string_append(text, "true");
}

void line_put_integer(GString *text, const char *key, int64_t value)
{
    line_put_key(text, key);
    jsonl_put_integer(text, value);
}

void line_put_string(GString *text, const char *key, const char *string)
{
    if (!string)
        return;
    line_put_key(text, key);
    jsonl_put_text(text, bytes_of_string(string));
}

void line_put_strings(GString *text, const char *key, const char *const *strings, size_t count)
{
    if (count == 0)
        return;
    line_put_key(text, key);
    for (size_t i = 0; i < count; i++) {
        g_string_append_c(text, i ? ',' : '[');
        jsonl_put_text(text, bytes_of_string(strings[i]));
    }
    g_string_append_c(text, ']');
}

void line_end(GString *text)
{
    g_string_append(text, "}\n");
}

void fields_clear(Fields *fields)
{
    g_clear_error(&fields->fault);
    g_clear_pointer(&fields->object, json_decref);
}

void fields_refuse(Fields *fields, const char *format, ...)
{
    if (fields->fault)
        return;
    va_list arguments;
    va_start(arguments, format);
    fields->fault = g_error_new_valist(PIPE_ERROR, PIPE_ERROR_DATA, format, arguments);
    va_end(arguments);
}

static void name_fault(Fields *fields, const char *key)
{
    g_prefix_error(&fields->fault, "\"%s\": ", key);
}

void fields_refuse_value(Fields *fields, const char *key, const json_t *json, const char *wanted)
{
    if (!fields->fault && !jsonl_fail_value(json, wanted, &fields->fault))
        name_fault(fields, key);
}

json_t *fields_get(Fields *fields, const char *key)
{
    g_assert(fields->asked_count + 1 < FIELDS_MOST);
    fields->asked[fields->asked_count++] = key;
    json_t *json = json_object_get(fields->object, key);
    fields->found_count += json != NULL;
    return fields->fault || json_is_null(json) ? NULL : json;
}

json_t *fields_get_typed(Fields *fields, const char *key, json_type type)
{
    json_t *json = fields_get(fields, key);
    if (json && json_typeof(json) != type)
        fields_refuse_value(fields, key, json, type == JSON_OBJECT ? "an object" : "an array");
    return fields->fault ? NULL : json;
}

bool fields_flag(Fields *fields, const char *key)
{
    const json_t *json = fields_get(fields, key);
    if (json && !json_is_boolean(json))
        fields_refuse_value(fields, key, json, "true or false");
    return json_is_true(json);
}

static int64_t read_integer(Fields *fields, const char *key, bool needed)
{
    const json_t *json = fields_get(fields, key);
    int64_t value = 0;
    if (!fields->fault && (json || needed) && !jsonl_get_integer(json, &value, &fields->fault))
        name_fault(fields, key);
    return fields->fault ? 0 : value;
}

int64_t fields_integer(Fields *fields, const char *key)
{
    return read_integer(fields, key, false);
}

int64_t fields_needed_integer(Fields *fields, const char *key)
{
    return read_integer(fields, key, true);
}

const char *fields_name(Fields *fields, const char *key)
{
    const json_t *json = fields_get(fields, key);
    if (json && (!jsonl_word(json) || json_string_length(json) > LIMIT_NAME_BYTES))
        fields_refuse_value(fields, key, json, "a string of at most 64 KiB without a NUL");
    return fields->fault ? NULL : json_string_value(json);
}

char *fields_string_of(Fields *fields, const char *key, const json_t *json)
{
    g_autoptr(GByteArray) scratch = g_byte_array_new();
    Bytes bytes = { 0 };
    if (fields->fault)
        return NULL;
    if (!jsonl_get_text(json, scratch, &bytes, NULL) || memchr(bytes.data, '\0', bytes.size))
        fields_refuse_value(fields, key, json, "a string without a NUL");
    return fields->fault ? NULL : g_strndup((const char *)bytes.data, bytes.size);
}

char *fields_string(Fields *fields, const char *key)
{
    const json_t *json = fields_get(fields, key);
    return json ? fields_string_of(fields, key, json) : NULL;
}

void fields_strings(Fields *fields, const char *key, GPtrArray *strings)
{
    const json_t *array = fields_get_typed(fields, key, JSON_ARRAY);
    for (size_t i = 0; i < json_array_size(array) && !fields->fault; i++)
        g_ptr_array_add(strings, fields_string_of(fields, key, json_array_get(array, i)));
}

bool fields_finish(Fields *fields, GError **error)
{
    /* A misspelt key comes first, since it explains the fault of the missing one. */
    void *member = fields->found_count < json_object_size(fields->object) ? json_object_iter(fields->object) : NULL;
    for (; member; member = json_object_iter_next(fields->object, member)) {
        const char *key = json_object_iter_key(member);
        if (!g_strv_contains(fields->asked, key)) {
            g_autoptr(json_t) name = json_string(key);
            g_autofree char *known = g_strjoinv(", ", (char **)fields->asked);
            g_autofree char *wanted = g_strconcat("a member of such a line: ", known, NULL);
            return jsonl_fail_value(name, wanted, error);
        }
    }
    if (fields->fault)
        g_propagate_error(error, g_error_copy(fields->fault));
    return !fields->fault;
}
