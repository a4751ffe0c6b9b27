#include "model/rename.h"
#include "stage/filter.h"
#include "stream/layout.h"
#include "stream/outlet.h"

#include "base/io.h"
#include "base/limits.h"
#include "naive.h"
#include "random_data.h"

#include <inttypes.h>
#include <unistd.h>

static const Partitioning hundreds = { 0, 100 };

static Rows *random_rows(const char *path, size_t most)
{
    static const char *const names[] = { "a", "b", "`c d`" };
    g_autoptr(Device) device = device_new_tree(path);
    g_autoptr(GArray) times = random_times_from(g_test_rand_int_range(-200, 200), 1 + random_below(most), 6);
    Rows *rows = rows_new(device, g_test_rand_bit());
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        random_fill(rows_add_column(rows, names[i], random_type()), times->len, g_test_rand_double());
    g_array_append_vals(rows->times, times->data, times->len);
    return rows;
}

static bool write_points(Points *taken, void *writer, GError **error)
{
    g_autoptr(Points) points = taken;
    TimeRange times = points_range(points);
    g_assert_true(range_covers(partition_of(hundreds, times.first), times));
    return stream_write_points(writer, points, error);
}

/* A whole stream of the rows, packed with up to `codecs` random codecs. */
static int write_stream(Rows *const *rows, size_t count, size_t codecs)
{
    int fd = memory_file();
    g_autoptr(StreamWriter) writer = stream_writer_new(fd, "test");
    CodecChain chain = { .count = (uint8_t)random_below(codecs + 1), .zstd_level = 1 };
    for (size_t i = 0; i < chain.count; i++)
        chain.codecs[i] = (uint8_t)random_below(CODEC_LZMA2); /* that one is slow to set up */
    stream_writer_set_codecs(writer, &chain);

    g_autoptr(Header) header = header_new();
    header->precision = PRECISION_MS;
    g_assert_true(stream_write_header(writer, header, NULL));
    g_auto(Outlet) outlet = { 0 };
    outlet_init(&outlet, hundreds, write_points, writer);
    for (size_t i = 0; i < count; i++) {
        g_autoptr(Points) points = points_of_rows(rows[i]);
        g_assert_true(g_test_rand_bit() ? receiver_take_pages(&outlet.receiver, points, NULL)
                                        : receiver_take_rows(&outlet.receiver, rows[i], NULL));
    }
    g_assert_true(outlet_flush(&outlet, NULL) && stream_write_end(writer, NULL));
    return fd;
}

static bool read_stream(int fd, Naive *into, GError **error)
{
    lseek(fd, 0, SEEK_SET);
    g_autoptr(StreamReader) reader = stream_reader_new(fd, "test");
    for (;;) {
        g_autoptr(Frame) frame = NULL;
        bool read = stream_read(reader, &frame, error);
        if (!read || !frame)
            return read;
        if (frame->points)
            naive_put_points(into, frame->points);
    }
}

static int run_filter(int in, const Selection *selection, const char *const *rename_texts, GError **error)
{
    int out = memory_file();
    lseek(in, 0, SEEK_SET);
    g_autoptr(GPtrArray) renames = renames_parse(rename_texts, NULL);
    g_autoptr(Filter) filter = filter_new(selection, renames);
    g_autoptr(StreamReader) reader = stream_reader_new(in, "in");
    g_autoptr(StreamWriter) writer = stream_writer_new(out, "out");
    stage_run(filter_stage(filter), reader, writer, NULL, error);
    return out;
}

static void test_a_filter_keeps_exactly_the_selected_points(void)
{
    for (int round = 0; round < 200; round++) {
        g_autoptr(Rows) moved = random_rows("root.a.d", 150), still = random_rows("root.b.d", 150);
        g_autoptr(Rows) dropped = random_rows("root.c.d", 150);
        int in = write_stream((Rows *[]){ moved, dropped, still }, 3, 2);

        TimeRange range = { g_test_rand_int_range(-250, 250), 0 };
        range.last = range.first + g_test_rand_int_range(0, 400);
        g_autofree char *start = g_strdup_printf("%" PRId64, range.first),
                        *end = g_strdup_printf("%" PRId64, range.last);
        g_autoptr(Selection) selection =
            selection_new(NULL, (const char *[]){ "root.c.**", "root.b.d.b", NULL }, start, end, NULL, NULL);
        g_autoptr(GError) error = NULL;
        int out = run_filter(in, selection, (const char *[]){ "root.a=root.x.y", NULL }, &error);

        g_autoptr(Naive) expected = naive_new(), actual = naive_new();
        device_unref(moved->device);
        moved->device = device_new_tree("root.x.y.d");
        g_array_remove_index(still->columns, 1);
        rows_trim(moved, range);
        rows_trim(still, range);
        naive_put_rows(expected, moved);
        naive_put_rows(expected, still);
        g_assert_no_error(error);
        g_assert_true(read_stream(out, actual, NULL));
        assert_naive_equal(actual, expected);
        g_assert_cmpuint(actual->taken, ==, expected->taken);
        close(in);
        close(out);
    }
}

static void test_two_series_may_not_be_renamed_to_one(void)
{
    g_autoptr(Rows) moved = random_rows("root.a.d", 1), still = random_rows("root.b.d", 1);
    rows_add_column(moved, "v", TYPE_INT32)->present[0] = 1;
    rows_add_column(still, "v", TYPE_INT32)->present[0] = 1;
    int in = write_stream((Rows *[]){ moved, still }, 2, 0);

    g_autoptr(Selection) selection = selection_new((const char *[]){ "root.**.v", NULL }, NULL, NULL, NULL, NULL, NULL);
    g_autoptr(GError) error = NULL;
    close(run_filter(in, selection, (const char *[]){ "root.a=root.b", NULL }, &error));
    g_assert_error(error, PIPE_ERROR, PIPE_ERROR_DATA);
    g_assert_cmpstr(error->message, ==, "--rename: root.a.d.v and root.b.d.v would both become root.b.d.v");
    close(in);
}

static GByteArray *small_stream(void)
{
    g_autoptr(Rows) rows = random_rows("root.a.d", 6);
    int fd = write_stream(&rows, 1, 1);
    GByteArray *bytes = g_byte_array_new();
    size_t size = (size_t)lseek(fd, 0, SEEK_END);
    g_assert_true(io_read_at(fd, "test", put_space(bytes, size), size, 0, NULL));
    close(fd);
    return bytes;
}

static void assert_refused(Bytes bytes, const char *message)
{
    int fd = memory_file();
    g_assert_true(io_write(fd, "test", bytes, NULL));
    g_autoptr(Naive) naive = naive_new();
    g_autoptr(GError) error = NULL;
    g_assert_false(read_stream(fd, naive, &error));
    g_assert_error(error, PIPE_ERROR, PIPE_ERROR_DATA);
    if (!g_pattern_match_simple(message, error->message))
        g_error("'%s' is not like '%s'", error->message, message);
    close(fd);
}

static void test_every_cut_and_every_flipped_byte_is_found(void)
{
    for (int round = 0; round < 4; round++) {
        g_autoptr(GByteArray) bytes = small_stream();
        for (size_t at = 0; at < bytes->len; at++) {
            assert_refused((Bytes){ bytes->data, at }, at ? "test: the stream is cut *" : "test: empty input*");
            uint8_t bit = (uint8_t)(1 << random_below(8));
            bytes->data[at] ^= bit;
            assert_refused(bytes_of_array(bytes), "test: *");
            bytes->data[at] ^= bit;
        }
    }
}

static void test_a_frame_over_the_limit_is_refused_by_its_head(void)
{
    g_autoptr(GByteArray) bytes = small_stream();
    frame_head_write(&(FrameHead){ FRAME_HEADER, LIMIT_FRAME_BYTES + 1, 0, 0 }, bytes->data + STREAM_MAGIC_SIZE + 1);
    assert_refused(bytes_of_array(bytes), "*over the limit*");
}

static void test_a_newer_version_is_refused_by_name(void)
{
    g_autoptr(GByteArray) bytes = small_stream();
    bytes->data[STREAM_MAGIC_SIZE] = 2;
    assert_refused(bytes_of_array(bytes), "*format version 2*");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/stream/a-filter-keeps-exactly-the-selected-points",
                    test_a_filter_keeps_exactly_the_selected_points);
    g_test_add_func("/stream/two-series-may-not-be-renamed-to-one", test_two_series_may_not_be_renamed_to_one);
    g_test_add_func("/stream/every-cut-and-every-flipped-byte-is-found",
                    test_every_cut_and_every_flipped_byte_is_found);
    g_test_add_func("/stream/a-frame-over-the-limit-is-refused-by-its-head",
                    test_a_frame_over_the_limit_is_refused_by_its_head);
    g_test_add_func("/stream/a-newer-version-is-refused-by-name", test_a_newer_version_is_refused_by_name);
    return g_test_run();
}
