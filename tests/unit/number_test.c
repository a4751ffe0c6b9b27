#include "random_data.h"
#include "text/number.h"

#include <math.h>
#include <stdlib.h>

static void assert_spelled(DataType type, const char *words)
{
    g_auto(GStrv) list = g_strsplit(words, " ", -1);
    for (char **word = list; *word; word++) {
        char text[NUMBER_TEXT_SIZE + 1];
        text[type == TYPE_FLOAT ? number_format_float(strtof(*word, NULL), text)
                                : number_format_double(strtod(*word, NULL), text)] = '\0';
        g_assert_cmpstr(text, ==, *word);
    }
}

static void test_doubles_have_one_form(void)
{
    assert_spelled(TYPE_DOUBLE, "0.0 -0.0 2.0 0.1 -123456.789 0.3333333333333333 0.0001 9.999e-05 1e-07 5e-324 "
                                "-9999999999999998.0 1e+16 1.7976931348623157e+308 NaN Infinity -Infinity");
}

static void test_floats_have_their_own_shortest_digits(void)
{
    assert_spelled(TYPE_FLOAT, "-0.0 0.1 0.33333334 0.0001 1e-07 1e-45 16777216.0 -123456790.0 1000000000000000.0 "
                               "1e+16 3.4028235e+38 NaN -Infinity");
}

static void test_every_value_reads_back(void)
{
    for (int round = 0; round < 100000; round++) {
        char text[NUMBER_TEXT_SIZE + 1];
        Cell wide = random_cell(TYPE_DOUBLE), narrow = random_cell(TYPE_FLOAT);
        text[number_format_double(cell_double(wide), text)] = '\0';
        g_assert_true(isnan(cell_double(wide)) || cell_from_double(strtod(text, NULL)) == wide);
        text[number_format_float(cell_float(narrow), text)] = '\0';
        g_assert_true(isnan(cell_float(narrow)) || cell_from_float(strtof(text, NULL)) == narrow);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/number/doubles-have-one-form", test_doubles_have_one_form);
    g_test_add_func("/number/floats-have-their-own-shortest-digits", test_floats_have_their_own_shortest_digits);
    g_test_add_func("/number/every-value-reads-back", test_every_value_reads_back);
    return g_test_run();
}
