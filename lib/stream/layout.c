#include "stream/layout.h"

#include "base/limits.h"

#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>
/* Where the library has it, this picks the processor's widest vectors at run time. The hash is the same. */
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

enum {
    HEAD_CHECKED_SIZE = FRAME_HEAD_SIZE - 4,
    CHANGE_DELETE = 1
};

uint64_t payload_checksum(Bytes payload)
{
    return XXH3_64bits(payload.data, payload.size);
}

void frame_head_write(const FrameHead *head, uint8_t out[FRAME_HEAD_SIZE])
{
    out[0] = head->kind;
    store_be32(out + 1, head->size);
    store_be64(out + 5, head->sequence);
    store_be64(out + 13, head->checksum);
    store_be32(out + HEAD_CHECKED_SIZE, (uint32_t)XXH3_64bits(out, HEAD_CHECKED_SIZE));
}

bool frame_head_read(FrameHead *head, const uint8_t in[FRAME_HEAD_SIZE])
{
    *head = (FrameHead){ in[0], load_be32(in + 1), load_be64(in + 5), load_be64(in + 13) };
    return load_be32(in + HEAD_CHECKED_SIZE) == (uint32_t)XXH3_64bits(in, HEAD_CHECKED_SIZE);
}

uint64_t failure_audience(int fd)
{
    struct stat link, messages;
    if (fstat(fd, &link) != 0 || !S_ISFIFO(link.st_mode) || fstat(STDERR_FILENO, &messages) != 0)
        return 0;
    const uint64_t facts[] = { link.st_dev, link.st_ino, messages.st_dev, messages.st_ino };
    return XXH3_64bits(facts, sizeof facts) | 1;
}

bool fail_malformed(const Cursor *in, const char *what, GError **error)
{
    if (in->name_too_long)
        return fail(error, PIPE_ERROR_DATA, "a name in the %s is over the limit of %zu bytes", what, LIMIT_NAME_BYTES);
    return fail(error, PIPE_ERROR_DATA, "malformed %s", what);
}

static bool check_finished(const Cursor *in, const char *what, GError **error)
{
    return cursor_finished(in) || fail_malformed(in, what, error);
}

/* Free text, which is not held to the limit on names. */
static char *read_text(Cursor *in)
{
    Bytes text = cursor_var_bytes(in);
    return text.data ? g_strndup((const char *)text.data, text.size) : NULL;
}

static void write_strings(const GPtrArray *strings, GByteArray *out)
{
    put_uvarint(out, strings->len);
    for (size_t i = 0; i < strings->len; i++)
        put_var_string(out, strings->pdata[i]);
}

static void read_strings(Cursor *in, GPtrArray *strings)
{
    for (size_t left = cursor_count(in, (int64_t)cursor_uvarint(in), 1); left > 0 && !in->broken; left--) {
        char *string = read_text(in);
        if (string)
            g_ptr_array_add(strings, string);
        else
            cursor_break(in);
    }
}

void stream_header_write(const Header *header, GByteArray *out)
{
    put_var_string(out, header->source);
    put_var_string(out, header->identity);
    put_var_string(out, header->cluster_id);
    write_strings(header->endpoints, out);
    put_u8(out, (uint8_t)header->precision);
    put_u8(out, header->following);
    write_strings(header->steps, out);
    write_strings(header->renames, out);
    put_var_string(out, header->run);
    put_var_string(out, header->generation);
    put_var_string(out, header->target);
}

Header *stream_header_read(Bytes payload, GError **error)
{
    Cursor in = cursor_over(payload);
    g_autoptr(Header) header = header_new();
    header->source = read_text(&in);
    header->identity = read_text(&in);
    header->cluster_id = cursor_var_string(&in);
    read_strings(&in, header->endpoints);
    uint8_t precision = cursor_u8(&in), following = cursor_u8(&in);
    read_strings(&in, header->steps);
    read_strings(&in, header->renames);
    header->run = cursor_var_string(&in);
    header->generation = cursor_var_string(&in);
    header->target = cursor_var_string(&in);

    bool tracked = header->run != NULL;
    if (precision > PRECISION_NS || following > 1 || header->renames->len % 2 ||
        tracked != (header->generation != NULL) || (tracked && !header->identity))
        cursor_break(&in);
    header->precision = (Precision)precision;
    header->following = following;
    return check_finished(&in, "header", error) ? g_steal_pointer(&header) : NULL;
}

void deletion_write(const Deletion *deletion, GByteArray *out)
{
    put_u8(out, CHANGE_DELETE);
    device_write(deletion->device, out);
    put_u8(out, deletion->renamed);
    put_var_string(out, deletion->measurement);
    put_i64(out, deletion->times.first);
    put_i64(out, deletion->times.last);
    put_uvarint(out, deletion->kept->len);
    uint64_t previous = (uint64_t)deletion->times.first;
    for (size_t i = 0; i < deletion->kept->len; i++) {
        uint64_t time = (uint64_t)g_array_index(deletion->kept, int64_t, i);
        put_uvarint(out, time - previous);
        previous = time;
    }
}

static void read_kept(Cursor *in, Deletion *deletion)
{
    int64_t time = deletion->times.first;
    for (size_t left = cursor_count(in, (int64_t)cursor_uvarint(in), 1); left > 0; left--) {
        uint64_t step = cursor_uvarint(in);
        if (step > (uint64_t)deletion->times.last - (uint64_t)time || (step == 0 && deletion->kept->len > 0)) {
            cursor_break(in);
            return;
        }
        time = (int64_t)((uint64_t)time + step);
        g_array_append_val(deletion->kept, time);
    }
}

Deletion *deletion_read(Bytes payload, GError **error)
{
    Cursor in = cursor_over(payload);
    uint8_t kind = cursor_u8(&in);
    if (kind != CHANGE_DELETE) {
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_DATA, "a change of kind %u needs a newer tspipe", kind);
        return NULL;
    }

    g_autoptr(Device) device = device_read(&in);
    uint8_t renamed = cursor_u8(&in);
    g_autofree char *measurement = cursor_var_name(&in);
    TimeRange times;
    times.first = cursor_i64(&in);
    times.last = cursor_i64(&in);
    g_autoptr(Deletion) deletion = NULL;
    if (in.broken || renamed > 1 || range_is_empty(times)) {
        cursor_break(&in);
    } else {
        deletion = deletion_new(device, measurement, times);
        deletion->renamed = renamed;
        read_kept(&in, deletion);
    }
    return check_finished(&in, "delete", error) ? g_steal_pointer(&deletion) : NULL;
}

void mark_write(const Mark *mark, GByteArray *out)
{
    put_u8(out, mark->intent);
    put_uvarint(out, mark->done);
    put_uvarint(out, mark->total);
    put_svarint(out, mark->complete_at);
    put_uvarint(out, mark->backlog);
    put_var_string(out, mark->trouble);
    put_uvarint(out, mark->updates->len);
    for (size_t i = 0; i < mark->updates->len; i++) {
        const Update *update = &g_array_index(mark->updates, Update, i);
        put_var_bytes(out, bytes_of(update->key));
        if (update->value)
            put_var_bytes(out, bytes_of(update->value));
        else
            put_var_string(out, NULL);
    }
}

Mark *mark_read(Bytes payload, GError **error)
{
    Cursor in = cursor_over(payload);
    g_autoptr(Mark) mark = mark_new();
    uint8_t intent = cursor_u8(&in);
    mark->intent = intent;
    mark->done = cursor_uvarint(&in);
    mark->total = cursor_uvarint(&in);
    mark->complete_at = cursor_svarint(&in);
    mark->backlog = cursor_uvarint(&in);
    mark->trouble = read_text(&in);
    for (size_t left = cursor_count(&in, (int64_t)cursor_uvarint(&in), 3); left > 0 && !in.broken; left--) {
        Bytes key = cursor_var_bytes(&in), value = cursor_var_bytes(&in);
        if (key.size == 0)
            cursor_break(&in);
        mark_add_update(mark, key, value.data ? &value : NULL);
    }
    if (intent > 1 || mark->complete_at < 0)
        cursor_break(&in);
    return check_finished(&in, "mark", error) ? g_steal_pointer(&mark) : NULL;
}

void end_clear(End *end)
{
    g_free(end->tool);
    g_free(end->reason);
    *end = (End){ 0 };
}

void end_write(const End *end, GByteArray *out)
{
    put_u8(out, end->status);
    put_uvarint(out, end->points);
    if (end->status == 0)
        return;
    put_var_string(out, end->tool);
    put_var_string(out, end->reason);
    put_i64(out, (int64_t)end->audience);
}

bool end_read(Bytes payload, End *end, GError **error)
{
    Cursor in = cursor_over(payload);
    end->status = cursor_u8(&in);
    end->points = cursor_uvarint(&in);
    if (end->status != 0) {
        end->tool = cursor_var_name(&in);
        end->reason = read_text(&in);
        end->audience = (uint64_t)cursor_i64(&in);
        if (!end->reason)
            cursor_break(&in);
    }
    return check_finished(&in, "end", error);
}
