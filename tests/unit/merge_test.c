#include "model/merge.h"

#include "naive.h"
#include "random_data.h"

static const char *const names[] = { "a", "b", "c" };

typedef struct {
    Span span;
    Rows *rows;
    GArray *deleted[G_N_ELEMENTS(names)];
} TestSpan;

static Points *load(const Span *self, G_GNUC_UNUSED GError **error)
{
    return points_of_rows(((const TestSpan *)self)->rows);
}

static const GArray *deletions(const Span *self, const char *column)
{
    return ((const TestSpan *)self)->deleted[column[0] - 'a'];
}

static void free_span(gpointer data)
{
    TestSpan *span = data;
    rows_free(span->rows);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_clear_pointer(&span->deleted[i], g_array_unref);
    g_free(span);
}

static TimeRange random_range(void)
{
    int64_t first = g_test_rand_int_range(-50, 600);
    return (TimeRange){ first, first + g_test_rand_int_range(0, 300) };
}

static GArray *random_deletions(void)
{
    GArray *ranges = g_array_new(false, false, sizeof(TimeRange));
    for (size_t left = 1 + random_below(3); left > 0; left--) {
        TimeRange range = random_range();
        g_array_append_val(ranges, range);
    }
    ranges_normalize(ranges);
    return ranges;
}

static TestSpan *random_span(const Rows *shape, uint64_t rank)
{
    TestSpan *span = g_new0(TestSpan, 1);
    span->rows = rows_new(shape->device, random_below(8) ? shape->aligned : !shape->aligned);
    g_autoptr(GArray) times = random_times_from(g_test_rand_int_range(0, 500), 1 + random_below(40), 4);
    for (size_t i = 0; i < shape->columns->len; i++) {
        const RowsColumn *column = rows_column(shape, i);
        if (random_below(4))
            random_fill(rows_add_column(span->rows, column->name, column->values.type), times->len, 0.3);
    }
    g_array_append_vals(span->rows->times, times->data, times->len);
    for (size_t i = 0; i < shape->columns->len; i++)
        span->deleted[i] = random_below(3) ? NULL : random_deletions();
    span->span = (Span){ rows_range(span->rows), rank, load, deletions };
    return span;
}

static void put_undeleted(Naive *naive, const TestSpan *span, TimeRange range)
{
    g_autoptr(Rows) rows = rows_new_like(span->rows);
    rows_append(rows, span->rows, 0, rows_count(span->rows));
    for (size_t i = 0; i < rows->columns->len; i++) {
        const GArray *deleted = deletions(&span->span, rows_column(rows, i)->name);
        for (size_t row = 0; row < rows_count(rows); row++) {
            bool gone = !range_holds(range, rows_times(rows)[row]);
            for (size_t d = 0; deleted && d < deleted->len; d++)
                gone |= range_holds(g_array_index(deleted, TimeRange, d), rows_times(rows)[row]);
            rows_column(rows, i)->values.present[row] &= !gone;
        }
    }
    naive_put_rows(naive, rows);
}

static void test_merging_equals_applying_the_files_in_rank_order(void)
{
    g_autoptr(Device) device = device_new_tree("root.t.d");
    for (int round = 0; round < 500; round++) {
        g_autoptr(Rows) shape = rows_new(device, g_test_rand_bit());
        for (size_t i = 0; i < (shape->aligned ? G_N_ELEMENTS(names) : 1); i++)
            rows_add_column(shape, names[i], random_type());
        TimeRange range = g_test_rand_bit() ? TIME_RANGE_ALL : random_range();

        g_autoptr(Naive) expected = naive_new(), actual = naive_new();
        g_autoptr(GPtrArray) spans = g_ptr_array_new_with_free_func(free_span);
        for (size_t rank = 0, count = random_below(12); rank < count; rank++) {
            g_ptr_array_add(spans, random_span(shape, rank));
            put_undeleted(expected, spans->pdata[rank], range);
        }
        g_assert_true(merge_spans(spans, shape, range, true, &actual->receiver, NULL));
        assert_naive_equal(actual, expected);
        g_assert_cmpuint(actual->taken, ==, (uint64_t)g_tree_nnodes(expected->points));
    }
}

typedef struct {
    Receiver receiver;
    uint64_t copied, decoded;
} Counter;

static bool count_pages(Receiver *self, const Points *points, G_GNUC_UNUSED GError **error)
{
    ((Counter *)self)->copied += points_count(points);
    return true;
}

static bool count_rows(Receiver *self, const Rows *rows, G_GNUC_UNUSED GError **error)
{
    ((Counter *)self)->decoded += rows_count_points(rows);
    return true;
}

static void add_ten_points(GPtrArray *spans, const Rows *shape, int64_t first)
{
    TestSpan *span = g_new0(TestSpan, 1);
    span->rows = rows_new_like(shape);
    random_fill(&rows_column(span->rows, 0)->values, 10, 0);
    for (int64_t time = first; time < first + 10; time++)
        g_array_append_val(span->rows->times, time);
    span->span = (Span){ rows_range(span->rows), spans->len, load, deletions };
    g_ptr_array_add(spans, span);
}

static void test_only_pages_that_overlap_or_cross_an_end_are_decoded(void)
{
    g_autoptr(Device) device = device_new_tree("root.t.d");
    g_autoptr(Rows) shape = rows_new(device, false);
    rows_add_column(shape, "a", TYPE_DOUBLE);
    g_autoptr(GPtrArray) spans = g_ptr_array_new_with_free_func(free_span);
    static const int64_t firsts[] = { 0, 10, 20, 25, 40 };
    for (size_t i = 0; i < G_N_ELEMENTS(firsts); i++)
        add_ten_points(spans, shape, firsts[i]);

    Counter strict = { .receiver = { count_pages, count_rows } }, loose = strict;
    g_assert_true(merge_spans(spans, shape, (TimeRange){ 7, 49 }, true, &strict.receiver, NULL));
    g_assert_cmpuint(strict.copied, ==, 20);
    g_assert_cmpuint(strict.decoded, ==, 3 + 15);
    g_assert_true(merge_spans(spans, shape, (TimeRange){ 7, 49 }, false, &loose.receiver, NULL));
    g_assert_cmpuint(loose.copied, ==, 30);
    g_assert_cmpuint(loose.decoded, ==, 15);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/merge/equals-applying-the-files-in-rank-order",
                    test_merging_equals_applying_the_files_in_rank_order);
    g_test_add_func("/merge/only-pages-that-overlap-or-cross-an-end-are-decoded",
                    test_only_pages_that_overlap_or_cross_an_end_are_decoded);
    return g_test_run();
}
