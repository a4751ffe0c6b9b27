#include "codec/codec.h"
#include "literals.h"
#include "model/nan.h"
#include "model/page.h"
#include "random_data.h"

/* All hex is the output of IoTDB's encoders: of 2.0.12 or, where it is called old, of 2.0.1. */
static const int64_t times[] = { 10, 20, 30, 40 };
static const struct {
    Encoding encoding;
    const char *hex;
} encoded_times[] = {
    { ENCODING_TS_2DIFF, "0000000300000000000000000000000a000000000000000a" },
    { ENCODING_PLAIN, "000000000000000a0000000000000014000000000000001e0000000000000028" },
    { ENCODING_GORILLA, "000000000000000afb0fe5fa13781e4000000000000014" },
    { ENCODING_RLE, "090603042947a8000000" },
    { ENCODING_ZIGZAG, "040414283c50" },
    { ENCODING_CHIMP, "000000000000000af800000000f40000000015000000001b6200000000000000a0" },
    { ENCODING_SPRINTZ, "84090603042947a8000000" },
    { ENCODING_RLBE, "0000000409755540" },
};

#define DOUBLES "1.5 2.25 -7.0 100.125"
#define DOUBLES_NEW "000000047dfff0000000000000d3a00000000000080c006800000000000000f4200000000000"
#define DOUBLES_OLD "000000047cfff8000000000000ffa0000000000002068045000000000000ff80b5900000000000"

static const struct {
    DataType type;
    const char *written, *hex;
    const char *read; /* NULL if it is refused */
} rlbe_floats[] = {
    { TYPE_DOUBLE, DOUBLES, DOUBLES_NEW, DOUBLES },
    { TYPE_DOUBLE, DOUBLES, DOUBLES_OLD, DOUBLES },
    { TYPE_DOUBLE, "NaN 1.0 2.0 NaN", "000000047ffff8000000000000819ffc00000000000035e0000000000000fbffe0000000000000",
      "NaN 1.0 2.0 NaN" },
    /* The old meaning drifts, and does not recover from an infinite step. */
    { TYPE_FLOAT, "0.1 1000.7 0.3 0.7", "000000047bf7333335fe23d1333c1a23d0ccd3dfd9999980",
      "0.1 1000.7 0.2999878 0.69998777" },
    { TYPE_FLOAT, "1.0 Infinity 2.0 3.0", "000000047bfe000001fffc0000041bfc000003dff0000000", "1.0 Infinity NaN NaN" },
    /* These fit neither meaning, and both. */
    { TYPE_DOUBLE, "1.5 2.5 -7.0 100.125", DOUBLES_NEW, NULL },
    { TYPE_DOUBLE, "1.5 2.5 -7.0 100.125", DOUBLES_OLD, NULL },
    { TYPE_DOUBLE, "NaN -Infinity 2.0 NaN",
      "000000047e7ffe0000000000003ffc00000000000040100000000000007dfff0000000000000", NULL },
};

static Page page_from_hex(Encoding encoding, const char *hex, const Vector *values)
{
    GBytes *stored = bytes_from_hex(hex);
    return (Page){ .encoding = encoding,
                   .plain_size = g_bytes_get_size(stored),
                   .stored = stored,
                   .statistics = statistics_compute(times, values, 0, G_N_ELEMENTS(times)) };
}

static Page non_aligned_page(const char *times_hex, Encoding encoding, const char *values_hex, const Vector *values)
{
    g_autofree char *hex = g_strdup_printf("%02zx%s%s", strlen(times_hex) / 2, times_hex, values_hex);
    return page_from_hex(encoding, hex, values);
}

static void compress_page(Page *page, Codec codec)
{
    static const Compression compressions[] = { COMPRESSION_SNAPPY, COMPRESSION_GZIP, COMPRESSION_LZ4, COMPRESSION_ZSTD,
                                                COMPRESSION_LZMA2 };
    GByteArray *packed = g_byte_array_new();
    codec_compress(codec, 1, bytes_of(page->stored), packed);
    g_bytes_unref(page->stored);
    page->stored = g_byte_array_free_to_bytes(packed);
    page->compression = compressions[codec];
}

/* The sign of a NaN that arithmetic gives depends on the processor. */
static void assert_values(Vector *values, const char *words)
{
    g_auto(Vector) expected = vector_from_words(values->type, words);
    for (size_t row = 0; row < values->count; row++)
        values->cells[row] = java_bits(values->type, values->cells[row]);
    assert_vectors_equal(values, &expected);
}

static void assert_holds(const Page *page, DataType type, const char *words)
{
    g_autoptr(GArray) decoded_times = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_auto(Vector) values;
    vector_init(&values, type);
    g_assert_true(page_decode(page, decoded_times, &values, NULL));
    g_assert_cmpmem(decoded_times->data, decoded_times->len * sizeof(int64_t), times, sizeof times);
    assert_values(&values, words);
}

static void test_only_undeclared_time_encodings_are_replaced(void)
{
    g_auto(Vector) values = vector_from_words(TYPE_INT32, "1 2 3 4");
    for (size_t i = 0; i < G_N_ELEMENTS(encoded_times); i++)
        for (Codec codec = 0; codec <= CODEC_COUNT; codec++) {
            g_auto(Page) page = non_aligned_page(encoded_times[i].hex, ENCODING_PLAIN, "02040608", &values);
            if (codec < CODEC_COUNT)
                compress_page(&page, codec);
            g_auto(Page) before = page_copy(&page);
            g_assert_true(page_mend(&page, TYPE_INT32, NULL));
            g_assert_true((page.stored == before.stored) == (encoded_times[i].encoding == ENCODING_TS_2DIFF));
            assert_holds(&page, TYPE_INT32, "1 2 3 4");
        }
}

static void test_time_pages_become_ts2diff(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(encoded_times); i++) {
        g_auto(Page) page = page_from_hex(encoded_times[i].encoding, encoded_times[i].hex, NULL);
        g_autoptr(GArray) decoded = g_array_new(FALSE, FALSE, sizeof(int64_t));
        g_assert_true(page_mend_times(&page, NULL));
        g_assert_cmpint(page.encoding, ==, ENCODING_TS_2DIFF);
        g_assert_true(page_decode_times(&page, decoded, NULL));
        g_assert_cmpmem(decoded->data, decoded->len * sizeof(int64_t), times, sizeof times);
    }
}

static void test_times_in_no_encoding_are_refused(void)
{
    g_auto(Vector) values = vector_from_words(TYPE_INT32, "1 2 3 4");
    for (int round = 0; round < 2000; round++) {
        g_auto(Page) page = page_from_hex(ENCODING_PLAIN, "", &values);
        g_autoptr(GError) error = NULL;
        g_bytes_unref(page.stored);
        page.plain_size = random_below(200);
        page.stored = random_bytes(page.plain_size);
        g_assert_false(page_mend(&page, TYPE_INT32, &error));
        g_assert_error(error, PIPE_ERROR, PIPE_ERROR_DATA);
    }
}

static void test_float_rlbe_takes_the_meaning_of_its_statistics(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rlbe_floats); i++) {
        DataType type = rlbe_floats[i].type;
        g_auto(Vector) written = vector_from_words(type, rlbe_floats[i].written);
        g_auto(Page) page = non_aligned_page(encoded_times[i % 2].hex, ENCODING_RLBE, rlbe_floats[i].hex, &written);
        g_autoptr(GError) error = NULL;
        g_assert_cmpint(page_mend(&page, type, &error), ==, rlbe_floats[i].read != NULL);
        if (rlbe_floats[i].read) {
            g_assert_cmpint(page.encoding, ==, ENCODING_GORILLA);
            assert_holds(&page, type, rlbe_floats[i].read);
        } else {
            g_assert_error(error, PIPE_ERROR, PIPE_ERROR_DATA);
        }
    }
}

static void test_aligned_float_rlbe_keeps_its_nulls(void)
{
    static const int64_t row_times[] = { 5, 10, 20, 25, 30, 40 };
    static const char *const bodies[] = { "000000066c" DOUBLES_NEW, "000000066c" DOUBLES_OLD };
    g_auto(Page) time_page = page_encode_times(row_times, 0, 6);
    g_auto(Vector) written = vector_from_words(TYPE_DOUBLE, DOUBLES);
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++) {
        g_auto(Page) page = page_from_hex(ENCODING_RLBE, bodies[i], &written);
        g_auto(Vector) values;
        vector_init(&values, TYPE_DOUBLE);
        g_assert_true(page_mend_values(&page, TYPE_DOUBLE, &time_page, NULL));
        g_assert_cmpint(page.encoding, ==, ENCODING_GORILLA);
        g_assert_true(page_decode_values(&page, row_times, 6, &values, NULL));
        assert_values(&values, "null 1.5 2.25 null -7.0 100.125");
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/page-mend/only-undeclared-time-encodings-are-replaced",
                    test_only_undeclared_time_encodings_are_replaced);
    g_test_add_func("/page-mend/time-pages-become-ts2diff", test_time_pages_become_ts2diff);
    g_test_add_func("/page-mend/times-in-no-encoding-are-refused", test_times_in_no_encoding_are_refused);
    g_test_add_func("/page-mend/float-rlbe-takes-the-meaning-of-its-statistics",
                    test_float_rlbe_takes_the_meaning_of_its_statistics);
    g_test_add_func("/page-mend/aligned-float-rlbe-keeps-its-nulls", test_aligned_float_rlbe_keeps_its_nulls);
    return g_test_run();
}
