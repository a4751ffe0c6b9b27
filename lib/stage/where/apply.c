/* Tests are run on a whole vector at a time. */
#include "stage/where/condition.h"
#include "text/value.h"

bool condition_fits(const Condition *condition, DataType type)
{
    if (condition->kind == LITERAL_TEXT)
        return type_is_text(type) || (type == TYPE_DATE && !condition->has_words);
    return condition->kind == LITERAL_BOOLEAN ? type == TYPE_BOOLEAN : type_is_number(type) || type == TYPE_TIMESTAMP;
}

#define ORDER_OF(value, literal)                                                                                       \
    ((value) < (literal)    ? ORDER_LESS                                                                               \
     : (value) > (literal)  ? ORDER_GREATER                                                                            \
     : (value) == (literal) ? ORDER_EQUAL                                                                              \
                            : ORDER_NONE)

/* A literal means the float that prints as it does, so 0.1 equals the FLOAT 0.1. Integers are compared exactly. */
static inline unsigned order_of_number(const Test *literal, DataType type, Cell cell)
{
    if (type == TYPE_FLOAT)
        return ORDER_OF(cell_float(cell), literal->as_float);
    return type == TYPE_DOUBLE ? ORDER_OF(cell_double(cell), literal->as_double)
                               : ORDER_OF((long double)(int64_t)cell, literal->number);
}

static unsigned order_of_text(const Test *literal, Bytes text)
{
    int order = bytes_compare(text, bytes_of_string(literal->text));
    return ORDER_OF(order, 0);
}

/* The value is `text` for a text or a DATE, and else `cell`. */
static bool is_listed(const GPtrArray *literals, DataType type, Cell cell, Bytes text)
{
    for (size_t low = 0, high = literals->len; low < high;) {
        size_t middle = low + (high - low) / 2;
        const Test *literal = literals->pdata[middle];
        unsigned order = literal->text ? order_of_text(literal, text) : order_of_number(literal, type, cell);
        if (order == ORDER_EQUAL)
            return true;
        if (order == ORDER_LESS)
            high = middle;
        else
            low = middle + 1;
    }
    return false;
}

static void test_numbers(const Test *test, const Vector *values, uint8_t *passed)
{
    DataType type = values->type;
    if (test->kind == TEST_IN)
        for (size_t row = 0; row < values->count; row++)
            passed[row] = is_listed(test->parts, type, values->cells[row], (Bytes){ 0 });
    else
        for (size_t row = 0; row < values->count; row++)
            passed[row] = (order_of_number(test, type, values->cells[row]) & test->orders) != 0;
}

static bool match_text(const Test *test, Bytes text, uint8_t *passed, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid((const char *)text.data, (gssize)text.size);
    g_autoptr(GError) cause = NULL;
    *passed = g_regex_match_full(test->regex, valid, -1, 0, 0, NULL, &cause) != 0;
    return !cause || fail(error, PIPE_ERROR_DATA, "%s", cause->message);
}

static bool test_texts(const Test *test, const Vector *values, uint8_t *passed, GError **error)
{
    g_autoptr(GString) date = g_string_new(NULL);
    for (size_t row = 0; row < values->count; row++) {
        passed[row] = 0;
        if (!values->present[row])
            continue;
        if (!values->heap)
            text_append_value(g_string_truncate(date, 0), values, row);
        Bytes text = values->heap ? vector_text(values, row) : bytes_of_string(date->str);
        if (test->kind == TEST_ORDER)
            passed[row] = (order_of_text(test, text) & test->orders) != 0;
        else if (test->kind == TEST_IN)
            passed[row] = is_listed(test->parts, values->type, 0, text);
        else if (!match_text(test, text, &passed[row], error))
            return false;
    }
    return true;
}

static bool run_test(const Test *test, const Vector *values, uint8_t *passed, GError **error)
{
    if (test->kind == TEST_ORDER || test->kind == TEST_IN || test->kind == TEST_MATCH) {
        if (values->heap || values->type == TYPE_DATE)
            return test_texts(test, values, passed, error);
        test_numbers(test, values, passed);
        return true;
    }
    if (!run_test(test->parts->pdata[0], values, passed, error))
        return false;
    for (size_t row = 0; test->kind == TEST_NOT && row < values->count; row++)
        passed[row] ^= 1;

    g_autofree uint8_t *other = test->parts->len > 1 ? g_malloc0(values->count) : NULL;
    for (size_t i = 1; other && i < test->parts->len; i++) {
        if (!run_test(test->parts->pdata[i], values, other, error))
            return false;
        for (size_t row = 0; row < values->count; row++)
            passed[row] = test->kind == TEST_ALL ? passed[row] & other[row] : passed[row] | other[row];
    }
    return true;
}

bool condition_apply(const Condition *condition, Vector *values, GError **error)
{
    g_autofree uint8_t *passed = g_malloc0(values->count + 1);
    if (!run_test(condition->test, values, passed, error))
        return false;
    for (size_t row = 0; row < values->count; row++) {
        values->present[row] &= passed[row];
        values->cells[row] = passed[row] ? values->cells[row] : 0;
    }
    return true;
}
