/* Every kind of catalogue change but a relay has the one layout, with what does not go with the kind left empty. Those
 * of the table model have some more at the end. */
#include "stream/layout.h"

enum {
    FLAG_DROP = 1 << 0,
    FLAG_RENAMED = 1 << 1,
    FLAG_ALIGNED = 1 << 2,
    FLAG_VACATED = 1 << 3,
    FLAG_GRANT_OPTION = 1 << 4,
    FLAG_CONFINED = 1 << 5,
    FLAG_FORCED = 1 << 6,
    FLAG_IMPLIED = 1 << 7
};

static void write_form(Form form, GByteArray *out)
{
    put_u8(out, (uint8_t)form.type);
    put_u8(out, (uint8_t)form.encoding);
    put_u8(out, (uint8_t)form.compression);
}

static Form read_form(Cursor *in)
{
    Form form;
    form.type = cursor_u8(in);
    form.encoding = cursor_u8(in);
    form.compression = cursor_u8(in);
    return form;
}

static void write_texts(GStrv texts, GByteArray *out)
{
    put_uvarint(out, texts ? g_strv_length(texts) : 0);
    for (; texts && *texts; texts++)
        put_var_string(out, *texts);
}

/* A tag's value is not held to the limit on names. */
static GStrv read_texts(Cursor *in)
{
    size_t count = cursor_count(in, (int64_t)cursor_uvarint(in), 1);
    GStrv texts = count ? g_new0(char *, count + 1) : NULL;
    for (size_t i = 0; i < count && !in->broken; i++) {
        Bytes text = cursor_var_bytes(in);
        if (text.data && !memchr(text.data, 0, text.size))
            texts[i] = g_strndup((const char *)text.data, text.size);
        else
            cursor_break(in);
    }
    return texts;
}

static void write_table_part(const Change *change, GByteArray *out)
{
    put_var_string(out, change->database);
    put_var_string(out, change->table);
    put_var_string(out, change->comment);
    put_uvarint(out, change_column_count(change));
    for (size_t i = 0; i < change_column_count(change); i++) {
        const TableColumn *column = change_column(change, i);
        put_var_string(out, column->name);
        put_u8(out, (uint8_t)column->role);
        put_u8(out, (uint8_t)column->type);
        put_var_string(out, column->comment);
    }
    if (change->device)
        device_write(change->device, out);
}

static void read_table_part(Cursor *in, Change *change)
{
    change->database = cursor_var_string(in);
    change->table = cursor_var_string(in);
    change->comment = cursor_var_string(in);
    for (size_t left = cursor_count(in, (int64_t)cursor_uvarint(in), 4); left > 0; left--) {
        g_autofree char *name = cursor_var_name(in);
        ColumnRole role = cursor_u8(in);
        DataType type = cursor_u8(in);
        g_autofree char *comment = cursor_var_string(in);
        change_add_column(change, (TableColumn){ name, role, type, comment });
    }
    if (change->kind == CHANGE_DEVICE || change->kind == CHANGE_VALUES)
        change->device = device_read(in);
}

static void write_relay(const Change *change, GByteArray *out)
{
    put_u8(out, change->confined * FLAG_CONFINED);
    put_i16(out, (int16_t)change->relay->type);
    put_bytes(out, bytes_of(change->relay->body));
}

static Change *read_relay(Cursor *in, GError **error)
{
    uint8_t flags = cursor_u8(in);
    int type = cursor_i16(in);
    if (in->broken || (flags & ~FLAG_CONFINED)) {
        fail_malformed(in, "change", error);
        return NULL;
    }
    g_autoptr(GBytes) body = g_bytes_new(in->next, in->left);
    return change_new_relay(type, body, flags, error);
}

void change_write(const Change *change, GByteArray *out)
{
    put_u8(out, (uint8_t)change->kind);
    if (change->relay) {
        write_relay(change, out);
        return;
    }
    put_u8(out, change->drop * FLAG_DROP | change->renamed * FLAG_RENAMED | change->aligned * FLAG_ALIGNED |
                    change->vacated * FLAG_VACATED | change->grant_option * FLAG_GRANT_OPTION |
                    change->confined * FLAG_CONFINED | change->forced * FLAG_FORCED | change->implied * FLAG_IMPLIED);
    const char *names[] = { change->path, change->name, change->user, change->role, change->alias };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        put_var_string(out, names[i]);
    write_form(change->form, out);
    put_svarint(out, change->ttl_ms);
    put_uvarint(out, change->inherited);
    write_texts(change->tags, out);
    write_texts(change->attributes, out);
    write_texts(change->removed, out);

    put_uvarint(out, change_field_count(change));
    for (size_t i = 0; i < change_field_count(change); i++) {
        const Field *field = &g_array_index(change->fields, Field, i);
        put_var_string(out, field->name);
        write_form(field->form, out);
    }
    put_uvarint(out, change_sent_count(change));
    for (size_t i = 0; i < change_sent_count(change); i++) {
        const Sent *sent = &g_array_index(change->sent, Sent, i);
        put_i64(out, sent->times.first);
        put_i64(out, sent->times.last);
        put_uvarint(out, sent->count);
        put_f64(out, sent->sum);
        put_f64(out, sent->magnitude);
    }
    if (change_is_in_tables(change->kind))
        write_table_part(change, out);
}

static void read_flags(Cursor *in, Change *change)
{
    uint8_t flags = cursor_u8(in);
    change->drop = flags & FLAG_DROP;
    change->renamed = flags & FLAG_RENAMED;
    change->aligned = flags & FLAG_ALIGNED;
    change->vacated = flags & FLAG_VACATED;
    change->grant_option = flags & FLAG_GRANT_OPTION;
    change->confined = flags & FLAG_CONFINED;
    change->forced = flags & FLAG_FORCED;
    change->implied = flags & FLAG_IMPLIED;
}

static void read_lists(Cursor *in, Change *change)
{
    change->tags = read_texts(in);
    change->attributes = read_texts(in);
    change->removed = read_texts(in);
    for (size_t left = cursor_count(in, (int64_t)cursor_uvarint(in), 4); left > 0; left--) {
        g_autofree char *name = cursor_var_name(in);
        change_add_field(change, name, read_form(in));
    }
    for (size_t left = cursor_count(in, (int64_t)cursor_uvarint(in), 33); left > 0; left--) {
        Sent sent;
        sent.times.first = cursor_i64(in);
        sent.times.last = cursor_i64(in);
        sent.count = cursor_uvarint(in);
        sent.sum = cursor_f64(in);
        sent.magnitude = cursor_f64(in);
        change_add_sent(change, sent);
    }
}

bool payload_is_catalog_change(Bytes payload)
{
    return payload.size > 0 && change_kind_name(payload.data[0]);
}

Change *change_read(Bytes payload, GError **error)
{
    Cursor in = cursor_over(payload);
    g_autoptr(Change) change = change_new(cursor_u8(&in), NULL);
    if (change->kind == CHANGE_RELAY)
        return read_relay(&in, error);
    read_flags(&in, change);
    char **names[] = { &change->path, &change->name, &change->user, &change->role, &change->alias };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        *names[i] = cursor_var_string(&in);
    change->form = read_form(&in);
    change->ttl_ms = cursor_svarint(&in);
    uint64_t inherited = cursor_uvarint(&in);
    change->inherited = (uint32_t)inherited;
    read_lists(&in, change);
    if (change_is_in_tables(change->kind))
        read_table_part(&in, change);

    const char *fault = cursor_finished(&in) && inherited <= INT32_MAX ? change_fault(change) : "it does not parse";
    if (fault)
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_DATA, "malformed change: %s", fault);
    return fault ? NULL : g_steal_pointer(&change);
}
