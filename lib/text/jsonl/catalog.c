/* The lines of changes to the catalogue. */
#include "model/path.h"
#include "text/jsonl/parse.h"
#include "text/jsonl/writer.h"

#include <math.h>

/* --- Writing --- */

static void put_form(GString *text, Form form)
{
    g_string_append_printf(text, "\"type\":\"%s\",\"encoding\":\"%s\",\"compression\":\"%s\"", type_name(form.type),
                           encoding_name(form.encoding), compression_name(form.compression));
}

static void put_pairs(GString *text, const char *key, GStrv pairs)
{
    if (!pairs || !*pairs)
        return;
    line_put_key(text, key);
    for (size_t i = 0; pairs[i]; i++)
        jsonl_put_text(g_string_append_c(text, i == 0 ? '{' : i % 2 ? ':' : ','), bytes_of_string(pairs[i]));
    g_string_append_c(text, '}');
}

static void put_fields(GString *text, const Change *change)
{
    for (size_t i = 0; i < change_field_count(change); i++) {
        const Field *field = &g_array_index(change->fields, Field, i);
        jsonl_put_text(g_string_append(text, i ? ",{\"name\":" : ",\"fields\":[{\"name\":"),
                       bytes_of_string(field->name));
        put_form(g_string_append_c(text, ','), field->form);
        g_string_append(text, i + 1 < change_field_count(change) ? "}" : "}]");
    }
}

static void put_sent(GString *text, const Change *change)
{
    for (size_t i = 0; i < change_sent_count(change); i++) {
        const Sent *sent = &g_array_index(change->sent, Sent, i);
        jsonl_put_integer(g_string_append(text, i ? ",{\"first\":" : ",\"sent\":[{\"first\":"), sent->times.first);
        line_put_integer(text, "last", sent->times.last);
        line_put_integer(text, "count", (int64_t)sent->count);
        if (isfinite(sent->sum) && isfinite(sent->magnitude))
            g_string_append_printf(text, ",\"sum\":%.17e,\"magnitude\":%.17e", sent->sum, sent->magnitude);
        g_string_append(text, i + 1 < change_sent_count(change) ? "}" : "}]");
    }
}

static void put_columns(GString *text, const Change *change)
{
    for (size_t i = 0; i < change_column_count(change); i++) {
        const TableColumn *column = change_column(change, i);
        jsonl_put_text(g_string_append(text, i ? ",{\"name\":" : ",\"columns\":[{\"name\":"),
                       bytes_of_string(column->name));
        line_put_string(text, "category", column_role_name(column->role));
        line_put_string(text, "type", type_name(column->type));
        line_put_string(text, "comment", column->comment);
        g_string_append(text, i + 1 < change_column_count(change) ? "}" : "}]");
    }
}

static bool put_place(GString *text, const Change *change, GError **error)
{
    if (change->device)
        return names_put(text, change->device, NULL, 0, error);
    line_put_string(text, "path", change->path);
    line_put_string(text, "database", change->database);
    line_put_string(text, "table", change->table);
    return true;
}

bool jsonl_write_catalog_change(JsonlWriter *writer, const Change *change, GError **error)
{
    GString *text = writer->text;
    line_begin(text, "change");
    line_put_string(text, "change", change_kind_name(change->kind));
    line_put_flag(text, "drop", change->drop);
    if (!put_place(text, change, error))
        return false;
    line_put_string(text, "name", change->name);
    line_put_string(text, "user", change->user);
    line_put_string(text, "role", change->role);
    line_put_flag(text, "renamed", change->renamed);
    line_put_flag(text, "aligned", change->aligned);
    if (change->kind == CHANGE_SERIES)
        put_form(g_string_append_c(text, ','), change->form);
    line_put_string(text, "alias", change->alias);
    put_pairs(text, "tags", change->tags);
    put_pairs(text, "attributes", change->attributes);
    if (change->removed)
        line_put_strings(text, "removed", (const char *const *)change->removed, g_strv_length(change->removed));
    put_fields(text, change);
    line_put_string(text, "comment", change->comment);
    put_columns(text, change);
    put_sent(text, change);
    if (change->kind == CHANGE_TTL || change->kind == CHANGE_TABLE_TTL)
        line_put_integer(text, "ms", change->ttl_ms);
    if (change->inherited)
        line_put_integer(text, "inherited", change->inherited);
    line_put_flag(text, "vacated", change->vacated);
    line_put_flag(text, "grant_option", change->grant_option);
    line_put_flag(text, "confined", change->confined);
    line_put_flag(text, "implied", change->implied);
    line_put_flag(text, "forced", change->forced);
    line_end(text);
    return writer->after_line(writer->context, 0, error);
}

/* --- Reading --- */

static Form get_form(Fields *fields)
{
    const char *type = fields_name(fields, "type"), *encoding = fields_name(fields, "encoding");
    const char *compression = fields_name(fields, "compression");
    Form form = { 0 };
    if (!type || !encoding || !compression || !type_parse(type, &form.type) ||
        !encoding_parse(encoding, &form.encoding) || !compression_parse(compression, &form.compression))
        fields_refuse(fields, "\"type\", \"encoding\" and \"compression\" each take one of IoTDB's names");
    return form;
}

static GStrv finish_texts(GPtrArray *texts)
{
    if (texts->len == 0)
        return NULL;
    g_ptr_array_add(texts, NULL);
    return (GStrv)g_ptr_array_steal(texts, NULL);
}

static GStrv get_pairs(Fields *fields, const char *key)
{
    g_autoptr(GPtrArray) pairs = g_ptr_array_new();
    json_t *object = fields_get_typed(fields, key, JSON_OBJECT);
    for (void *each = json_object_iter(object); each; each = json_object_iter_next(object, each)) {
        char *value = fields_string_of(fields, key, json_object_iter_value(each));
        g_ptr_array_add(pairs, g_strdup(json_object_iter_key(each)));
        g_ptr_array_add(pairs, value ? value : g_strdup(""));
    }
    return finish_texts(pairs);
}

static void get_field(Fields *fields, Change *change)
{
    const char *name = fields_name(fields, "name");
    change_add_field(change, name ? name : "", get_form(fields));
}

static void get_sent(Fields *fields, Change *change)
{
    Sent sent;
    sent.times.first = fields_needed_integer(fields, "first");
    sent.times.last = fields_needed_integer(fields, "last");
    sent.count = (uint64_t)fields_needed_integer(fields, "count");
    const json_t *sum = fields_get(fields, "sum");
    sent.sum = json_is_number(sum) ? json_number_value(sum) : NAN;
    sent.magnitude = json_number_value(fields_get(fields, "magnitude"));
    change_add_sent(change, sent);
}

static void get_objects(Fields *fields, const char *key, void (*get)(Fields *fields, Change *change), Change *change)
{
    const json_t *array = fields_get_typed(fields, key, JSON_ARRAY);
    for (size_t i = 0; i < json_array_size(array); i++) {
        json_t *element = json_array_get(array, i);
        if (!json_is_object(element)) {
            fields_refuse_value(fields, key, element, "an object");
            return;
        }
        g_auto(Fields) inner = { .object = json_incref(element) };
        g_autoptr(GError) fault = NULL;
        get(&inner, change);
        if (!fields_finish(&inner, &fault))
            fields_refuse(fields, "\"%s\": %s", key, fault->message);
    }
}

static GStrv get_removed(Fields *fields)
{
    g_autoptr(GPtrArray) removed = g_ptr_array_new_with_free_func(g_free);
    fields_strings(fields, "removed", removed);
    return finish_texts(removed);
}

static void get_series(Fields *fields, Change *change)
{
    change->aligned = fields_flag(fields, "aligned");
    change->form = get_form(fields);
    change->alias = g_strdup(fields_name(fields, "alias"));
    change->tags = get_pairs(fields, "tags");
    change->attributes = get_pairs(fields, "attributes");
    change->removed = get_removed(fields);
    get_objects(fields, "sent", get_sent, change);
}

static void get_others(Fields *fields, Change *change)
{
    change->name = g_strdup(fields_name(fields, "name"));
    change->user = g_strdup(fields_name(fields, "user"));
    change->role = g_strdup(fields_name(fields, "role"));
    if (change->kind == CHANGE_TEMPLATE) {
        change->aligned = fields_flag(fields, "aligned");
        get_objects(fields, "fields", get_field, change);
    } else if (change->kind == CHANGE_TTL) {
        change->ttl_ms = fields_needed_integer(fields, "ms");
        int64_t inherited = fields_integer(fields, "inherited");
        change->inherited = (uint32_t)CLAMP(inherited, 0, INT32_MAX);
        change->vacated = fields_flag(fields, "vacated");
    }
    change->grant_option =
        (change->kind == CHANGE_GRANT || change->kind == CHANGE_TABLE_GRANT) && fields_flag(fields, "grant_option");
    change->confined = change->kind == CHANGE_MEMBER && fields_flag(fields, "confined");
}

static void get_column(Fields *fields, Change *change)
{
    TableColumn column = { .name = (char *)fields_name(fields, "name"),
                           .comment = (char *)fields_name(fields, "comment") };
    const char *category = fields_name(fields, "category"), *type = fields_name(fields, "type");
    if (!category || !type || !column_role_parse(category, &column.role) || !type_parse(type, &column.type))
        fields_refuse(fields, "\"category\" and \"type\" each take one of IoTDB's names");
    change_add_column(change, column);
}

static void get_device(Fields *fields, Speller *speller, Change *change)
{
    bool verbatim;
    change->device = names_get_device(speller, fields, &verbatim);
    change->database = change->device ? g_strdup(change->device->database) : NULL;
    change->table = change->device ? g_strdup(change->device->table) : NULL;
    change->name = g_strdup(fields_name(fields, "name"));
    change->attributes = get_pairs(fields, "attributes");
    change->removed = get_removed(fields);
    get_objects(fields, "sent", get_sent, change);
}

static void get_in_tables(Fields *fields, Change *change)
{
    get_others(fields, change);
    change->database = g_strdup(fields_name(fields, "database"));
    change->table = g_strdup(fields_name(fields, "table"));
    if (change->kind == CHANGE_TABLE_TTL)
        change->ttl_ms = fields_needed_integer(fields, "ms");
    if (change->kind != CHANGE_TABLE)
        return;
    change->comment = g_strdup(fields_name(fields, "comment"));
    get_objects(fields, "columns", get_column, change);
    change->removed = get_removed(fields);
    change->implied = fields_flag(fields, "implied");
}

/* As in a row, so that a series and its points keep one name. */
static char *respell(const char *path)
{
    g_autofree char *stem = path ? rule_stem(path) : NULL, *spelled = path ? path_parse(stem, NULL) : NULL;
    return spelled ? g_strconcat(spelled, path + strlen(stem), NULL) : g_strdup(path);
}

Change *parse_catalog_change(Fields *fields, Speller *speller, ChangeKind kind, GError **error)
{
    g_autoptr(Change) change = change_new(kind, NULL);
    change->drop = fields_flag(fields, "drop");
    change->renamed = fields_flag(fields, "renamed");
    change->path = respell(fields_name(fields, "path"));
    change->forced = fields_flag(fields, "forced");
    if (kind == CHANGE_DEVICE || kind == CHANGE_VALUES)
        get_device(fields, speller, change);
    else
        (kind == CHANGE_SERIES ? get_series : change_is_in_tables(kind) ? get_in_tables : get_others)(fields, change);
    if (!fields_finish(fields, error))
        return NULL;
    const char *fault = change_fault(change);
    if (fault)
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_DATA, "not a sound %s: %s", change_kind_name(kind), fault);
    return fault ? NULL : g_steal_pointer(&change);
}
