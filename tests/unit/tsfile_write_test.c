/* The structure of written files, walked here by hand. That servers load them is for the end-to-end suites. */
#include "sink/batch.h"
#include "sink_samples.h"
#include "tsfile/bloom.h"
#include "tsfile/format.h"
#include "tsfile/write.h"

static bool gather(Bytes bytes, void *file, G_GNUC_UNUSED GError **error)
{
    put_bytes(file, bytes);
    return true;
}

static GByteArray *write_file(const GPtrArray *points, unsigned version)
{
    GByteArray *file = g_byte_array_new();
    g_autoptr(GError) error = NULL;
    tsfile_write(points, version, gather, file, &error);
    g_assert_no_error(error);
    g_assert_cmpmem(file->data, TSFILE_MAGIC_SIZE, TSFILE_MAGIC, TSFILE_MAGIC_SIZE);
    g_assert_cmpuint(file->data[TSFILE_MAGIC_SIZE], ==, version);
    return file;
}

static char *read_device(Cursor *in, unsigned version)
{
    if (version == 3)
        return cursor_var_name(in);
    g_autoptr(GPtrArray) segments = segments_read(in);
    return segments_join(segments);
}

/* Each device, and each of its chunks as NAME:MARKER:ENCODING, with "!" if it has no body. */
static void assert_data(const GPtrArray *points, unsigned version, const char *expected)
{
    g_autoptr(GByteArray) file = write_file(points, version);
    g_autoptr(GString) text = g_string_new(NULL);
    Cursor in = cursor_over(bytes_of_array(file));
    cursor_bytes(&in, TSFILE_HEAD_SIZE);
    for (uint8_t marker; (marker = cursor_u8(&in)) != MARKER_INDEX;) {
        g_assert_false(in.broken);
        g_autofree char *name = marker == MARKER_CHUNK_GROUP ? read_device(&in, version) : cursor_var_name(&in);
        g_string_append_printf(text, "%s%s", text->len ? " " : "", name);
        if (marker == MARKER_CHUNK_GROUP)
            continue;
        uint64_t size = cursor_uvarint(&in);
        cursor_bytes(&in, 2);
        g_string_append_printf(text, ":%02x:%s%s", marker, encoding_name(cursor_u8(&in)), size ? "" : "!");
        cursor_bytes(&in, size);
    }
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_keys_sort_as_each_version_wants(void)
{
    g_autoptr(GPtrArray) points = points_array_new();
    g_ptr_array_add(points, sample_points("root.a.d", false, "Ａ TEXT 1=x; 😀 TEXT 1=x"));
    g_ptr_array_add(points, sample_points("root.a.b.x", false, "v TEXT 1=x"));
    assert_data(points, 4, "root.a.d 😀:05:PLAIN Ａ:05:PLAIN root.a.b.x v:05:PLAIN");
    assert_data(points, 3, "root.a.b.x v:05:PLAIN root.a.d 😀:05:PLAIN Ａ:05:PLAIN");
}

static void test_chunks_are_cut_by_encoding_and_size(void)
{
    g_autoptr(GPtrArray) points = points_array_new();
    g_ptr_array_add(points, sample_run("root.a.d", false, 200000, 1, 1));
    g_ptr_array_add(points, sample_run("root.a.d", false, 0, 120000, 1));
    assert_data(points, 4, "root.a.d v:01:TS_2DIFF v:01:TS_2DIFF");
    page_at(points_column(points->pdata[0], 0)->pages, 0)->encoding = ENCODING_RLE;
    assert_data(points, 4, "root.a.d v:01:TS_2DIFF v:01:TS_2DIFF v:05:RLE");
}

static void test_aligned_columns_are_padded_and_cut_together(void)
{
    g_autoptr(GPtrArray) points = points_array_new();
    g_ptr_array_add(points, sample_points("root.a.d", true, "a INT32 1=1"));
    g_ptr_array_add(points, sample_points("root.a.d", true, "b TEXT 2=x"));
    g_ptr_array_add(points, sample_points("root.a.d", true, "a INT32 3=1"));
    assert_data(points, 4, "root.a.d :81:TS_2DIFF a:41:TS_2DIFF b:41:PLAIN");
    page_at(points_column(points->pdata[2], 0)->pages, 0)->encoding = ENCODING_RLE;
    assert_data(points, 4, "root.a.d :81:TS_2DIFF a:41:TS_2DIFF b:41:PLAIN :85:TS_2DIFF a:45:RLE b:45:PLAIN!");
}

typedef struct {
    GByteArray *file;
    GPtrArray *devices; /* as the leaves name them */
    unsigned nodes[4];  /* by kind */
    unsigned runs;      /* of series records */
} Walk;

static void walk_node(Walk *walk, Cursor *in, bool of_devices)
{
    size_t count = cursor_uvarint(in);
    g_assert_cmpuint(count, <=, 256);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    g_autofree uint64_t *offsets = g_new0(uint64_t, count + 1);
    for (size_t i = 0; i < count; i++) {
        g_ptr_array_add(keys, of_devices ? read_device(in, 4) : cursor_var_name(in));
        offsets[i] = (uint64_t)cursor_i64(in);
    }
    offsets[count] = (uint64_t)cursor_i64(in);
    uint8_t kind = cursor_u8(in);
    g_assert_cmpuint(kind, <, G_N_ELEMENTS(walk->nodes));
    walk->nodes[kind]++;

    for (size_t i = 0; i < count; i++) {
        g_assert_cmpuint(offsets[i + 1], <=, walk->file->len);
        Cursor child = cursor_over((Bytes){ walk->file->data + offsets[i], offsets[i + 1] - offsets[i] });
        if (kind == INDEX_LEAF_MEASUREMENT) {
            cursor_u8(&child);
            g_autofree char *first = cursor_var_name(&child);
            g_assert_cmpstr(first, ==, keys->pdata[i]);
            walk->runs++;
            continue;
        }
        if (kind == INDEX_LEAF_DEVICE)
            g_ptr_array_add(walk->devices, g_strdup(keys->pdata[i]));
        walk_node(walk, &child, kind == INDEX_INNER_DEVICE);
        g_assert_true(cursor_finished(&child));
    }
}

static void test_the_index_grows_levels(void)
{
    g_autoptr(GPtrArray) points = points_array_new();
    for (int i = 300; i-- > 0;) {
        g_autofree char *device = g_strdup_printf("root.a.d%03d", i);
        g_autofree char *column = g_strdup_printf("s%d INT32 1=1", i);
        g_ptr_array_add(points, sample_points(device, false, "v INT32 1=1"));
        g_ptr_array_add(points, sample_points("root.a.wide", false, column));
    }
    g_autoptr(GByteArray) file = write_file(points, 4);
    size_t size = load_be32(file->data + file->len - TSFILE_TAIL_SIZE);
    Cursor footer = cursor_over((Bytes){ file->data + file->len - TSFILE_TAIL_SIZE - size, size });
    g_assert_cmpuint(cursor_uvarint(&footer), ==, 1);
    g_autofree char *table = cursor_var_name(&footer);
    g_assert_cmpstr(table, ==, "root.a");

    g_autoptr(GPtrArray) devices = g_ptr_array_new_with_free_func(g_free);
    Walk walk = { .file = file, .devices = devices };
    walk_node(&walk, &footer, true);
    g_assert_cmpuint(walk.nodes[INDEX_INNER_DEVICE], ==, 1);
    g_assert_cmpuint(walk.nodes[INDEX_LEAF_DEVICE], ==, 2);
    g_assert_cmpuint(walk.runs, ==, 302);
    g_assert_cmpuint(devices->len, ==, 301);
    for (guint i = 1; i < devices->len; i++)
        g_assert_cmpstr(devices->pdata[i - 1], <, devices->pdata[i]);

    g_assert_cmpuint(cursor_uvarint(&footer), ==, 0);
    g_assert_cmpuint(file->data[cursor_i64(&footer)], ==, MARKER_INDEX);
}

static void test_the_bloom_filter_is_that_of_iotdb(void)
{
    /* From the class BloomFilter of TsFile 2.5.0. */
    static const uint8_t BITS[] = { 0x40, 0x00, 0x00, 0x84, 0x00, 0x00, 0x00, 0x01, 0x40, 0x00, 0x00,
                                    0x01, 0x04, 0x02, 0x00, 0x28, 0x00, 0x10, 0x38, 0x08, 0x04, 0x00,
                                    0x40, 0x00, 0x00, 0x08, 0x00, 0x00, 0x00, 0x80, 0x80 };
    Bloom *bloom = bloom_new(4);
    bloom_add(bloom, "root.a.d", "v");
    bloom_add(bloom, "root.水厂.泵1", "压力");
    bloom_add(bloom, "root.plant.line1.a_long_device_name", "temperature");
    bloom_add(bloom, "root.a.e", "");
    g_autoptr(GByteArray) out = g_byte_array_new();
    bloom_write(bloom, out);
    bloom_free(bloom);

    Cursor in = cursor_over(bytes_of_array(out));
    Bytes bits = cursor_bytes(&in, cursor_uvarint(&in));
    g_assert_cmpmem(bits.data, bits.size, BITS, sizeof BITS);
    g_assert_cmpuint(cursor_uvarint(&in), ==, 256);
    g_assert_cmpuint(cursor_uvarint(&in), ==, 5);
}

static void assert_refused(Points *first, Points *second, unsigned version, const char *words)
{
    g_autoptr(GPtrArray) points = points_array_new();
    g_ptr_array_add(points, first);
    g_ptr_array_add(points, second);
    g_autoptr(GByteArray) file = g_byte_array_new();
    g_autoptr(GError) error = NULL;
    g_assert_false(tsfile_write(points, version, gather, file, &error));
    g_assert_error(error, PIPE_ERROR, PIPE_ERROR_DATA);
    g_assert_nonnull(strstr(error->message, words));
}

static void test_what_no_file_can_hold(void)
{
    const char *d = "root.a.d";
    assert_refused(sample_run(d, false, 0, 5, 1), sample_run(d, false, 4, 5, 1), 4, "overlap");
    assert_refused(sample_run(d, true, 0, 5, 1), sample_points(d, true, "w INT32 2=1"), 4, "overlap");
    assert_refused(sample_run(d, true, 0, 5, 1), sample_run(d, false, 9, 5, 1), 4, "aligned");
    assert_refused(sample_run(d, false, 0, 5, 1), sample_points(d, false, "v TEXT 9=x"), 4, "two types");
    assert_refused(sample_run(d, false, 0, 5, 1), sample_points(d, false, "w BLOB 9=x"), 3, "root.a.d.w");
}

static bool refuse_bytes(G_GNUC_UNUSED Bytes bytes, void *calls, GError **error)
{
    return ++*(int *)calls < 3 || fail(error, PIPE_ERROR_IO, "full");
}

static void test_a_failed_output_is_not_called_again(void)
{
    g_autoptr(GPtrArray) points = points_array_new();
    g_ptr_array_add(points, sample_run("root.a.d", false, 0, 50000, 1));
    int calls = 0;
    g_autoptr(GError) error = NULL;
    g_assert_false(tsfile_write(points, 4, refuse_bytes, &calls, &error));
    g_assert_error(error, PIPE_ERROR, PIPE_ERROR_IO);
    g_assert_cmpint(calls, ==, 3);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/tsfile-write/keys-sort-as-each-version-wants", test_keys_sort_as_each_version_wants);
    g_test_add_func("/tsfile-write/chunks-are-cut", test_chunks_are_cut_by_encoding_and_size);
    g_test_add_func("/tsfile-write/aligned-columns-are-padded", test_aligned_columns_are_padded_and_cut_together);
    g_test_add_func("/tsfile-write/the-index-grows-levels", test_the_index_grows_levels);
    g_test_add_func("/tsfile-write/the-bloom-filter-is-that-of-iotdb", test_the_bloom_filter_is_that_of_iotdb);
    g_test_add_func("/tsfile-write/what-no-file-can-hold", test_what_no_file_can_hold);
    g_test_add_func("/tsfile-write/a-failed-output", test_a_failed_output_is_not_called_again);
    return g_test_run();
}
