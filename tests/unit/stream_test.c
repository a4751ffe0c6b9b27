/* Streams of every kind of page and frame, and frames that ask for too much. */
#include "base/limits.h"
#include "known_encodings.h"
#include "literals.h"
#include "model/page_body.h"
#include "random_data.h"
#include "seeds.h"
#include "stored.h"
#include "stream/layout.h"
#include "stream/reader.h"
#include "stream/writer.h"
#include "tsfile/write.h"

#include <sys/mman.h>
#include <unistd.h>

static bool append_output(Bytes bytes, void *out, G_GNUC_UNUSED GError **error)
{
    put_bytes(out, bytes);
    return true;
}

static void keep_as_tsfile(const GPtrArray *frames, unsigned version)
{
    g_autoptr(GByteArray) file = g_byte_array_new();
    g_assert_true(tsfile_write(frames, version, append_output, file, NULL));
    keep_seed("tsfile", bytes_of_array(file));
}

static Frame *read_frame(StreamReader *in, FrameKind kind)
{
    Frame *frame = NULL;
    g_assert_true(stream_read(in, &frame, NULL));
    g_assert_cmpint(frame->kind, ==, kind);
    return frame;
}

/* Sends the points among frames of the other kinds, and returns them as they are read. */
static Points *pass_through(const Points *points, const CodecChain *codecs)
{
    g_autoptr(Header) header = header_new();
    header->precision = PRECISION_MS;
    g_ptr_array_add(header->steps, g_strdup("pipe-extract"));
    g_autoptr(Deletion) deletion = deletion_new(points->device, "v", (TimeRange){ -5, 5 });
    g_array_append_vals(deletion->kept, (int64_t[]){ -5, 3 }, 2);
    g_autoptr(Mark) mark = mark_new();
    mark_add_update(mark, bytes_of_string("key"), NULL);

    int fd = memfd_create("stream", 0);
    g_autoptr(StreamWriter) out = stream_writer_new(fd, "stream");
    stream_writer_set_codecs(out, codecs);
    g_assert_true(stream_write_header(out, header, NULL) && stream_write_points(out, points, NULL) &&
                  stream_write_deletion(out, deletion, NULL) && stream_write_mark(out, mark, NULL) &&
                  stream_write_end(out, NULL));
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, false, NULL);
    keep_seed("stream", (Bytes){ (uint8_t *)g_mapped_file_get_contents(file), g_mapped_file_get_length(file) });

    g_assert_cmpint(lseek(fd, 0, SEEK_SET), ==, 0);
    g_autoptr(StreamReader) in = stream_reader_new(fd, "stream");
    frame_free(read_frame(in, FRAME_HEADER));
    g_autoptr(Frame) frame = read_frame(in, FRAME_POINTS);
    g_autoptr(Frame) change = read_frame(in, FRAME_CHANGE);
    g_assert_cmpmem(change->deletion->kept->data, 2 * sizeof(int64_t), deletion->kept->data, 2 * sizeof(int64_t));
    frame_free(read_frame(in, FRAME_MARK));
    frame_free(read_frame(in, FRAME_END));
    close(fd);
    return g_steal_pointer(&frame->points);
}

static void test_pages_of_every_encoding(void)
{
    g_autoptr(Device) device = device_new_tree("root.db.d");
    for (const KnownEncoding *known = known_encodings; known < known_encodings + known_encoding_count; known++) {
        g_auto(Vector) values = vector_from_words(known->type, known->values);
        g_autoptr(GArray) array = random_times_from(1, values.count, 1);
        const int64_t *times = &g_array_index(array, int64_t, 0);
        g_autoptr(GBytes) encoded = bytes_from_hex(known->hex);
        g_autoptr(GByteArray) body = g_byte_array_new();
        page_body_put_times(body, times, values.count);
        put_bytes(body, bytes_of(encoded));
        Page page = { known->encoding, COMPRESSION_NONE, body->len, g_bytes_new(body->data, body->len),
                      statistics_compute(times, &values, 0, values.count) };
        g_autoptr(Points) points = points_new(device, false);
        g_array_append_val(points_add_column(points, "v", known->type)->pages, page);

        g_autoptr(Points) read = pass_through(points, &(CodecChain){ 0 });
        g_autoptr(Rows) rows = points_decode_page(read, 0, 0, NULL);
        assert_vectors_equal(&rows_column(rows, 0)->values, &values);
        g_autoptr(GPtrArray) frames = g_ptr_array_new();
        g_ptr_array_add(frames, read);
        keep_as_tsfile(frames, 4);
    }
}

static void test_every_model_under_every_codec(void)
{
    enum {
        ROWS = 12
    };
    g_autoptr(Device) tree = device_new_tree("root.db.d");
    g_autoptr(Device) table =
        device_new_table("works", "pumps", 2, (const char *[]){ "site", "unit" }, (const char *[]){ NULL, "p1" });
    for (int round = 0; round < 3 * CODEC_COUNT; round++) {
        g_autoptr(Rows) rows = rows_new(round % 3 == 2 ? table : tree, round % 3 != 0);
        DataType types[] = { random_type(), random_type() };
        g_autoptr(Points) points = points_new(rows->device, rows->aligned);
        for (size_t i = 0; i < 2; i++) {
            Vector *values = rows_add_column(rows, i ? "w" : "v", types[i]);
            random_fill(values, ROWS, 0);
            points_add_column(points, rows_column(rows, i)->name, types[i]);
        }
        g_autoptr(GArray) times = random_times_from(1, ROWS, 3);
        g_array_append_vals(rows->times, times->data, ROWS);
        points_encode(points, rows, 0, ROWS / 2);
        points_encode(points, rows, ROWS / 2, ROWS / 2);

        g_autoptr(Points) read = pass_through(points, &(CodecChain){ 1, { (uint8_t)(round / 3) }, 1, round % 2 });
        g_autoptr(GByteArray) before = g_byte_array_new();
        g_autoptr(GByteArray) after = g_byte_array_new();
        points_write(points, before);
        points_write(read, after);
        g_assert_cmpmem(after->data, after->len, before->data, before->len);
        g_autoptr(GPtrArray) frames = g_ptr_array_new();
        g_ptr_array_add(frames, read);
        keep_as_tsfile(
            frames, !rows->device->table && tsfile_holds_type(3, types[0]) && tsfile_holds_type(3, types[1]) ? 3 : 4);
    }
}

/* A block of TS_2DIFF holds any number of evenly spaced times in 24 bytes. */
static void put_even_times(GByteArray *body, int32_t count)
{
    put_i32(body, count - 1);
    put_i32(body, 0);
    put_i64(body, 1);
    put_i64(body, 1);
}

static void assert_too_large(const Points *points, const char *glob)
{
    GByteArray *written = g_byte_array_new();
    points_write(points, written);
    g_assert_cmpuint(written->len, <, 16 * KIB);
    g_autoptr(GBytes) payload = g_byte_array_free_to_bytes(written);
    g_autoptr(Points) read = points_read(payload, NULL);
    g_autoptr(GError) error = NULL;
    g_assert_null(points_slice(read, (TimeRange){ 2, INT64_MAX }, true, &error));
    g_assert_error(error, PIPE_ERROR, PIPE_ERROR_DATA);
    assert_matches(error->message, glob);
}

static void test_many_rows_of_many_empty_columns(void)
{
    g_autoptr(Device) device = device_new_tree("root.db.d");
    g_autoptr(Points) points = points_new(device, true);
    g_autoptr(GByteArray) body = g_byte_array_new();
    put_even_times(body, LIMIT_PAGE_ROWS);
    Page times = page_of_body(body, ENCODING_TS_2DIFF,
                              (Statistics){ .count = LIMIT_PAGE_ROWS, .times = { 1, LIMIT_PAGE_ROWS } });
    g_array_append_val(points->time_pages, times);
    for (int i = 0; i < 1000; i++) {
        g_autofree char *name = g_strdup_printf("s%d", i);
        g_array_append_vals(points_add_column(points, name, TYPE_INT32)->pages, &PAGE_EMPTY, 1);
    }
    assert_too_large(points, "root.db.d: * 1000 columns is past the limit*");
}

static void test_a_long_text_in_every_row(void)
{
    enum {
        ROWS = 8000
    };
    g_autoptr(GByteArray) body = g_byte_array_new();
    put_uvarint(body, 24);
    put_even_times(body, ROWS);
    g_autofree char *text = g_strnfill(MIB, 'x');
    put_svarint(body, 1);
    put_var_string(body, text);
    put_uvarint(body, 4); /* one run of RLE: the width, the length, the index 0 */
    put_u8(body, 1);
    put_uvarint(body, ROWS << 1);
    put_u8(body, 0);

    g_autoptr(Device) device = device_new_tree("root.db.d");
    g_autoptr(Points) points = points_new(device, false);
    Page page = page_of_body(body, ENCODING_DICTIONARY, (Statistics){ .count = ROWS, .times = { 1, ROWS } });
    g_array_append_val(points_add_column(points, "v", TYPE_BLOB)->pages, page);
    assert_too_large(points, "root.db.d.v: * bytes of text, past the limit*");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/stream/pages-of-every-encoding", test_pages_of_every_encoding);
    g_test_add_func("/stream/every-model-under-every-codec", test_every_model_under_every_codec);
    g_test_add_func("/stream/many-rows-of-many-empty-columns", test_many_rows_of_many_empty_columns);
    g_test_add_func("/stream/a-long-text-in-every-row", test_a_long_text_in_every_row);
    return g_test_run();
}
