/* The lines of changes. */
#include "text/jsonl/parse.h"
#include "text/jsonl/writer.h"

/* A delete that spares more is written as several, each for a part of its range. */
#define KEPT_IN_A_LINE 100000

static bool write_deletion(JsonlWriter *writer, const Deletion *deletion, GError **error)
{
    g_autoptr(GString) start = g_string_new(NULL);
    line_begin(start, "change");
    line_put_string(start, "change", "delete");
    if (!names_put(start, deletion->device, (const char *const *)&deletion->measurement, 1, error))
        return false;
    line_put_flag(start, "renamed", deletion->renamed);
    line_put_string(start, "measurement", deletion->measurement);

    GString *text = writer->text;
    const int64_t *kept = &g_array_index(deletion->kept, int64_t, 0);
    size_t count = deletion->kept->len;
    for (size_t from = 0; from == 0 || from < count; from += KEPT_IN_A_LINE) {
        size_t to = MIN(from + KEPT_IN_A_LINE, count);
        g_string_append(text, start->str);
        line_put_integer(text, "first", from == 0 ? deletion->times.first : kept[from]);
        line_put_integer(text, "last", to == count ? deletion->times.last : kept[to] - 1);
        for (size_t i = from; i < to; i++)
            jsonl_put_integer(g_string_append(text, i == from ? ",\"kept\":[" : ","), kept[i]);
        line_end(g_string_append(text, count ? "]" : ""));
        if (!writer->after_line(writer->context, 0, error))
            return false;
    }
    return true;
}

bool jsonl_write_change(JsonlWriter *writer, const Frame *frame, GError **error)
{
    if (frame->change && frame->change->relay)
        return jsonl_write_relay(writer, frame->change, error);
    return frame->change ? jsonl_write_catalog_change(writer, frame->change, error)
                         : write_deletion(writer, frame->deletion, error);
}

static bool get_kept(const json_t *kept, Deletion *deletion, GError **error)
{
    TimeRange rest = deletion->times;
    for (size_t i = 0; i < json_array_size(kept); i++) {
        int64_t time;
        if (!jsonl_get_integer(json_array_get(kept, i), &time, error))
            return fail_within(error, "\"kept\"");
        if (!range_holds(rest, time))
            return fail(error, PIPE_ERROR_DATA, "\"kept\" takes ascending times from \"first\" to \"last\"");
        g_array_append_val(deletion->kept, time);
        rest = range_after(rest, time);
    }
    return true;
}

static Deletion *parse_deletion(Fields *fields, Speller *speller, GError **error)
{
    bool verbatim;
    g_autoptr(Device) device = names_get_device(speller, fields, &verbatim);
    bool renamed = fields_flag(fields, "renamed");
    const char *typed = fields_name(fields, "measurement");
    TimeRange times;
    times.first = fields_needed_integer(fields, "first");
    times.last = fields_needed_integer(fields, "last");
    const json_t *kept = fields_get_typed(fields, "kept", JSON_ARRAY);
    if (range_is_empty(times))
        fields_refuse(fields, "\"first\" is after \"last\"");
    const char *measurement =
        fields_finish(fields, error) ? names_get_measurement(speller, typed ? typed : "", verbatim, error) : NULL;
    if (!measurement)
        return NULL;

    g_autoptr(Deletion) deletion = deletion_new(device, measurement, times);
    deletion->renamed = renamed;
    return get_kept(kept, deletion, error) ? g_steal_pointer(&deletion) : NULL;
}

bool parse_change(Fields *fields, Speller *speller, Frame *frame, GError **error)
{
    const json_t *change = fields_get(fields, "change");
    ChangeKind kind = CHANGE_DATABASE;
    while (kind < CHANGE_KINDS_END && g_strcmp0(jsonl_word(change), change_kind_name(kind)) != 0)
        kind++;
    if (kind == CHANGE_KINDS_END && g_strcmp0(jsonl_word(change), "delete") != 0)
        return jsonl_fail_value(change, "a change that this tspipe knows", error) || fail_within(error, "\"change\"");
    if (kind == CHANGE_RELAY)
        frame->change = parse_relay(fields, error);
    else if (kind < CHANGE_KINDS_END)
        frame->change = parse_catalog_change(fields, speller, kind, error);
    else
        frame->deletion = parse_deletion(fields, speller, error);
    if (!frame->change && !frame->deletion)
        return false;

    GByteArray *payload = g_byte_array_new();
    if (frame->change)
        change_write(frame->change, payload);
    else
        deletion_write(frame->deletion, payload);
    frame->payload = g_byte_array_free_to_bytes(payload);
    return true;
}
