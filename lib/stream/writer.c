#include "stream/writer.h"

#include "base/io.h"
#include "base/limits.h"
#include "stream/dense/dense.h"
#include "stream/layout.h"

#include <fcntl.h>
#include <stdatomic.h>

/* Enough for a codec to find what repeats, and little enough to stay in a cache. */
#define PACK_BYTES (1 * MIB)
#define PIPE_BYTES (1 * MIB)
#define FOLLOWING_PIPE_BYTES (64 * 1024) /* new rows queue behind what the pipe holds */

struct StreamWriter {
    int fd;
    char *name;
    bool inside;       /* the magic is out, and the end is not */
    bool broken;       /* a write failed, maybe halfway, so nothing may follow */
    uint64_t sequence; /* of the next frame */
    uint64_t stream_points;
    _Atomic uint64_t points, bytes;

    GByteArray *payload;
    CodecChain codecs;
    GByteArray *gathered; /* frames to be packed together */
    uint64_t first_gathered;

    FrameFunc tap;
    void *tap_context;
};

static const char magic[STREAM_MAGIC_SIZE + 1] = { STREAM_MAGIC "\x01" };
G_STATIC_ASSERT(STREAM_VERSION == 1);

StreamWriter *stream_writer_new(int fd, const char *name)
{
    StreamWriter *writer = g_new0(StreamWriter, 1);
    writer->fd = fd;
    writer->name = g_strdup(name);
    writer->payload = g_byte_array_new();
    writer->gathered = g_byte_array_new();
    fcntl(fd, F_SETPIPE_SZ, (int)PIPE_BYTES); /* fewer switches between the stages; any other file refuses */
    return writer;
}

StreamWriter *stream_writer_new_tap(FrameFunc take, void *context)
{
    StreamWriter *writer = stream_writer_new(-1, NULL);
    writer->tap = take;
    writer->tap_context = context;
    return writer;
}

static bool hand_on(const StreamWriter *writer, Frame frame, GError **error)
{
    return writer->tap(&frame, writer->tap_context, error);
}

void stream_writer_free(StreamWriter *writer)
{
    if (!writer)
        return;
    g_byte_array_unref(writer->payload);
    g_byte_array_unref(writer->gathered);
    g_free(writer->name);
    g_free(writer);
}

void stream_writer_set_codecs(StreamWriter *writer, const CodecChain *codecs)
{
    writer->codecs = *codecs;
}

static bool check_size(const StreamWriter *writer, size_t size, GError **error)
{
    return size <= LIMIT_FRAME_BYTES - PACK_BYTES ||
           fail(error, PIPE_ERROR_DATA, "%s: a frame of %zu bytes is too near the limit of %zu", writer->name, size,
                LIMIT_FRAME_BYTES);
}

static void make_head(FrameKind kind, uint64_t sequence, Bytes payload, uint8_t head[FRAME_HEAD_SIZE])
{
    frame_head_write(&(FrameHead){ (uint8_t)kind, (uint32_t)payload.size, sequence, payload_checksum(payload) }, head);
}

/* With `then_magic`, the next stream begins in the same write. */
static bool emit(StreamWriter *writer, FrameKind kind, uint64_t sequence, Bytes payload, bool then_magic,
                 GError **error)
{
    if (writer->broken)
        return fail(error, PIPE_ERROR_IO, "%s: an earlier write failed", writer->name);
    uint8_t head[FRAME_HEAD_SIZE];
    make_head(kind, sequence, payload, head);
    struct iovec parts[] = {
        { (void *)magic, writer->inside ? 0 : sizeof magic },
        { head, sizeof head },
        { (void *)payload.data, payload.size },
        { (void *)magic, then_magic ? sizeof magic : 0 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        writer->bytes += parts[i].iov_len;
    writer->inside = true;
    writer->broken = !io_write_parts(writer->fd, writer->name, parts, G_N_ELEMENTS(parts), error);
    return !writer->broken;
}

bool stream_writer_flush(StreamWriter *writer, GError **error)
{
    if (writer->gathered->len == 0)
        return true;
    g_autoptr(GByteArray) packed = g_byte_array_new();
    put_i32(packed, writer->codecs.zstd_level);
    codec_chain_pack(&writer->codecs, bytes_of_array(writer->gathered), packed);
    g_byte_array_set_size(writer->gathered, 0);
    FrameKind kind = writer->codecs.dense ? FRAME_DENSE : FRAME_PACKED;
    return check_size(writer, packed->len, error) &&
           emit(writer, kind, writer->first_gathered, bytes_of_array(packed), false, error);
}

static bool gather_dense(StreamWriter *writer, FrameKind kind, Bytes payload, GError **error)
{
    g_autoptr(GByteArray) recoded = g_byte_array_new();
    if (kind == FRAME_POINTS) {
        g_autoptr(GBytes) borrowed = g_bytes_new_static(payload.data, payload.size);
        g_autoptr(Points) points = points_read(borrowed, error);
        if (!points)
            return false;
        dense_write(points, recoded);
        payload = bytes_of_array(recoded);
    }
    put_u8(writer->gathered, (uint8_t)kind);
    put_uvarint(writer->gathered, payload.size);
    put_bytes(writer->gathered, payload);
    return true;
}

static bool write_frame(StreamWriter *writer, FrameKind kind, Bytes payload, GError **error)
{
    if (!check_size(writer, payload.size, error))
        return false;
    if (writer->codecs.count == 0)
        return emit(writer, kind, writer->sequence++, payload, false, error);

    if (writer->gathered->len == 0)
        writer->first_gathered = writer->sequence;
    if (!writer->codecs.dense) {
        make_head(kind, writer->sequence, payload, put_space(writer->gathered, FRAME_HEAD_SIZE));
        put_bytes(writer->gathered, payload);
    } else if (!gather_dense(writer, kind, payload, error)) {
        return false;
    }
    writer->sequence++;
    /* The header goes at once, so that the next stage can connect while the source gets going. */
    return (writer->gathered->len < PACK_BYTES && kind != FRAME_HEADER) || stream_writer_flush(writer, error);
}

static GByteArray *fresh_payload(StreamWriter *writer)
{
    return g_byte_array_set_size(writer->payload, 0);
}

static void count_points(StreamWriter *writer, const Points *points)
{
    uint64_t count = points_count(points);
    writer->stream_points += count;
    writer->points += count;
}

bool stream_write_header(StreamWriter *writer, const Header *header, GError **error)
{
    if (writer->tap)
        return hand_on(writer, (Frame){ FRAME_HEADER, .header = (Header *)header }, error);
    if (header->following)
        fcntl(writer->fd, F_SETPIPE_SZ, FOLLOWING_PIPE_BYTES);
    stream_header_write(header, fresh_payload(writer));
    return write_frame(writer, FRAME_HEADER, bytes_of_array(writer->payload), error);
}

bool stream_write_points(StreamWriter *writer, const Points *points, GError **error)
{
    if (writer->tap)
        return hand_on(writer, (Frame){ FRAME_POINTS, .points = (Points *)points }, error);
    if (!check_size(writer, points_size(points), error))
        return fail_within(error, "%s", points->device->name);
    count_points(writer, points);
    points_write(points, fresh_payload(writer));
    return write_frame(writer, FRAME_POINTS, bytes_of_array(writer->payload), error);
}

bool stream_write_deletion(StreamWriter *writer, const Deletion *deletion, GError **error)
{
    if (writer->tap)
        return hand_on(writer, (Frame){ FRAME_CHANGE, .deletion = (Deletion *)deletion }, error);
    deletion_write(deletion, fresh_payload(writer));
    return write_frame(writer, FRAME_CHANGE, bytes_of_array(writer->payload), error);
}

bool stream_write_change(StreamWriter *writer, const Change *change, GError **error)
{
    if (writer->tap)
        return hand_on(writer, (Frame){ FRAME_CHANGE, .change = (Change *)change }, error);
    change_write(change, fresh_payload(writer));
    return write_frame(writer, FRAME_CHANGE, bytes_of_array(writer->payload), error);
}

bool stream_write_mark(StreamWriter *writer, const Mark *mark, GError **error)
{
    if (writer->tap)
        return hand_on(writer, (Frame){ FRAME_MARK, .mark = (Mark *)mark }, error);
    mark_write(mark, fresh_payload(writer));
    return write_frame(writer, FRAME_MARK, bytes_of_array(writer->payload), error);
}

static bool write_end(StreamWriter *writer, End *end, bool more, GError **error)
{
    end->points = writer->stream_points;
    end_write(end, fresh_payload(writer));
    if (!stream_writer_flush(writer, error) ||
        !emit(writer, FRAME_END, writer->sequence, bytes_of_array(writer->payload), more, error))
        return false;
    writer->inside = more;
    writer->sequence = writer->stream_points = 0;
    return true;
}

bool stream_write_end(StreamWriter *writer, GError **error)
{
    return write_end(writer, &(End){ 0 }, false, error);
}

bool stream_write_end_before_more(StreamWriter *writer, GError **error)
{
    return write_end(writer, &(End){ 0 }, true, error);
}

void stream_write_failure(StreamWriter *writer, const char *tool, const GError *failure, bool shown)
{
    End end = {
        .status = (uint8_t)error_status(failure),
        .tool = (char *)tool,
        .reason = failure->message,
        .audience = shown ? failure_audience(writer->fd) : 0,
    };
    write_end(writer, &end, false, NULL); /* if this fails too, the stream has no end, which says as much */
}

static bool write_members(StreamWriter *writer, const Frame *frame, GError **error)
{
    if (frame->header)
        return stream_write_header(writer, frame->header, error);
    if (frame->points)
        return stream_write_points(writer, frame->points, error);
    if (frame->deletion)
        return stream_write_deletion(writer, frame->deletion, error);
    return frame->change ? stream_write_change(writer, frame->change, error)
                         : stream_write_mark(writer, frame->mark, error);
}

bool stream_write_frame(StreamWriter *writer, const Frame *frame, GError **error)
{
    if (writer->tap)
        return hand_on(writer, *frame, error);
    if (frame->kind == FRAME_END)
        return stream_write_end(writer, error);
    if (!frame->payload)
        return write_members(writer, frame, error);
    if (frame->points)
        count_points(writer, frame->points);
    return write_frame(writer, frame->kind, bytes_of(frame->payload), error);
}

uint64_t stream_writer_points(const StreamWriter *writer)
{
    return writer->points;
}

uint64_t stream_writer_bytes(const StreamWriter *writer)
{
    return writer->bytes;
}
