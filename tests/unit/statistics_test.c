#include "literals.h"
#include "model/statistics.h"
#include "random_data.h"

/* As IoTDB 2.0.12 computes and stores them, for values at the times 10, 20, and so on. */
static const struct {
    DataType type;
    const char *values, *hex;
} known[] = {
    { TYPE_BOOLEAN, "1 0 1 0", "04000000000000000a000000000000002801000000000000000002" },
    { TYPE_INT32, "2147483647 -5 2147483647 3",
      "04000000000000000a0000000000000028fffffffb7fffffff7fffffff0000000300000000fffffffc" },
    { TYPE_INT64, "9007199254740992 1 1 -3",
      "04000000000000000a0000000000000028fffffffffffffffd00200000000000000020000000000000fffffffffffffffd433fffffffffff"
      "fd" },
    { TYPE_FLOAT, "0.1 -0.0 0.0 0.2",
      "04000000000000000a0000000000000028800000003e4ccccd3dcccccd3e4ccccd3fd3333338000000" },
    { TYPE_DOUBLE, "NaN 1.0 -1.0 2.0",
      "04000000000000000a00000000000000287ff80000000000007ff80000000000007ff800000000000040000000000000007ff80000000000"
      "00" },
    { TYPE_DOUBLE, "1.0 NaN -1.0 2.0",
      "04000000000000000a0000000000000028bff000000000000040000000000000003ff000000000000040000000000000007ff80000000000"
      "00" },
    { TYPE_DOUBLE, "-0.0 -0.0",
      "02000000000000000a0000000000000014800000000000000080000000000000008000000000000000800000000000000080000000000000"
      "00" },
    { TYPE_DOUBLE, "Infinity -Infinity",
      "02000000000000000a0000000000000014fff00000000000007ff00000000000007ff0000000000000fff00000000000007ff80000000000"
      "00" },
    { TYPE_TEXT, "m é a z", "04000000000000000a0000000000000028000000016d000000017a" },
    { TYPE_STRING, "m é a z", "04000000000000000a0000000000000028000000016d000000017a000000016100000002c3a9" },
};

static GBytes *serialize(const Statistics *statistics, DataType type)
{
    GByteArray *out = g_byte_array_new();
    statistics_write(statistics, type, out);
    return g_byte_array_free_to_bytes(out);
}

static void assert_serialized_as(const Statistics *statistics, DataType type, GBytes *expected)
{
    g_autoptr(GBytes) actual = serialize(statistics, type);
    g_assert_cmpmem(bytes_of(actual).data, bytes_of(actual).size, bytes_of(expected).data, bytes_of(expected).size);
}

static void test_they_are_what_iotdb_computes(void)
{
    static const int64_t times[] = { 10, 20, 30, 40 };
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        g_auto(Vector) values = vector_from_words(known[i].type, known[i].values);
        g_auto(Statistics) statistics = statistics_compute(times, &values, 0, values.count);
        g_autoptr(GBytes) expected = bytes_from_hex(known[i].hex);
        assert_serialized_as(&statistics, known[i].type, expected);
    }
}

static void test_times_and_blobs_have_no_fields(void)
{
    static const int64_t times[] = { 1, 2, 3, 4 };
    g_autoptr(GBytes) expected = bytes_from_hex("0200000000000000020000000000000003");
    g_auto(Vector) blobs = vector_from_words(TYPE_BLOB, "null a b null");
    g_auto(Statistics) of_blobs = statistics_compute(times, &blobs, 0, 4);
    g_auto(Statistics) of_times = statistics_compute(times, NULL, 1, 2);
    assert_serialized_as(&of_blobs, TYPE_BLOB, expected);
    assert_serialized_as(&of_times, TYPE_TIME, expected);
}

/* IoTDB adds one value at a time by the rules of a merge, so even sums and NaNs must come out the same. */
static void test_merging_row_by_row_equals_computing(void)
{
    for (int round = 0; round < 2000; round++) {
        size_t rows = 1 + random_below(40);
        g_autoptr(GArray) time_array = random_times(rows);
        const int64_t *times = &g_array_index(time_array, int64_t, 0);
        g_auto(Vector) values;
        vector_init(&values, random_type());
        random_fill(&values, rows, g_test_rand_double());

        g_auto(Statistics) merged = STATISTICS_EMPTY;
        for (size_t row = 0; row < rows; row++) {
            g_auto(Statistics) one = statistics_compute(times, &values, row, 1);
            statistics_merge(&merged, &one, values.type);
        }
        g_auto(Statistics) whole = statistics_compute(times, &values, 0, rows);
        g_autoptr(GBytes) expected = serialize(&whole, values.type);
        assert_serialized_as(&merged, values.type, expected);
    }
}

static void test_reading_undoes_writing(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        g_autoptr(GBytes) bytes = bytes_from_hex(known[i].hex);
        Cursor in = cursor_over(bytes_of(bytes));
        g_auto(Statistics) statistics = statistics_read(&in, known[i].type);
        g_assert_true(cursor_finished(&in));
        assert_serialized_as(&statistics, known[i].type, bytes);

        g_auto(Vector) values = vector_from_words(known[i].type, known[i].values);
        if (!type_is_text(known[i].type))
            g_assert_cmphex(statistics.last, ==, values.cells[values.count - 1]);
    }
}

static void test_a_cut_breaks_the_cursor(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        g_autoptr(GBytes) bytes = bytes_from_hex(known[i].hex);
        for (size_t cut = 0; cut < bytes_of(bytes).size; cut++) {
            Cursor in = cursor_over((Bytes){ bytes_of(bytes).data, cut });
            Statistics statistics = statistics_read(&in, known[i].type);
            statistics_clear(&statistics);
            g_assert_true(in.broken);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/statistics/they-are-what-iotdb-computes", test_they_are_what_iotdb_computes);
    g_test_add_func("/statistics/times-and-blobs-have-no-fields", test_times_and_blobs_have_no_fields);
    g_test_add_func("/statistics/merging-row-by-row-equals-computing", test_merging_row_by_row_equals_computing);
    g_test_add_func("/statistics/reading-undoes-writing", test_reading_undoes_writing);
    g_test_add_func("/statistics/a-cut-breaks-the-cursor", test_a_cut_breaks_the_cursor);
    return g_test_run();
}
