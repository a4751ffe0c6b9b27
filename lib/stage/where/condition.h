/* A condition on the values of one series. tspipe-processors(7) has the grammar. */
#pragma once

#include "base/error.h"
#include "model/vector.h"

typedef enum {
    LITERAL_NONE,
    LITERAL_NUMBER,
    LITERAL_TEXT,
    LITERAL_BOOLEAN
} LiteralKind;

typedef enum {
    TEST_ALL,
    TEST_ANY,
    TEST_NOT,
    TEST_ORDER,
    TEST_IN, /* its parts are literals, in ascending order */
    TEST_MATCH
} TestKind;

/* How a value can stand to a literal. */
enum {
    ORDER_LESS = 1,
    ORDER_EQUAL = 2,
    ORDER_GREATER = 4,
    ORDER_NONE = 8 /* it is NaN */
};

typedef struct {
    TestKind kind;
    GPtrArray *parts; /* of Test */

    unsigned orders;            /* those that pass */
    long double number;         /* which holds every INT64 */
    double as_double, as_float; /* each rounded once, from the digits */
    char *text;
    GRegex *regex;
} Test;

typedef struct {
    char *name; /* of the measurement or tag, without quotes; NULL for "value" */
    LiteralKind kind;
    bool has_words; /* some text literal is no date, nor the start of one */
    Test *test;
} Condition;

/* Errors are PIPE_ERROR_USAGE. */
Condition *condition_parse(const char *text, GError **error);
void condition_free(Condition *condition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Condition, condition_free)

/* Whether its literals can be held against values of that type. */
bool condition_fits(const Condition *condition, DataType type);

/* Makes null the values, of a type that fits, that do not meet it. */
bool condition_apply(const Condition *condition, Vector *values, GError **error);
