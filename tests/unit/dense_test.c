/* Dense frames give back every bit, are as small as they should be, and refuse what is malformed. */
#include "known_encodings.h"
#include "literals.h"
#include "model/page_body.h"
#include "random_data.h"
#include "seeds.h"
#include "stored.h"
#include "stream/dense/dense.h"
#include "stream/dense/values.h"
#include "stream/layout.h"

#include <math.h>

static GBytes *written(void (*write)(const Points *, GByteArray *), const Points *points)
{
    GByteArray *out = g_byte_array_new();
    write(points, out);
    return g_byte_array_free_to_bytes(out);
}

/* Encoding is lossless and always the same, so pages of page_encode() must come back byte for byte. */
static size_t assert_unchanged(const Points *points)
{
    g_autoptr(GBytes) dense = written(dense_write, points), before = written(points_write, points);
    g_autoptr(GError) error = NULL;
    g_autoptr(Points) read = dense_read(dense, &error);
    g_assert_no_error(error);
    g_autoptr(GBytes) after = written(points_write, read);
    g_assert_true(g_bytes_equal(before, after));
    return g_bytes_get_size(dense);
}

/* Without the frame around them, since that may fall back to the page as it was. */
static size_t assert_values_unchanged(const Vector *values)
{
    g_auto(Vector) scratch = { 0 }, read = { 0 };
    vector_init(&scratch, values->type);
    vector_init(&read, values->type);
    vector_append(&scratch, values, 0, values->count);
    g_autoptr(GByteArray) out = g_byte_array_new();
    dense_put_values(out, &scratch);
    Cursor in = cursor_over(bytes_of_array(out));
    dense_read_values(&in, &read, values->count);
    g_assert_true(cursor_finished(&in));
    assert_vectors_equal(&read, values);
    return out->len;
}

static size_t random_count(void)
{
    return 1 + random_below(random_below(3) ? 40 : 1500);
}

static void test_integers(void)
{
    for (int round = 0; round < 1500; round++) {
        size_t count = random_count(), order = random_below(3), outlier_gap = 1 + random_below(300);
        uint64_t step = random_below(2) ? 1 : random_cell(TYPE_INT64), noise = (uint64_t)1 << random_below(64);
        uint64_t sums[3] = { 0, random_cell(TYPE_INT64), random_cell(TYPE_INT64) };
        g_auto(Vector) values = { 0 };
        vector_init(&values, TYPE_INT64);
        for (size_t i = 0; i < count; i++) {
            sums[0] = random_below(outlier_gap) ? step * random_below(noise) : random_cell(TYPE_INT64);
            sums[1] += sums[0];
            sums[2] += sums[1];
            *vector_grow(&values, 1) = sums[order];
        }
        assert_values_unchanged(&values);
    }
}

typedef enum {
    STYLE_DECIMALS,
    STYLE_NEARLY_DECIMALS,
    STYLE_LEVELS,
    STYLE_WIDENED,
    STYLE_NOISE,
    STYLE_COUNT
} Style;

static double reading_of(Style style, int level, double power)
{
    switch (style) {
    case STYLE_DECIMALS:
        return level / power;
    case STYLE_NEARLY_DECIMALS:
        return level * (1 / power);
    case STYLE_LEVELS:
        return level * M_PI;
    case STYLE_WIDENED:
        return (float)(level / power);
    default:
        return g_test_rand_double();
    }
}

/* A walk of 32 equally likely steps, so five bits a value are the least possible. */
static void fill_walk(Vector *values, Style style, size_t count, double power)
{
    int level = g_test_rand_int_range(-3000, 3000);
    for (size_t i = 0; i < count; i++) {
        level += g_test_rand_int_range(-16, 16);
        double value = reading_of(style, level, power);
        *vector_grow(values, 1) = values->type == TYPE_FLOAT ? cell_from_float((float)value) : cell_from_double(value);
    }
}

static void test_awkward_floats_among_readings(void)
{
    for (int round = 0; round < 1500; round++) {
        g_auto(Vector) values = { 0 };
        vector_init(&values, round % 2 ? TYPE_FLOAT : TYPE_DOUBLE);
        fill_walk(&values, (Style)random_below(STYLE_COUNT), random_count(), pow(10, (double)random_below(25)));
        Cell sign = values.type == TYPE_FLOAT ? 1U << 31 : (Cell)1 << 63;
        Cell infinity = values.type == TYPE_FLOAT ? cell_from_float(INFINITY) : cell_from_double(INFINITY);
        Cell awkward[] = { sign, infinity | 1, sign | infinity | 0x1234, sign | (sign - 1), infinity - 1, 1 };
        for (size_t left = random_below(8); left > 0; left--)
            values.cells[random_below(values.count)] =
                left % 2 ? awkward[random_below(G_N_ELEMENTS(awkward))] : random_cell(values.type);
        assert_values_unchanged(&values);
    }
}

static void test_sizes(void)
{
    static const double most_bits[STYLE_COUNT] = { 5.3, 7, 9, 5.3, 56 };
    for (Style style = 0; style < STYLE_COUNT; style++) {
        g_auto(Vector) values = { 0 };
        vector_init(&values, TYPE_DOUBLE);
        fill_walk(&values, style, PAGE_ROWS, 100);
        values.cells[100] = style == STYLE_WIDENED ? cell_from_double(-0.0) : cell_from_double(NAN);
        if (style == STYLE_LEVELS) /* few levels, however far the walk strays */
            for (size_t i = 0; i < PAGE_ROWS; i++)
                values.cells[i] = cell_from_double((double)random_below(64) * M_PI);
        g_assert_cmpfloat(8.0 * (double)assert_values_unchanged(&values) / PAGE_ROWS, <, most_bits[style]);
    }
}

static void test_values_of_every_type(void)
{
    for (int round = 0; round < 1000; round++) {
        g_auto(Vector) values = { 0 };
        vector_init(&values, series_types[round % SERIES_TYPE_COUNT]);
        random_fill(&values, random_count(), 0);
        assert_values_unchanged(&values);
    }
}

static Points *random_points(size_t count)
{
    static const double null_chances[] = { 0, 0, 0.01, 0.5, 0.99, 1 };
    bool table = random_below(4) == 0;
    g_autoptr(Device) device =
        table ? device_new_table("works", "pumps", 1, (const char *[]){ "site" }, (const char *[]){ NULL })
              : device_new_tree("root.db.d");
    g_autoptr(Rows) rows = rows_new(device, table || g_test_rand_bit());
    g_autoptr(GArray) times = random_times(count);
    g_array_append_vals(rows->times, times->data, (guint)count);
    Points *points = points_new(device, rows->aligned);
    points->renamed = g_test_rand_bit();
    for (char name[] = "a"; *name < 'd'; ++*name) {
        DataType type = random_type();
        random_fill(rows_add_column(rows, name, type), count, null_chances[random_below(G_N_ELEMENTS(null_chances))]);
        points_add_column(points, name, type);
    }
    size_t cut = random_below(count);
    points_encode(points, rows, 0, cut);
    points_encode(points, rows, cut, count - cut);
    return points;
}

static void test_frames(void)
{
    for (int round = 0; round < 500; round++) {
        g_autoptr(Points) points = random_points(random_count());
        assert_unchanged(points);
        g_autoptr(GBytes) dense = written(dense_write, points);
        if (round < 100)
            keep_seed("dense", bytes_of(dense));
    }
}

static Points *points_of_page(Page page, DataType type)
{
    g_autoptr(Device) device = device_new_tree("root.db.d");
    Points *points = points_new(device, false);
    g_array_append_val(points_add_column(points, "v", type)->pages, page);
    return points;
}

static void test_pages_of_every_encoding(void)
{
    for (const KnownEncoding *known = known_encodings; known < known_encodings + known_encoding_count; known++) {
        g_auto(Vector) values = vector_from_words(known->type, known->values);
        g_autoptr(GArray) times = random_times_from(1, values.count, 3);
        g_autoptr(GBytes) encoded = bytes_from_hex(known->hex);
        g_autoptr(GByteArray) body = g_byte_array_new();
        page_body_put_times(body, (int64_t *)times->data, values.count);
        put_bytes(body, bytes_of(encoded));
        Statistics statistics = statistics_compute((int64_t *)times->data, &values, 0, values.count);
        g_autoptr(Points) points = points_of_page(page_of_body(body, known->encoding, statistics), known->type);

        g_autoptr(GBytes) dense = written(dense_write, points);
        g_autoptr(Points) read = dense_read(dense, NULL);
        g_autoptr(Rows) rows = points_decode_page(read, 0, 0, NULL);
        assert_vectors_equal(&rows_column(rows, 0)->values, &values);
        g_assert_cmpmem(rows->times->data, 8 * rows->times->len, times->data, 8 * times->len);
    }
}

static void test_pages_that_stay(void)
{
    g_autoptr(GByteArray) body = g_byte_array_new();
    put_bytes(body, bytes_of_string("no page at all"));
    g_autoptr(Points) damaged =
        points_of_page(page_of_body(body, ENCODING_GORILLA, (Statistics){ .count = 2, .times = { 1, 2 } }), TYPE_FLOAT);
    assert_unchanged(damaged);

    g_auto(Vector) texts = { 0 };
    vector_init(&texts, TYPE_BLOB);
    g_autofree char *text = g_strnfill(DENSE_PAGE_TEXT_BYTES + 1, 'x');
    Cell cell = vector_store_text(&texts, bytes_of_string(text));
    *vector_grow(&texts, 1) = cell;
    g_autoptr(Points) large = points_of_page(page_encode((int64_t[]){ 1 }, &texts, 0, 1), TYPE_BLOB);
    assert_unchanged(large);
}

/* A frame of a few kB may hold more rows than a reader is asked to recode. The rest stay as they are. */
static void test_a_frame_of_very_many_rows(void)
{
    enum {
        ROWS = 1000000,
        COLUMNS = 18
    };
    g_autoptr(Device) device = device_new_tree("root.db.d");
    g_autoptr(Points) points = points_new(device, true);
    g_autoptr(GArray) times = random_times_from(1, ROWS, 1);
    Page page = page_encode_times((int64_t *)times->data, 0, ROWS);
    g_array_append_val(points->time_pages, page);
    g_auto(Vector) values = { 0 };
    vector_init(&values, TYPE_BOOLEAN);
    memset(vector_grow(&values, ROWS), 0, ROWS * sizeof(Cell));
    g_auto(Page) constant = page_encode_values((int64_t *)times->data, &values, 0, ROWS);
    for (char name[] = "a"; *name < 'a' + COLUMNS; ++*name)
        page_append_copy(points_add_column(points, name, TYPE_BOOLEAN)->pages, &constant);
    g_assert_cmpuint(assert_unchanged(points), >, g_bytes_get_size(constant.stored));
}

static GBytes *frame_of_hex(DataType type, const char *page)
{
    g_autoptr(Device) device = device_new_tree("root.db.d");
    g_autoptr(Points) outline = points_new(device, false);
    points_add_column(outline, "v", type);
    g_autoptr(GBytes) head = written(points_write, outline), tail = bytes_from_hex(page);
    GByteArray *out = g_byte_array_new();
    put_var_bytes(out, bytes_of(head));
    put_uvarint(out, 1);
    put_bytes(out, bytes_of(tail));
    return g_byte_array_free_to_bytes(out);
}

/* Written from tspipe-stream(5): three rows at 10, 20 and 30; tenths, of 15 + 2 * (0, -1, 2); nothing lacking. */
static void test_the_documented_layout(void)
{
    g_autoptr(GBytes) payload = frame_of_hex(TYPE_DOUBLE, "03"
                                                          "01141400"
                                                          "0101"
                                                          "001e02010000010400"
                                                          "000000");
    g_autoptr(Points) points = dense_read(payload, NULL);
    g_autoptr(Rows) rows = points_decode_page(points, 0, 0, NULL);
    g_auto(Vector) expected = vector_from_words(TYPE_DOUBLE, "1.5 1.3 1.9");
    assert_vectors_equal(&rows_column(rows, 0)->values, &expected);
    g_assert_cmpmem(rows_times(rows), 3 * sizeof(int64_t), ((int64_t[]){ 10, 20, 30 }), 3 * sizeof(int64_t));
}

static void test_malformed(void)
{
    static const struct {
        DataType type;
        const char *page;
    } cases[] = {
        { TYPE_INT64, "03001400000000" },                       /* times that do not ascend */
        { TYPE_INT64, "81804001141400000000" },                 /* too many rows */
        { TYPE_INT64, "030114140003000000000000" },             /* a third difference */
        { TYPE_INT64, "030114140000000109" },                   /* nine planes */
        { TYPE_INT64, "03011414000000010001000000000200" },     /* more patches than there can be */
        { TYPE_INT64, "030114140000000000" },                   /* a byte too many */
        { TYPE_BOOLEAN, "0301141400000400" },                   /* neither true nor false */
        { TYPE_INT32, "030114140000808080801000" },             /* 2^31 */
        { TYPE_DOUBLE, "03011414000117000000000000" },          /* 23 decimals */
        { TYPE_DOUBLE, "03011414000201000000000200" },          /* the second of one level */
        { TYPE_FLOAT, "03011414000300000000" },                 /* a narrowed FLOAT */
        { TYPE_TEXT, "03011414000100808080808020000000000000" } /* a text of 512 GiB */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("case %zu", i);
        g_autoptr(GBytes) payload = frame_of_hex(cases[i].type, cases[i].page);
        g_autoptr(GError) error = NULL;
        g_assert_null(dense_read(payload, &error));
        g_assert_error(error, PIPE_ERROR, PIPE_ERROR_DATA);
        assert_matches(error->message, "root.db.d: malformed dense points");
    }
}

static void test_every_cut(void)
{
    for (int round = 0; round < 20; round++) {
        g_autoptr(Points) points = random_points(30);
        g_autoptr(GBytes) dense = written(dense_write, points);
        for (size_t size = 0; size < g_bytes_get_size(dense); size++) {
            g_autoptr(GBytes) cut = g_bytes_new(g_bytes_get_data(dense, NULL), size);
            g_assert_null(dense_read(cut, NULL));
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/dense/integers", test_integers);
    g_test_add_func("/dense/awkward-floats-among-readings", test_awkward_floats_among_readings);
    g_test_add_func("/dense/sizes", test_sizes);
    g_test_add_func("/dense/values-of-every-type", test_values_of_every_type);
    g_test_add_func("/dense/frames", test_frames);
    g_test_add_func("/dense/pages-of-every-encoding", test_pages_of_every_encoding);
    g_test_add_func("/dense/pages-that-stay", test_pages_that_stay);
    g_test_add_func("/dense/a-frame-of-very-many-rows", test_a_frame_of_very_many_rows);
    g_test_add_func("/dense/the-documented-layout", test_the_documented_layout);
    g_test_add_func("/dense/malformed", test_malformed);
    g_test_add_func("/dense/every-cut", test_every_cut);
    return g_test_run();
}
