#include "stream/reader.h"

#include "base/io.h"
#include "base/limits.h"
#include "stream/dense/dense.h"
#include "stream/layout.h"

#include <inttypes.h>

struct StreamReader {
    int fd;
    char *name;
    bool started; /* some stream has begun */
    bool inside;  /* after a stream's magic and before its end */
    bool cut;
    uint64_t sequence; /* of the next frame */
    uint64_t points;

    GBytes *pack; /* the unpacked frames that are being read, or NULL */
    Cursor packed;
    CodecChain codecs;

    char *failed_tool;
    bool failure_shown;
};

StreamReader *stream_reader_new(int fd, const char *name)
{
    StreamReader *reader = g_new0(StreamReader, 1);
    reader->fd = fd;
    reader->name = g_strdup(name);
    return reader;
}

void stream_reader_free(StreamReader *reader)
{
    if (!reader)
        return;
    g_bytes_unref(reader->pack);
    g_free(reader->failed_tool);
    g_free(reader->name);
    g_free(reader);
}

#define fail_in_frame(reader, error, format, ...)                                                                      \
    fail(error, PIPE_ERROR_DATA, "%s: frame %" PRIu64 " " format, (reader)->name, (reader)->sequence, ##__VA_ARGS__)

static bool fail_cut(StreamReader *reader, bool between_frames, GError **error)
{
    reader->cut = true;
    return fail(error, PIPE_ERROR_DATA, "%s: the stream is cut %s frame %" PRIu64 ": it has no end frame", reader->name,
                between_frames ? "before" : "inside", reader->sequence);
}

/* Leaves `inside` false where the input ends after a whole stream. */
static bool read_magic(StreamReader *reader, GError **error)
{
    uint8_t magic[STREAM_MAGIC_SIZE + 1];
    size_t got;
    if (!io_read(reader->fd, reader->name, magic, sizeof magic, &got, error))
        return false;
    if (got == 0)
        return reader->started ||
               fail(error, PIPE_ERROR_DATA, "%s: empty input, where a stream was expected", reader->name);

    reader->sequence = reader->points = 0;
    if (memcmp(magic, STREAM_MAGIC, MIN(got, STREAM_MAGIC_SIZE)) != 0)
        return fail(error, PIPE_ERROR_DATA, "%s: %s", reader->name,
                    reader->started ? "other bytes follow the end of the stream"
                                    : "not a tspipe stream; pipe-extract makes one from TsFiles or a server");
    if (got < sizeof magic)
        return fail_cut(reader, true, error);
    if (magic[STREAM_MAGIC_SIZE] != STREAM_VERSION)
        return fail(error, PIPE_ERROR_DATA, "%s: the stream has format version %u, and this tspipe reads version %u",
                    reader->name, magic[STREAM_MAGIC_SIZE], STREAM_VERSION);
    reader->started = reader->inside = true;
    return true;
}

static bool check_head(const StreamReader *reader, const uint8_t *raw, FrameHead *head, GError **error)
{
    if (!frame_head_read(head, raw))
        return fail_in_frame(reader, error, "is damaged: the checksum of its head does not match");
    if (head->sequence != reader->sequence)
        return fail_in_frame(reader, error, "is missing: frame %" PRIu64 " is in its place", head->sequence);
    if (head->size > LIMIT_FRAME_BYTES)
        return fail_in_frame(reader, error, "has %" PRIu32 " bytes, over the limit of %zu", head->size,
                             LIMIT_FRAME_BYTES);
    return true;
}

static bool check_payload(const StreamReader *reader, const FrameHead *head, GBytes *payload, GError **error)
{
    return payload_checksum(bytes_of(payload)) == head->checksum ||
           fail_in_frame(reader, error, "is damaged: its checksum does not match");
}

static bool read_bare(StreamReader *reader, FrameHead *head, GBytes **payload, GError **error)
{
    uint8_t raw[FRAME_HEAD_SIZE];
    size_t got;
    if (!io_read(reader->fd, reader->name, raw, sizeof raw, &got, error))
        return false;
    if (got < sizeof raw)
        return fail_cut(reader, got == 0, error);
    if (!check_head(reader, raw, head, error))
        return false;

    void *bytes = g_malloc(head->size);
    *payload = g_bytes_new_take(bytes, head->size);
    if (!io_read(reader->fd, reader->name, bytes, head->size, &got, error))
        return false;
    return got == head->size ? check_payload(reader, head, *payload, error) : fail_cut(reader, false, error);
}

static bool read_packed(StreamReader *reader, FrameHead *head, GBytes **payload, GError **error)
{
    Bytes raw = cursor_bytes(&reader->packed, FRAME_HEAD_SIZE);
    if (!raw.data)
        return fail_in_frame(reader, error, "is cut by the end of its packed frame");
    if (!check_head(reader, raw.data, head, error))
        return false;
    Bytes bytes = cursor_bytes(&reader->packed, head->size);
    if (reader->packed.broken)
        return fail_in_frame(reader, error, "is cut by the end of its packed frame");

    /* A copy, or a frame that is held would hold more memory than a batch counts for it. */
    bool most = bytes.size > g_bytes_get_size(reader->pack) / 16 * 15;
    *payload = most ? bytes_share(reader->pack, bytes) : g_bytes_new(bytes.data, bytes.size);
    if (reader->packed.left == 0)
        g_clear_pointer(&reader->pack, g_bytes_unref);
    return check_payload(reader, head, *payload, error);
}

/* The frames within have no heads, and each is restored only when its turn comes. */
static bool read_dense(StreamReader *reader, FrameHead *head, GBytes **payload, GError **error)
{
    head->kind = cursor_u8(&reader->packed);
    Bytes bytes = cursor_bytes(&reader->packed, cursor_uvarint(&reader->packed));
    if (reader->packed.broken)
        return fail_in_frame(reader, error, "is cut by the end of its packed frame");
    g_autoptr(GBytes) own =
        head->kind == FRAME_POINTS ? bytes_share(reader->pack, bytes) : g_bytes_new(bytes.data, bytes.size);
    if (reader->packed.left == 0)
        g_clear_pointer(&reader->pack, g_bytes_unref);
    if (head->kind != FRAME_POINTS) {
        *payload = g_steal_pointer(&own);
        return true;
    }

    g_autoptr(Points) points = dense_read(own, error);
    if (!points)
        return fail_within(error, "%s: frame %" PRIu64, reader->name, reader->sequence);
    size_t size = points_size(points);
    if (size > LIMIT_FRAME_BYTES)
        return fail_in_frame(reader, error, "has %zu bytes, over the limit of %zu", size, LIMIT_FRAME_BYTES);
    g_autoptr(GByteArray) restored = g_byte_array_new();
    points_write(points, restored);
    *payload = g_bytes_new(restored->data, restored->len); /* a copy, since pages live long and the array has slack */
    return true;
}

static bool unpack(StreamReader *reader, GBytes *payload, GError **error)
{
    Cursor in = cursor_over(bytes_of(payload));
    int32_t level = cursor_i32(&in);
    reader->pack = codec_chain_unpack(cursor_bytes(&in, in.left), &reader->codecs, error);
    if (!reader->pack)
        return fail_within(error, "%s: frame %" PRIu64, reader->name, reader->sequence);
    reader->codecs.zstd_level = CLAMP(level, CODEC_ZSTD_MIN_LEVEL, CODEC_ZSTD_MAX_LEVEL);
    reader->packed = cursor_over(bytes_of(reader->pack));
    return true;
}

static bool read_payload(StreamReader *reader, Frame *frame, GError **error)
{
    FrameHead head = { 0 };
    if (!reader->pack) {
        reader->codecs.count = 0;
        if (!read_bare(reader, &head, &frame->payload, error))
            return false;
        reader->codecs.dense = head.kind == FRAME_DENSE;
        if (head.kind == FRAME_PACKED || head.kind == FRAME_DENSE) {
            g_autoptr(GBytes) packed = g_steal_pointer(&frame->payload);
            if (!unpack(reader, packed, error))
                return false;
        }
    }
    if (reader->pack && !(reader->codecs.dense ? read_dense : read_packed)(reader, &head, &frame->payload, error))
        return false;
    frame->kind = (FrameKind)head.kind;
    return true;
}

static bool parse_body(StreamReader *reader, Frame *frame, GError **error)
{
    if ((frame->kind == FRAME_HEADER) != (reader->sequence == 0))
        return fail(error, PIPE_ERROR_DATA, "a stream has one header, at its start");
    switch (frame->kind) {
    case FRAME_HEADER:
        frame->header = stream_header_read(bytes_of(frame->payload), error);
        return frame->header;
    case FRAME_POINTS:
        frame->points = points_read(frame->payload, error);
        reader->points += frame->points ? points_count(frame->points) : 0;
        return frame->points;
    case FRAME_CHANGE:
        if (payload_is_catalog_change(bytes_of(frame->payload)))
            frame->change = change_read(bytes_of(frame->payload), error);
        else
            frame->deletion = deletion_read(bytes_of(frame->payload), error);
        return frame->change || frame->deletion;
    case FRAME_MARK:
        frame->mark = mark_read(bytes_of(frame->payload), error);
        return frame->mark;
    default:
        return fail(error, PIPE_ERROR_DATA, "kind 0x%02x needs a newer tspipe", frame->kind);
    }
}

static bool take_end(StreamReader *reader, const Frame *frame, GError **error)
{
    g_auto(End) end = { 0 };
    if (!end_read(bytes_of(frame->payload), &end, error))
        return fail_within(error, "%s: frame %" PRIu64, reader->name, reader->sequence);
    if (end.status != 0) {
        g_free(reader->failed_tool);
        reader->failed_tool = g_steal_pointer(&end.tool);
        reader->failure_shown = end.audience != 0 && end.audience == failure_audience(reader->fd);
        return fail(error, end.status, "%s", end.reason);
    }
    if (reader->sequence == 0 || reader->pack)
        return fail_in_frame(reader, error, "is an end in the wrong place");
    if (end.points != reader->points)
        return fail_in_frame(reader, error, "counts %" PRIu64 " points, but the stream has %" PRIu64, end.points,
                             reader->points);
    reader->inside = false;
    return true;
}

bool stream_read(StreamReader *reader, Frame **next, GError **error)
{
    *next = NULL;
    if (!reader->inside && !read_magic(reader, error))
        return false;
    if (!reader->inside)
        return true;

    g_autoptr(Frame) frame = g_new0(Frame, 1);
    if (!read_payload(reader, frame, error))
        return false;
    if (frame->kind == FRAME_END && !take_end(reader, frame, error))
        return false;
    if (frame->kind != FRAME_END && !parse_body(reader, frame, error))
        return fail_within(error, "%s: frame %" PRIu64, reader->name, reader->sequence);
    reader->sequence++;
    *next = g_steal_pointer(&frame);
    return true;
}

bool stream_reader_wait(StreamReader *reader, int timeout_ms)
{
    return reader->pack || io_is_readable(reader->fd, timeout_ms);
}

const CodecChain *stream_reader_codecs(const StreamReader *reader)
{
    return &reader->codecs;
}

bool stream_reader_was_cut(const StreamReader *reader)
{
    return reader->cut;
}

const char *stream_reader_failed_tool(const StreamReader *reader)
{
    return reader->failed_tool;
}

bool stream_reader_failure_was_shown(const StreamReader *reader)
{
    return reader->failure_shown;
}
