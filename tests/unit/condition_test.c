#include "stage/where/condition.h"

#include <stdlib.h>

static Cell parse_cell(Vector *values, const char *word)
{
    if (values->heap)
        return vector_store_text(values, bytes_of_string(word));
    return values->type == TYPE_FLOAT    ? cell_from_float(strtof(word, NULL))
           : values->type == TYPE_DOUBLE ? cell_from_double(strtod(word, NULL))
                                         : (Cell)strtoll(word, NULL, 10);
}

/* Of values that blanks part, those that pass; or the message. */
static char *judge(const char *text, DataType type, const char *list)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Condition) condition = condition_parse(text, &error);
    if (!condition)
        return g_strdup(error->message);
    if (!condition_fits(condition, type))
        return g_strdup("unfit");

    g_auto(GStrv) words = g_strsplit(list, " ", 0);
    g_auto(Vector) values = { 0 };
    vector_init(&values, type);
    for (char **word = words; *word; word++) {
        Cell cell = parse_cell(&values, *word);
        *vector_grow(&values, 1) = cell;
    }
    g_assert_true(condition_apply(condition, &values, NULL));
    GString *passed = g_string_new(NULL);
    for (size_t row = 0; row < values.count; row++)
        if (values.present[row])
            g_string_append_printf(passed, "%s%s", passed->len ? " " : "", words[row]);
    return g_string_free(passed, false);
}

static void check(const char *text, DataType type, const char *list, const char *expected)
{
    g_autofree char *found = judge(text, type, list);
    if (!g_pattern_match_simple(expected, found))
        g_error("%s\nexpected: %s\n   found: %s", text, expected, found);
}

static void test_a_float_equals_its_printed_digits(void)
{
    check("v < 3.4028235e+38", TYPE_FLOAT, "1 3.4028235e+38", "1");
    check("v = 7.038531e-26", TYPE_FLOAT, "0 7.038531e-26", "7.038531e-26");
    check("v > 1e39", TYPE_FLOAT, "3.4028235e+38 inf", "inf");
    check("v = 0.1", TYPE_DOUBLE, "0.1 0.10000000000000002", "0.1");
}

static void test_integers_compare_exactly(void)
{
    const char *list = "9007199254740992 9007199254740993";
    check("v = 9007199254740993.0", TYPE_INT64, list, "9007199254740993");
    check("v < 9007199254740992.5", TYPE_INT64, list, "9007199254740992");
    check("v > -9223372036854775809", TYPE_INT64, "-9223372036854775808", "-9223372036854775808");
}

static void test_lists(void)
{
    check("v in (5, -1, 3, 3, 0.5, 9)", TYPE_INT32, "-2 -1 0 1 3 4 5 9 10", "-1 3 5 9");
    check("v not in (2, 0.1, 0)", TYPE_FLOAT, "-0.0 0.1 1 2 nan", "1 nan");
    check("v in ('é', 'b', 'ab', 'a')", TYPE_TEXT, "a aa ab b c é", "a ab b é");
    check("v in (true)", TYPE_BOOLEAN, "0 1", "1");
}

static void test_like_takes_other_signs_as_they_are(void)
{
    check("v like '(_\\%$'", TYPE_TEXT, "(é\\$ (é\\x$ (\\$ (é%$", "(é\\$ (é\\x$");
    check("v not like '%a%a'", TYPE_TEXT, "a aa aab baba", "a aab");
}

static void test_a_date_fits_only_dates(void)
{
    const char *list = "20231231 20240104 20241001";
    check("v between '2024' and '2024-02'", TYPE_DATE, list, "20240104");
    check("v in ('2024-10-01') or v like '%-31'", TYPE_DATE, list, "20231231 20241001");
    check("v > '2024-2-1'", TYPE_DATE, list, "unfit");
    check("value = 'running'", TYPE_DATE, list, "unfit");
}

static void test_pasted_text(void)
{
    g_autoptr(Condition) condition = condition_parse("温度\u00a0>\u30001\u00a0and\u00a0温度<3", NULL);
    g_assert_cmpstr(condition->name, ==, "温度");
    check("\u201cv\u201d > 1", TYPE_INT32, "", "curly quotes*");
    check("v = \u2018a\u2019", TYPE_TEXT, "", "curly quotes*");
}

static void test_faults_are_named(void)
{
    static const char *const cases[][2] = {
        { "", "expected value or the name of a measurement at the end" },
        { "v > 1,5", "expected AND, OR or the end at: ,5" },
        { "v > 5kg", "expected a number*at: 5kg" },
        { "v != NaN", "*IS NOT NaN" },
        { "v = 'a", "expected a closing quote*" },
        { "(v > 1", "expected ) at the end" },
        { "v in (1, 'a')", "*do not mix*" },
        { "v regexp '('", "*(*" },
        { "time > 1", "*--start-time*" },
        { "root.d.v > 1", "*without its device*" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        check(cases[i][0], TYPE_INT32, "", cases[i][1]);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/condition/a-float-equals-its-printed-digits", test_a_float_equals_its_printed_digits);
    g_test_add_func("/condition/integers-compare-exactly", test_integers_compare_exactly);
    g_test_add_func("/condition/lists", test_lists);
    g_test_add_func("/condition/like-takes-other-signs-as-they-are", test_like_takes_other_signs_as_they_are);
    g_test_add_func("/condition/a-date-fits-only-dates", test_a_date_fits_only_dates);
    g_test_add_func("/condition/pasted-text", test_pasted_text);
    g_test_add_func("/condition/faults-are-named", test_faults_are_named);
    return g_test_run();
}
