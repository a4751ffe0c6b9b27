#include "iotdb/block.h"
#include "iotdb/reply.h"
#include "seeds.h"

#define BYTES(...) ((Bytes){ (const uint8_t[]){ __VA_ARGS__ }, sizeof((const uint8_t[]){ __VA_ARGS__ }) })
#define I32(n) 0, 0, 0, n
#define I64(n) I32(0), I32(n)

/* clang-format off */
static const uint8_t every_layout[] = {
    I32(6), TYPE_BOOLEAN, TYPE_INT32, TYPE_FLOAT, TYPE_TEXT, TYPE_TEXT, TYPE_TEXT,
    I32(3), 2, 0, 1, 1, 3, 4, 5,
    0, I64(7), I64(8), I64(9),
    1, 0x40, 0xc0,                                                  /* true, null, false */
    1, 0x80, 0xff, 0xff, 0xff, 0xfe, I32(5),                        /* null, -2, 5 */
    1, 0x60, 0xbf, 0xc0, 0, 0,                                      /* -1.5, null, null */
    1, 0x40, I32(2), 'a', 0, I32(0),                                /* "a\0", null, "" */
    3, 0, I32(1), 'r',                                              /* a run */
    3, I32(2), 1, 0x80, I32(1), 'd', I32(3), I32(1), I32(0), I32(1) /* "d", null, "d" */
};
/* clang-format on */

static void assert_cells(const Vector *vector, Bytes present, const Cell *cells)
{
    g_assert_cmpmem(vector->present, vector->count, present.data, present.size);
    g_assert_cmpmem(vector->cells, vector->count * sizeof(Cell), cells, present.size * sizeof(Cell));
}

static void assert_text(const Vector *vector, size_t row, Bytes text)
{
    g_assert_true(vector->present[row]);
    g_assert_cmpint(bytes_compare(vector_text(vector, row), text), ==, 0);
}

static void test_every_layout_in_the_results_order(void)
{
    keep_seed("reply", (Bytes){ every_layout, sizeof every_layout });
    const DataType types[] = { TYPE_DATE, TYPE_BOOLEAN, TYPE_FLOAT, TYPE_BLOB, TYPE_TEXT, TYPE_STRING, TYPE_DATE };
    g_autoptr(BlockReader) reader = block_reader_new(7, types, (int32_t[]){ 1, 0, 2, 3, 4, 5, 1 });
    g_assert_true(block_reader_start(reader, (Bytes){ every_layout, sizeof every_layout }, NULL));

    const ResultBlock *block = block_reader_next(reader);
    g_assert_cmpmem(block->times, block->rows * sizeof(int64_t), ((int64_t[]){ 7, 8, 9 }), 3 * sizeof(int64_t));
    assert_cells(&block->columns[0], BYTES(0, 1, 1), (Cell[]){ 0, (Cell)-2, 5 });
    assert_cells(&block->columns[1], BYTES(1, 0, 1), (Cell[]){ 1, 0, 0 });
    assert_cells(&block->columns[2], BYTES(1, 0, 0), (Cell[]){ cell_from_float(-1.5F), 0, 0 });
    assert_text(&block->columns[3], 0, BYTES('a', 0));
    g_assert_false(block->columns[3].present[1]);
    assert_text(&block->columns[3], 2, bytes_of_string(""));
    assert_text(&block->columns[4], 2, BYTES('r'));
    g_assert_false(block->columns[5].present[1]);
    assert_text(&block->columns[5], 2, BYTES('d'));
    assert_cells(&block->columns[6], BYTES(0, 1, 1), (Cell[]){ 0, (Cell)-2, 5 });
    g_assert_null(block_reader_next(reader));
}

/* Row r has the time 1 (a run), the number r unless r is a multiple of 3, and the text "r" (a run). */
static GByteArray *long_block(int32_t rows)
{
    GByteArray *out = g_byte_array_new();
    put_bytes(out, BYTES(I32(2), TYPE_INT64, TYPE_TEXT));
    put_i32(out, rows);
    put_bytes(out, BYTES(4, 2, 4, 2, 0, I64(1), 1));
    for (int32_t byte = 0; byte < (rows + 7) / 8; byte++)
        put_u8(out, (uint8_t[]){ 0x92, 0x49, 0x24 }[byte % 3]);
    for (int32_t row = 0; row < rows; row++)
        if (row % 3)
            put_i64(out, row);
    put_bytes(out, BYTES(3, 0, I32(1), 'r'));
    return out;
}

static void test_a_long_block_comes_in_slices(void)
{
    const size_t rows = 100003;
    g_autoptr(GByteArray) bytes = long_block((int32_t)rows);
    g_autoptr(BlockReader) reader = block_reader_new(2, (DataType[]){ TYPE_INT64, TYPE_TEXT }, (int32_t[]){ 0, 1 });
    g_assert_true(block_reader_start(reader, bytes_of_array(bytes), NULL));

    size_t row = 0;
    for (const ResultBlock *block; (block = block_reader_next(reader));) {
        g_assert_cmpuint(block->rows, <, rows);
        for (size_t i = 0; i < block->rows; i++, row++) {
            g_assert_cmpint(block->times[i], ==, 1);
            g_assert_cmpint(block->columns[0].present[i], ==, row % 3 != 0);
            g_assert_cmpuint(block->columns[0].cells[i], ==, row % 3 ? row : 0);
            assert_text(&block->columns[1], i, BYTES('r'));
        }
    }
    g_assert_cmpuint(row, ==, rows);
}

static void test_only_nulls_may_have_another_type(void)
{
    g_autoptr(BlockReader) reader = block_reader_new(1, (DataType[]){ TYPE_FLOAT }, (int32_t[]){ 0 });
    g_autoptr(GError) error = NULL;
    g_assert_false(block_reader_start(reader, BYTES(I32(1), TYPE_INT32, I32(1), 2, 1, 0, I64(1), 0, I32(5)), &error));
    g_assert_error(error, PIPE_ERROR, PIPE_ERROR_DATA);
    g_assert_null(block_reader_next(reader));

    Bytes null_text = BYTES(I32(1), TYPE_TEXT, I32(1), 2, 4, 0, I64(1), 3, 1, 0x80);
    g_assert_true(block_reader_start(reader, null_text, NULL));
    assert_cells(&block_reader_next(reader)->columns[0], BYTES(0), (Cell[]){ 0 });
}

static void test_damage_is_refused(void)
{
    g_assert_null(block_reader_new(1, (DataType[]){ TYPE_TEXT }, (int32_t[]){ 1 }));
    g_assert_null(block_reader_new(2, (DataType[]){ TYPE_TEXT, TYPE_INT32 }, (int32_t[]){ 0, 0 }));
    g_assert_false(
        reply_check_block(BYTES(I32(0), 0x7f, 0xff, 0xff, 0xff, 4, 2, 0, I64(1)), NULL)); /* an endless run */
    g_assert_false(reply_check_block(BYTES(I32(0), I32(1), 2, 1, 0x80), NULL));           /* a null time */

    g_autofree uint8_t *bad_index = g_memdup2(every_layout, sizeof every_layout);
    bad_index[sizeof every_layout - 1] = 2;
    g_assert_false(reply_check_block((Bytes){ bad_index, sizeof every_layout }, NULL));

    for (size_t size = 0; size < sizeof every_layout; size++) {
        g_autofree uint8_t *cut = g_memdup2(every_layout, size);
        g_autoptr(GError) error = NULL;
        g_assert_false(reply_check_block((Bytes){ cut, size }, &error));
        g_assert_error(error, PIPE_ERROR, PIPE_ERROR_DATA);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/block/every-layout-in-the-results-order", test_every_layout_in_the_results_order);
    g_test_add_func("/block/a-long-block-comes-in-slices", test_a_long_block_comes_in_slices);
    g_test_add_func("/block/only-nulls-may-have-another-type", test_only_nulls_may_have_another_type);
    g_test_add_func("/block/damage-is-refused", test_damage_is_refused);
    return g_test_run();
}
