/* A stream as it is, and again with its checksums made right, through all that the tools do to its frames. */
#include "input.h"
#include "model/rename.h"
#include "stage/filter.h"
#include "stream/layout.h"
#include "text/jsonl/writer.h"

/* Appends the frames with sound heads. Packed ones are opened, so that the frames inside get them too. */
static void reseal(Bytes frames, bool packed, uint64_t *sequence, GByteArray *out)
{
    for (Cursor in = cursor_over(frames); in.left >= FRAME_HEAD_SIZE;) {
        FrameHead head;
        frame_head_read(&head, cursor_bytes(&in, FRAME_HEAD_SIZE).data);
        Bytes payload = cursor_bytes(&in, MIN(head.size, in.left));
        head.sequence = *sequence;

        g_autoptr(GByteArray) repacked = g_byte_array_new();
        g_autoptr(GBytes) inner = NULL;
        if (head.kind == FRAME_PACKED && !packed && payload.size > sizeof(int32_t))
            inner = codec_chain_unpack((Bytes){ payload.data + sizeof(int32_t), payload.size - sizeof(int32_t) },
                                       &(CodecChain){ 0 }, NULL);
        if (inner) {
            put_i32(repacked, 0);
            put_u8(repacked, 0); /* no codec */
            reseal(bytes_of(inner), true, sequence, repacked);
            payload = bytes_of_array(repacked);
        } else {
            ++*sequence;
        }
        head.size = (uint32_t)payload.size;
        head.checksum = payload_checksum(payload);
        frame_head_write(&head, put_space(out, FRAME_HEAD_SIZE));
        put_bytes(out, payload);
    }
}

static bool drop_text(void *text, G_GNUC_UNUSED uint64_t points, G_GNUC_UNUSED GError **error)
{
    g_string_truncate(text, 0);
    return true;
}

static bool count_part(Points *part, void *count, G_GNUC_UNUSED GError **error)
{
    *(uint64_t *)count += points_count(part);
    points_free(part);
    return true;
}

/* Cuts through the middle of the frame, which decodes and recodes the pages there. */
static void cut(const Points *points)
{
    TimeRange times = points_range(points);
    if (range_is_empty(times))
        return;
    uint64_t span = range_span(times);
    GError *error = NULL;
    TimeRange middle = { times.first + (int64_t)(span / 4), times.last - (int64_t)(span / 4) };
    g_autoptr(Points) slice = points_slice(points, middle, true, &error);
    check_outcome(slice, &error);

    uint64_t count = 0;
    if (check_outcome(points_split(points, (Partitioning){ 0, (int64_t)(span / 3 + 1) }, count_part, &count, &error),
                      &error))
        g_assert_cmpuint(count, ==, points_count(points));
}

static Filter *make_filter(void)
{
    static Selection *selection;
    static GPtrArray *renames;
    if (!selection) {
        selection = selection_new(NULL, (const char *[]){ "root.**.x*", NULL }, "2", "1704326402000", NULL, NULL);
        renames = renames_parse((const char *[]){ "root.db.d.v=root.db.e.w", "root.db.e=root.db.d", NULL }, NULL);
    }
    return filter_new(selection, renames);
}

static void read_stream(Bytes bytes)
{
    g_autoptr(StreamReader) in = stream_reader_new(input_file(bytes), "input");
    g_autoptr(StreamWriter) out = stream_writer_new(null_output(), "output");
    g_autoptr(Filter) filter = make_filter();
    Stage *stage = filter_stage(filter);
    g_autoptr(GString) text = g_string_new(NULL);
    JsonlWriter lines = { .text = text, .after_line = drop_text, .context = text };

    for (GError *error = NULL;;) {
        g_autoptr(Frame) frame = NULL;
        if (!check_outcome(stream_read(in, &frame, &error), &error) || !frame)
            return;
        if (frame->kind == FRAME_END)
            continue;
        check_outcome(jsonl_write_frame(&lines, frame, &error), &error);
        if (frame->points)
            cut(frame->points);
        check_outcome(stage->pass(stage, frame, out, &error), &error);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Bytes raw = { data, size };
    size_t magic_size = MIN(size, STREAM_MAGIC_SIZE + 1);
    g_autoptr(GByteArray) sealed = g_byte_array_new();
    put_bytes(sealed, bytes_of_string(STREAM_MAGIC));
    put_u8(sealed, STREAM_VERSION);
    reseal((Bytes){ data + magic_size, size - magic_size }, false, &(uint64_t){ 0 }, sealed);

    read_stream(raw);
    if (bytes_compare(raw, bytes_of_array(sealed)) != 0)
        read_stream(bytes_of_array(sealed));
    return 0;
}
