#include "literals.h"
#include "model/cast.h"
#include "random_data.h"

#include <math.h>

static void assert_cast(DataType from_type, const char *from_words, DataType to_type, const char *to_words)
{
    g_auto(Vector) from = vector_from_words(from_type, from_words), expected = vector_from_words(to_type, to_words);
    g_auto(Vector) to;
    vector_init(&to, to_type);
    size_t changed = cast_vector(&from, &to);
    assert_vectors_equal(&to, &expected);
    g_assert_cmpuint(changed, ==, vector_count_present(&from, 0, from.count) - vector_count_present(&to, 0, to.count));
}

static void test_integers_must_fit(void)
{
    assert_cast(TYPE_INT64, "2147483647 2147483648 -2147483648 -2147483649 null", TYPE_INT32,
                "2147483647 null -2147483648 null null");
    assert_cast(TYPE_INT32, "-1 7", TYPE_TIMESTAMP, "-1 7");
    assert_cast(TYPE_INT32, "16777216 16777217 2147483647 0", TYPE_FLOAT, "16777216 null null 0");
    assert_cast(TYPE_INT64, "9007199254740992 9007199254740993 9223372036854775807 -9223372036854775808", TYPE_DOUBLE,
                "0x1p53 null null -0x1p63");
}

static void test_floats_must_be_whole_to_become_integers(void)
{
    assert_cast(TYPE_DOUBLE, "2 2.5 0 -0.0 NaN Infinity 0x1p63 -0x1p63", TYPE_INT64,
                "2 null 0 null null null null -9223372036854775808");
    assert_cast(TYPE_FLOAT, "-3 0x1p31 -0x1p31", TYPE_INT32, "-3 null -2147483648");
}

static void test_floats_keep_their_bits(void)
{
    assert_cast(TYPE_DOUBLE, "0.5 0.1 -0.0 NaN -Infinity 1e39 1e-50 0x1p-149", TYPE_FLOAT,
                "0.5 null -0.0 NaN -Infinity null null 0x1p-149");
    assert_cast(TYPE_FLOAT, "0.1 -0.0 NaN", TYPE_DOUBLE, "0.100000001490116119384765625 -0.0 NaN");

    Cell cell;
    g_assert_true(cast_cell(0xff800001, TYPE_FLOAT, TYPE_DOUBLE, &cell));
    g_assert_cmphex(cell, ==, 0xfff0000020000000);
    g_assert_false(cast_cell(0x7ff0000000000001, TYPE_DOUBLE, TYPE_FLOAT, &cell));
}

static void test_a_blob_becomes_text_only_if_it_is_utf8(void)
{
    assert_cast(TYPE_BLOB, "é \xff \xc3 \xed\xa0\x80 null ok", TYPE_STRING, "é null null null null ok");
    assert_cast(TYPE_TEXT, "é \xff", TYPE_BLOB, "é \xff");

    g_auto(Vector) blobs = vector_from_words(TYPE_BLOB, "x x"), texts = vector_from_words(TYPE_TEXT, "first");
    blobs.cells[0] = vector_store_text(&blobs, (Bytes){ (const uint8_t *)"a\0b", 3 });
    blobs.cells[1] = vector_store_text(&blobs, (Bytes){ (const uint8_t *)"a\0\xff", 3 });
    g_assert_cmpuint(cast_vector(&blobs, &texts), ==, 1);
    g_assert_cmpmem(vector_text(&texts, 1).data, vector_text(&texts, 1).size, "a\0b", 3);
}

static void test_unlike_types_do_not_convert(void)
{
    static const DataType pairs[][2] = { { TYPE_BOOLEAN, TYPE_INT32 },
                                         { TYPE_DATE, TYPE_INT32 },
                                         { TYPE_TIMESTAMP, TYPE_DOUBLE },
                                         { TYPE_TEXT, TYPE_INT64 } };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        for (int side = 0; side < 2; side++) {
            g_assert_false(cast_is_possible(pairs[i][side], pairs[i][!side]));
            assert_cast(pairs[i][side], "1", pairs[i][!side], "null");
        }
}

static void test_every_cast_can_be_undone(void)
{
    for (int round = 0; round < 100000; round++) {
        DataType source = random_type(), target = random_type();
        if (type_is_text(source) || type_is_text(target))
            continue;
        Cell cell = random_cell(source), there, back;
        if (!cast_cell(cell, source, target, &there))
            continue;
        double before = cell_number(source, cell), after = cell_number(target, there);
        g_assert_true(before == after || (isnan(before) && isnan(after)));
        g_assert_true(cast_cell(there, target, source, &back));
        g_assert_cmphex(back, ==, cell);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/cast/integers-must-fit", test_integers_must_fit);
    g_test_add_func("/cast/floats-must-be-whole-to-become-integers", test_floats_must_be_whole_to_become_integers);
    g_test_add_func("/cast/floats-keep-their-bits", test_floats_keep_their_bits);
    g_test_add_func("/cast/a-blob-becomes-text-only-if-it-is-utf8", test_a_blob_becomes_text_only_if_it_is_utf8);
    g_test_add_func("/cast/unlike-types-do-not-convert", test_unlike_types_do_not_convert);
    g_test_add_func("/cast/every-cast-can-be-undone", test_every_cast_can_be_undone);
    return g_test_run();
}
