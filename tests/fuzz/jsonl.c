/* JSON lines. Whatever is read must make frames that the next stage reads, and text that reads back. */
#include "input.h"
#include "stream/reader.h"
#include "stream/writer.h"
#include "text/jsonl/reader.h"
#include "text/jsonl/writer.h"

static bool keep_text(G_GNUC_UNUSED void *context, G_GNUC_UNUSED uint64_t points, G_GNUC_UNUSED GError **error)
{
    return true;
}

/* Writes the frames to both outputs, and tells whether the input was whole. */
static bool convert(Bytes input, GString *text, StreamWriter *out)
{
    g_autoptr(JsonlReader) in = jsonl_reader_new(input_file(input), "input", PRECISION_UNKNOWN);
    JsonlWriter lines = { .text = text, .after_line = keep_text };
    for (GError *error = NULL;;) {
        g_autoptr(Frame) frame = NULL;
        if (!check_outcome(jsonl_read(in, &frame, &error), &error))
            return false;
        if (!frame)
            return true;
        if (frame->kind == FRAME_END)
            jsonl_write_end(&lines, false);
        else
            g_assert_true(jsonl_write_frame(&lines, frame, NULL));
        g_assert_true(stream_write_frame(out, frame, NULL));
    }
}

static void check_stream(int fd)
{
    g_assert_cmpint(lseek(fd, 0, SEEK_SET), ==, 0);
    g_autoptr(StreamReader) in = stream_reader_new(fd, "stream");
    for (GError *error = NULL;;) {
        g_autoptr(Frame) frame = NULL;
        stream_read(in, &frame, &error);
        g_assert_no_error(error);
        if (!frame)
            return;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = memfd_create("stream", MFD_CLOEXEC);
    g_autoptr(StreamWriter) out = stream_writer_new(fd, "stream");
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) again = g_string_new(NULL);
    if (convert((Bytes){ data, size }, text, out)) {
        uint64_t points = stream_writer_points(out);
        g_assert_true(convert(bytes_of_string(text->str), again, out));
        g_assert_cmpuint(stream_writer_points(out) - points, <=, points); /* repeats may meet in one frame now */
        check_stream(fd);
    }
    close(fd);
    return 0;
}
