/* The lines around the data: header, mark, end and failure. */
#include "base/limits.h"
#include "text/jsonl/parse.h"
#include "text/jsonl/writer.h"
#include "text/value.h"

#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

static void put_list(GString *text, const char *key, const GPtrArray *strings)
{
    line_put_strings(text, key, (const char *const *)strings->pdata, strings->len);
}

static void put_unless_zero(GString *text, const char *key, int64_t value)
{
    if (value != 0)
        line_put_integer(text, key, value);
}

void jsonl_write_header(JsonlWriter *writer, const Header *header)
{
    GString *text = writer->text;
    writer->marks = 0;
    line_begin(text, "header");
    line_put_integer(text, "version", STREAM_VERSION);
    line_put_string(text, "precision", header->precision ? precision_name(header->precision) : NULL);
    line_put_string(text, "source", header->source);
    line_put_string(text, "identity", header->identity);
    line_put_string(text, "cluster_id", header->cluster_id);
    put_list(text, "endpoints", header->endpoints);
    put_list(text, "steps", header->steps);
    put_list(text, "renames", header->renames);
    line_put_flag(text, "following", header->following);
    line_put_string(text, "run", header->run);
    line_put_string(text, "generation", header->generation);
    line_put_string(text, "target", header->target);
    line_end(text);
}

Header *parse_header(Fields *fields, GError **error)
{
    int64_t version = fields_integer(fields, "version");
    if (version != 0 && version != STREAM_VERSION) {
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_DATA,
                    "the stream has format version %" G_GINT64_FORMAT ", and this tspipe reads version %d", version,
                    STREAM_VERSION);
        return NULL;
    }

    g_autoptr(Header) header = header_new();
    const json_t *precision = fields_get(fields, "precision");
    header->precision = jsonl_word(precision) ? precision_parse(jsonl_word(precision)) : PRECISION_UNKNOWN;
    if (precision && header->precision == PRECISION_UNKNOWN)
        fields_refuse_value(fields, "precision", precision, "ms, us or ns");
    header->source = fields_string(fields, "source");
    header->identity = fields_string(fields, "identity");
    header->cluster_id = g_strdup(fields_name(fields, "cluster_id"));
    fields_strings(fields, "endpoints", header->endpoints);
    fields_strings(fields, "steps", header->steps);
    fields_strings(fields, "renames", header->renames);
    header->following = fields_flag(fields, "following");
    header->run = g_strdup(fields_name(fields, "run"));
    header->generation = g_strdup(fields_name(fields, "generation"));
    header->target = fields_string(fields, "target");

    if (header->renames->len % 2)
        fields_refuse(fields, "\"renames\" takes pairs of an old and a new path");
    if (!header->run != !header->generation || (header->run && !header->identity))
        fields_refuse(fields, "\"run\" and \"generation\" go together, and need \"identity\"");
    if (header->target && strlen(header->target) > LIMIT_NAME_BYTES)
        fields_refuse(fields, "\"target\" is over the limit of 64 KiB");
    return fields_finish(fields, error) ? g_steal_pointer(&header) : NULL;
}

/* One string, since no program has a use for its parts and there may be very many. */
static void put_updates(GString *text, const GArray *updates)
{
    if (updates->len == 0)
        return;
    line_put_key(text, "updates");
    for (size_t i = 0; i < updates->len; i++) {
        const Update *update = &g_array_index(updates, Update, i);
        g_string_append_c(text, i ? ' ' : '"');
        text_append_hex(text, bytes_of(update->key));
        if (update->value)
            text_append_hex(g_string_append_c(text, '='), bytes_of(update->value));
    }
    g_string_append_c(text, '"');
}

static bool get_updates(const char *next, Mark *mark)
{
    g_autoptr(GByteArray) key = g_byte_array_new();
    g_autoptr(GByteArray) value = g_byte_array_new();
    while (*next) {
        size_t length = strchrnul(next, ' ') - next;
        const char *equals = memchr(next, '=', length);
        Bytes key_digits = { (const uint8_t *)next, equals ? (size_t)(equals - next) : length };
        Bytes value_digits = { (const uint8_t *)next + key_digits.size + 1, equals ? length - key_digits.size - 1 : 0 };
        if (key_digits.size == 0 || !text_parse_hex(key_digits, g_byte_array_set_size(key, 0)) ||
            !text_parse_hex(value_digits, g_byte_array_set_size(value, 0)))
            return false;
        Bytes bytes = bytes_of_array(value);
        mark_add_update(mark, bytes_of_array(key), equals ? &bytes : NULL);
        next += length + (next[length] == ' ');
    }
    return true;
}

void jsonl_write_mark(JsonlWriter *writer, const Mark *mark)
{
    GString *text = writer->text;
    line_begin(text, "mark");
    line_put_integer(text, "number", ++writer->marks);
    line_put_flag(text, "intent", mark->intent);
    put_unless_zero(text, "done", (int64_t)mark->done);
    put_unless_zero(text, "total", (int64_t)mark->total);
    put_unless_zero(text, "complete_at", mark->complete_at);
    put_unless_zero(text, "backlog", (int64_t)mark->backlog);
    line_put_string(text, "trouble", mark->trouble);
    put_updates(text, mark->updates);
    line_end(text);
}

Mark *parse_mark(Fields *fields, int64_t *number, GError **error)
{
    g_autoptr(Mark) mark = mark_new();
    *number = fields_integer(fields, "number");
    mark->intent = fields_flag(fields, "intent");
    mark->done = (uint64_t)fields_integer(fields, "done");
    mark->total = (uint64_t)fields_integer(fields, "total");
    mark->complete_at = fields_integer(fields, "complete_at");
    mark->backlog = (uint64_t)fields_integer(fields, "backlog");
    mark->trouble = fields_string(fields, "trouble");
    const json_t *updates = fields_get(fields, "updates");
    if (updates && !(jsonl_word(updates) && get_updates(jsonl_word(updates), mark)))
        fields_refuse_value(fields, "updates", updates, "what pipe-dump wrote");
    if (mark->complete_at < 0)
        fields_refuse(fields, "\"complete_at\" is negative");
    return fields_finish(fields, error) ? g_steal_pointer(&mark) : NULL;
}

void jsonl_write_end(JsonlWriter *writer, bool more)
{
    line_begin(writer->text, "end");
    put_unless_zero(writer->text, "marks", writer->marks);
    line_put_flag(writer->text, "more", more);
    line_end(writer->text);
}

bool parse_end(Fields *fields, int64_t *marks, bool *more, GError **error)
{
    *marks = fields_integer(fields, "marks");
    *more = fields_flag(fields, "more");
    return fields_finish(fields, error);
}

int64_t jsonl_audience(int fd)
{
    struct stat link, messages;
    if (fstat(fd, &link) != 0 || !S_ISFIFO(link.st_mode) || fstat(STDERR_FILENO, &messages) != 0)
        return 0;
    const uint64_t facts[] = { (uint64_t)getpgrp(), messages.st_dev, messages.st_ino };
    return (int64_t)(XXH3_64bits(facts, sizeof facts) | 1);
}

void jsonl_write_failure(JsonlWriter *writer, const char *tool, const GError *failure, int64_t audience)
{
    line_begin(writer->text, "failure");
    line_put_integer(writer->text, "status", error_status(failure));
    line_put_string(writer->text, "tool", tool);
    line_put_string(writer->text, "reason", failure->message);
    put_unless_zero(writer->text, "shown_to", audience);
    line_end(writer->text);
}

bool parse_failure(Fields *fields, End *end, GError **error)
{
    int64_t status = fields_needed_integer(fields, "status");
    end->status = (uint8_t)status;
    const char *tool = fields_name(fields, "tool");
    end->tool = g_strdup(tool ? tool : "the program before");
    end->reason = fields_string(fields, "reason");
    end->audience = (uint64_t)fields_integer(fields, "shown_to");
    if (status < 1 || status > UINT8_MAX || !end->reason)
        fields_refuse(fields, "a failure needs a \"status\" from 1 to 255 and a \"reason\"");
    return fields_finish(fields, error);
}

bool jsonl_write_frame(JsonlWriter *writer, const Frame *frame, GError **error)
{
    if (frame->header)
        jsonl_write_header(writer, frame->header);
    if (frame->mark)
        jsonl_write_mark(writer, frame->mark);
    if (frame->points)
        return jsonl_write_points(writer, frame->points, error);
    return frame->kind != FRAME_CHANGE || jsonl_write_change(writer, frame, error);
}
