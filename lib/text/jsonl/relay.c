/* The line of a relayed request. Its scope and what it is about are for people and filters; only its body is read. */
#include "text/jsonl/parse.h"
#include "text/jsonl/writer.h"

bool jsonl_write_relay(JsonlWriter *writer, const Change *change, GError **error)
{
    const Relay *relay = change->relay;
    Bytes body = bytes_of(relay->body);
    g_autofree char *scopes = scopes_text(relay->scopes), *about = relay_describe(relay);
    g_autofree char *encoded = g_base64_encode(body.data, body.size);
    line_begin(writer->text, "change");
    line_put_string(writer->text, "change", change_kind_name(CHANGE_RELAY));
    line_put_string(writer->text, "scope", scopes);
    line_put_string(writer->text, "about", about);
    line_put_flag(writer->text, "confined", change->confined);
    line_put_integer(writer->text, "request", relay->type);
    line_put_string(writer->text, "body", encoded);
    line_end(writer->text);
    return writer->after_line(writer->context, 0, error);
}

/* GLib passes over what is no base64, so the bytes must give the same text again. */
static GBytes *decode(const char *text, GError **error)
{
    gsize size;
    g_autofree guchar *bytes = g_base64_decode(text ? text : "", &size);
    g_autofree char *again = g_base64_encode(bytes, size);
    return g_strcmp0(again, text) == 0 || fail(error, PIPE_ERROR_DATA, "\"body\" takes base64")
               ? g_bytes_new_take(g_steal_pointer(&bytes), size)
               : NULL;
}

Change *parse_relay(Fields *fields, GError **error)
{
    fields_get(fields, "scope");
    fields_get(fields, "about");
    bool confined = fields_flag(fields, "confined");
    int64_t type = fields_needed_integer(fields, "request");
    const char *encoded = jsonl_word(fields_get(fields, "body"));
    g_autoptr(GBytes) body = fields_finish(fields, error) ? decode(encoded, error) : NULL;
    return body ? change_new_relay((int)CLAMP(type, -1, INT16_MAX), body, confined, error) : NULL;
}
