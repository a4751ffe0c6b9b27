#include "stored.h"
#include "tsfile/format.h"

static GByteArray *good_file(void)
{
    return tsfile_of(steady_points("root.db.d", "v", 1, 3, 7));
}

static char *read_bytes(Bytes bytes, GError **error)
{
    const char *folder = scratch_folder();
    write_bytes(folder, "x.tsfile", bytes);
    g_autofree char *path = g_build_filename(folder, "x.tsfile", NULL);
    g_autoptr(Source) source = open_path(path, (SourceOptions){ 0 }, error);
    return read_pass(source, error);
}

static void assert_refused(Bytes bytes, const char *cause)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(read_bytes(bytes, &error));
    g_assert_error(error, PIPE_ERROR, PIPE_ERROR_DATA);
    g_autofree char *glob = g_strdup_printf("*/x.tsfile: *%s*", cause);
    assert_matches(error->message, glob);
}

static void test_unfinished(void)
{
    g_autoptr(GByteArray) file = good_file();
    assert_refused((Bytes){ file->data, 0 }, "empty");
    for (size_t size = 1; size < file->len; size++)
        assert_refused((Bytes){ file->data, size }, "cut short or unsealed");
    memset(put_space(file, 100), 0, 100);
    assert_refused(bytes_of_array(file), "padded with zeros");
    assert_refused(bytes_of_string("time,value\n"), "not a TsFile");
}

static uint8_t *find(const GByteArray *file, size_t from, const char *bytes, size_t size)
{
    uint8_t *found = memmem(file->data + from, file->len - from, bytes, size);
    g_assert_nonnull(found);
    return found;
}

static void test_unknown_codes(void)
{
    g_autoptr(GByteArray) file = good_file();
    uint8_t *chunk = find(file, 0, "\x05\x02v", 3);
    const struct {
        uint8_t *place;
        const char *cause;
    } cases[] = {
        { file->data + TSFILE_MAGIC_SIZE, "version 77" },
        { chunk + 5, "root.db.d.v: *compression*77" },
        { chunk + 6, "root.db.d.v: *encoding*77" },
        { find(file, (size_t)(chunk - file->data) + 4, "\x02v\x02", 3) + 2, "root.db.d.v has the unknown type 77" },
        { find(file, 0, "root.db", 7) + 5, "another device" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        uint8_t right = *cases[i].place;
        *cases[i].place = 77;
        assert_refused(bytes_of_array(file), cases[i].cause);
        *cases[i].place = right;
    }
}

/* An index that is a node of one device entry, which points at a copy of itself. */
static GByteArray *looping_file(const char *encryption)
{
    g_autoptr(GByteArray) node = g_byte_array_new();
    put_uvarint(node, 1);
    put_uvarint(node, 1);
    put_var_string(node, "root");
    put_i64(node, TSFILE_HEAD_SIZE + 1);
    put_i64(node, TSFILE_HEAD_SIZE + 1 + node->len + 9);
    put_u8(node, INDEX_INNER_DEVICE);

    GByteArray *file = g_byte_array_new();
    put_bytes(file, bytes_of_string("TsFile\x04\x02"));
    put_bytes(file, bytes_of_array(node));
    guint footer = file->len;
    put_uvarint(file, 1);
    put_var_string(file, "root");
    put_bytes(file, bytes_of_array(node));
    put_uvarint(file, 0);
    put_i64(file, TSFILE_HEAD_SIZE);
    put_uvarint(file, 0);
    put_svarint(file, 1);
    put_var_string(file, "encryptLevel");
    put_var_string(file, encryption);
    put_i32(file, (int32_t)(file->len - footer));
    put_bytes(file, bytes_of_string(TSFILE_MAGIC));
    return file;
}

static void test_cycle_and_encryption(void)
{
    g_autoptr(GByteArray) plain = looping_file("0");
    assert_refused(bytes_of_array(plain), "cycle");
    g_autoptr(GByteArray) encrypted = looping_file("2");
    assert_refused(bytes_of_array(encrypted), "encrypted");
}

static void test_no_flipped_bit_changes_a_point(void)
{
    g_autoptr(GByteArray) file = good_file();
    size_t refusals = 0;
    for (size_t bit = 0; bit < 8 * (size_t)file->len; bit++) {
        file->data[bit / 8] ^= 1U << bit % 8;
        g_autoptr(GError) error = NULL;
        g_autofree char *points = read_bytes(bytes_of_array(file), &error);
        if (points && strcmp(points, "root.db.d.v 1=7 2=7 3=7") != 0)
            g_test_fail_printf("bit %zu of byte %zu gives \"%s\"", bit % 8, bit / 8, points);
        refusals += points == NULL;
        file->data[bit / 8] ^= 1U << bit % 8;
    }
    g_assert_cmpuint(refusals, >, file->len);
}

typedef struct {
    Receiver receiver;
    size_t deliveries, widest;
    uint64_t points;
} Tally;

static bool tally_pages(Receiver *self, const Points *points, GError **error G_GNUC_UNUSED)
{
    Tally *tally = (Tally *)self;
    g_assert_nonnull(points->time_pages);
    tally->deliveries++;
    tally->widest = MAX(tally->widest, points->columns->len);
    tally->points += points_count(points);
    return true;
}

static Tally read_aligned(size_t columns, size_t rows)
{
    g_autoptr(Device) device = device_new_tree("root.db.d");
    g_autoptr(Rows) all = rows_new(device, true);
    for (size_t c = 0; c < columns; c++) {
        g_autofree char *name = g_strdup_printf("s%zu", c);
        memset(vector_grow(rows_add_column(all, name, TYPE_INT32), rows), 0, rows * sizeof(Cell));
    }
    for (int64_t time = 0; time < (int64_t)rows; time++)
        g_array_append_val(all->times, time);
    Points *points = points_new(device, true);
    for (size_t c = 0; c < columns; c++)
        points_add_column(points, rows_column(all, c)->name, TYPE_INT32);
    points_encode(points, all, 0, rows);

    const char *folder = scratch_folder();
    g_autoptr(GByteArray) file = tsfile_of(points);
    write_bytes(folder, "x.tsfile", bytes_of_array(file));
    g_autoptr(Source) source = open_path(folder, (SourceOptions){ 0 }, NULL);
    g_assert_true(source->ops->look(source, NULL));
    g_autoptr(GPtrArray) devices = source->ops->survey(source, TIME_RANGE_ALL, NULL);
    Tally tally = { .receiver.take_pages = tally_pages };
    g_assert_true(source->ops->read(source, devices, &tally.receiver, NULL));
    g_assert_cmpuint(tally.points, ==, columns * rows);
    return tally;
}

static void test_wide_device(void)
{
    g_assert_cmpuint(read_aligned(2000, 10).deliveries, ==, 1);
    Tally split = read_aligned(120, PAGE_ROWS);
    g_assert_cmpuint(split.deliveries, >, 1);
    g_assert_cmpuint(split.widest, <, 120);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/tsfile-read/unfinished", test_unfinished);
    g_test_add_func("/tsfile-read/unknown-codes", test_unknown_codes);
    g_test_add_func("/tsfile-read/cycle-and-encryption", test_cycle_and_encryption);
    g_test_add_func("/tsfile-read/no-flipped-bit-changes-a-point", test_no_flipped_bit_changes_a_point);
    g_test_add_func("/tsfile-read/wide-device", test_wide_device);
    return g_test_run();
}
