#include "base/limits.h"
#include "literals.h"
#include "model/page.h"
#include "random_data.h"

static const int64_t some_times[] = { 10, 20, 30, 40 };

static GArray *new_times(void)
{
    return g_array_new(FALSE, FALSE, sizeof(int64_t));
}

static const int64_t *times_of(const GArray *times)
{
    return (const int64_t *)(void *)times->data;
}

static void assert_fails(bool done, GError **error, const char *words)
{
    g_assert_false(done);
    g_assert_error(*error, PIPE_ERROR, PIPE_ERROR_DATA);
    g_test_message("%s", (*error)->message);
    g_assert_nonnull(strstr((*error)->message, words));
    g_clear_error(error);
}

/* Each decodes after a row that is already there, which must stay. */
static void assert_round_trip(const int64_t *times, const Vector *values, size_t start, size_t count)
{
    g_autoptr(GArray) expected_times = new_times(), decoded_times = new_times();
    g_auto(Vector) expected = vector_from_words(values->type, "1"), decoded = vector_from_words(values->type, "1");
    g_array_append_val(expected_times, some_times[0]);
    g_array_append_val(decoded_times, some_times[0]);
    for (size_t row = start; row < start + count; row++)
        if (values->present[row]) {
            g_array_append_val(expected_times, times[row]);
            vector_append(&expected, values, row, 1);
        }

    g_auto(Page) page = page_encode(times, values, start, count);
    g_assert_true(page_decode(&page, decoded_times, &decoded, NULL));
    g_assert_cmpmem(decoded_times->data, decoded_times->len * 8, expected_times->data, expected_times->len * 8);
    assert_vectors_equal(&decoded, &expected);
}

static void assert_aligned_round_trip(const int64_t *times, const Vector *values, size_t start, size_t count)
{
    g_autoptr(GArray) decoded_times = new_times();
    g_auto(Vector) expected = vector_from_words(values->type, "1"), decoded = vector_from_words(values->type, "1");
    vector_append(&expected, values, start, count);

    g_auto(Page) time_page = page_encode_times(times, start, count);
    g_auto(Page) page = page_encode_values(times, values, start, count);
    g_assert_true(page_decode_times(&time_page, decoded_times, NULL));
    g_assert_cmpmem(decoded_times->data, decoded_times->len * 8, times + start, count * 8);
    g_assert_true(page_decode_values(&page, times + start, count, &decoded, NULL));
    assert_vectors_equal(&decoded, &expected);
    g_assert_true((page.stored == NULL) == (vector_count_present(values, start, count) == 0));
}

static void test_any_rows_round_trip(void)
{
    static const double null_chances[] = { 0, 0, 0.1, 0.9, 1 };
    for (int round = 0; round < 1000; round++) {
        size_t rows = 1 + random_below(round % 100 == 0 ? 2 * PAGE_ROWS : round % 2 ? 600 : 20);
        g_autoptr(GArray) times = random_times(rows);
        g_auto(Vector) values;
        vector_init(&values, random_type());
        random_fill(&values, rows, null_chances[random_below(G_N_ELEMENTS(null_chances))]);
        size_t start = g_test_rand_bit() ? 0 : random_below(rows), count = 1 + random_below(rows - start);
        assert_round_trip(times_of(times), &values, start, count);
        assert_aligned_round_trip(times_of(times), &values, start, count);
    }
}

static void test_the_widest_steps_round_trip(void)
{
    static const int64_t times[] = { INT64_MIN, INT64_MIN + 1, INT64_MAX };
    g_auto(Vector) values = vector_from_words(TYPE_INT64, "9223372036854775807 -1 9223372036854775806");
    assert_round_trip(times, &values, 0, 3);
    assert_aligned_round_trip(times, &values, 0, 3);
}

static void test_a_long_run_of_booleans_round_trips(void)
{
    enum {
        ROWS = 70000
    };
    g_autoptr(GArray) times = random_times(ROWS);
    g_auto(Vector) values;
    vector_init(&values, TYPE_BOOLEAN);
    memset(vector_grow(&values, ROWS), 0, ROWS * sizeof(Cell));
    values.cells[ROWS - 1] = 1;
    assert_aligned_round_trip(times_of(times), &values, 0, ROWS);
}

static void test_a_bitmap_starts_at_its_top_bit(void)
{
    static const int64_t times[] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 };
    g_auto(Vector) expected = vector_from_words(TYPE_INT32, "null 1 2 null null null null null 3 null");
    g_auto(Page) page = { .encoding = ENCODING_PLAIN,
                          .plain_size = 9,
                          .stored = bytes_from_hex("0000000a6080020406"),
                          .statistics = { .count = 3, .times = { 2, 9 } } };
    g_auto(Vector) values;
    vector_init(&values, TYPE_INT32);
    g_assert_true(page_decode_values(&page, times, 10, &values, NULL));
    assert_vectors_equal(&values, &expected);
}

static void test_impossible_headers_are_refused(void)
{
    const Statistics one = { .count = 1 };
    const struct {
        Page page;
        const char *words;
    } cases[] = {
        { { .encoding = 7, .statistics = one }, "unknown encoding 7" },
        { { .compression = 200, .statistics = one }, "unknown compression 200" },
        { { .encoding = ENCODING_CAMEL, .statistics = one }, "INT32 cannot have the encoding CAMEL" },
        { { .plain_size = LIMIT_PAGE_BYTES + 1, .statistics = one }, "past the limit" },
        { { .statistics = { .count = LIMIT_PAGE_ROWS + 1, .times = TIME_RANGE_ALL } }, "past the limit" },
        { { .statistics = { .count = 4, .times = { 1, 3 } } }, "cannot hold 4 points" },
        { { .statistics = { .count = 2, .times = { 3, 1 } } }, "cannot hold 2 points" },
        { { .statistics = { .count = 1, .times = { 1, 3 } } }, "cannot hold 1 points" },
    };
    GError *error = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_fails(page_check(&cases[i].page, TYPE_INT32, &error), &error, cases[i].words);
    assert_fails(page_check(&PAGE_EMPTY, 12, &error), &error, "unknown data type 12");
    g_assert_true(page_check(&PAGE_EMPTY, TYPE_STRING, NULL));
}

static void test_wrong_statistics_are_refused(void)
{
    static const Statistics wrong[] = {
        { .count = 3, .times = { 10, 40 } }, { .count = 5, .times = { 10, 40 } },
        { .count = 4, .times = { 11, 40 } }, { .count = 4, .times = { 10, 41 } },
        { .count = 3, .times = { 10, 30 } }, { .count = 0, .times = { INT64_MAX, INT64_MIN } },
    };
    g_auto(Vector) values = vector_from_words(TYPE_INT32, "1 2 3 4");
    g_auto(Page) page = page_encode(some_times, &values, 0, 4);
    g_auto(Page) time_page = page_encode_times(some_times, 0, 4);
    g_auto(Page) value_page = page_encode_values(some_times, &values, 0, 4);
    g_autoptr(GArray) times = new_times();
    GError *error = NULL;
    assert_fails(page_decode_values(&value_page, some_times, 3, &values, &error), &error, "its time page has 3");
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
        page.statistics = time_page.statistics = value_page.statistics = wrong[i];
        assert_fails(page_decode(&page, times, &values, &error), &error, "does not hold");
        assert_fails(page_decode_times(&time_page, times, &error), &error, "does not hold");
        assert_fails(page_decode_values(&value_page, some_times, 4, &values, &error), &error, "does not hold");
    }
}

static void test_times_out_of_order_are_refused(void)
{
    static const int64_t repeated[] = { 10, 20, 20, 40 };
    g_auto(Page) page = page_encode_times(repeated, 0, 4);
    g_autoptr(GArray) times = new_times();
    GError *error = NULL;
    assert_fails(page_decode_times(&page, times, &error), &error, "ascending");
}

static void test_missing_bytes_are_refused(void)
{
    g_auto(Vector) values = vector_from_words(TYPE_DOUBLE, "1 2 3 4");
    g_auto(Page) page = page_encode(some_times, &values, 0, 4);
    g_autoptr(GArray) times = new_times();
    GError *error = NULL;
    page.plain_size = LIMIT_PAGE_BYTES;
    assert_fails(page_decode(&page, times, &values, &error), &error, "cannot hold");
    page.compression = COMPRESSION_NONE;
    assert_fails(page_decode(&page, times, &values, &error), &error, "but claims");
    g_clear_pointer(&page.stored, g_bytes_unref);
    page.plain_size = 0;
    assert_fails(page_decode(&page, times, &values, &error), &error, "does not hold");
    assert_fails(page_decode_values(&page, some_times, 4, &values, &error), &error, "inside its bitmap");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/page/any-rows-round-trip", test_any_rows_round_trip);
    g_test_add_func("/page/the-widest-steps-round-trip", test_the_widest_steps_round_trip);
    g_test_add_func("/page/a-long-run-of-booleans-round-trips", test_a_long_run_of_booleans_round_trips);
    g_test_add_func("/page/a-bitmap-starts-at-its-top-bit", test_a_bitmap_starts_at_its_top_bit);
    g_test_add_func("/page/impossible-headers-are-refused", test_impossible_headers_are_refused);
    g_test_add_func("/page/wrong-statistics-are-refused", test_wrong_statistics_are_refused);
    g_test_add_func("/page/times-out-of-order-are-refused", test_times_out_of_order_are_refused);
    g_test_add_func("/page/missing-bytes-are-refused", test_missing_bytes_are_refused);
    return g_test_run();
}
