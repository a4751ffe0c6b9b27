#include "stage/where/condition.h"

#include <math.h>
#include <stdlib.h>

#define LIMIT_DEPTH 64
#define LIMIT_BYTES 65536
#define ANY_ORDER (ORDER_LESS | ORDER_EQUAL | ORDER_GREATER)

typedef struct {
    const char *next;
    Condition *condition;
    bool named; /* the condition's subject is known */
    unsigned depth;
    GError **error;
} Parser;

static void test_free(Test *test)
{
    if (!test)
        return;
    g_ptr_array_unref(test->parts);
    g_free(test->text);
    g_clear_pointer(&test->regex, g_regex_unref);
    g_free(test);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Test, test_free)

static Test *test_new(TestKind kind)
{
    Test *test = g_new(Test, 1);
    *test = (Test){ .kind = kind, .parts = g_ptr_array_new_with_free_func((GDestroyNotify)test_free) };
    return test;
}

/* False if `part` is NULL. */
static bool add_part(Test *test, Test *part)
{
    if (part)
        g_ptr_array_add(test->parts, part);
    return part;
}

static Test *negate_if(bool negated, Test *test)
{
    if (!test || !negated)
        return test;
    Test *opposite = test_new(TEST_NOT);
    add_part(opposite, test);
    return opposite;
}

/* No-break spaces come along with text that is pasted. */
static void skip_blanks(Parser *parser)
{
    while (g_unichar_isspace(g_utf8_get_char(parser->next)))
        parser->next = g_utf8_next_char(parser->next);
}

static bool is_curly_quote(gunichar character)
{
    return character >= 0x2018 && character <= 0x201f;
}

static void *refuse(Parser *parser, const char *why)
{
    g_set_error_literal(parser->error, PIPE_ERROR, PIPE_ERROR_USAGE, why);
    return NULL;
}

static void *expected(Parser *parser, const char *what)
{
    skip_blanks(parser);
    if (is_curly_quote(g_utf8_get_char(parser->next)))
        return refuse(parser, "curly quotes are no quotes here; write 'text' or \"name\"");
    g_autofree char *rest = g_utf8_substring(parser->next, 0, MIN(g_utf8_strlen(parser->next, -1), 20));
    g_set_error(parser->error, PIPE_ERROR, PIPE_ERROR_USAGE, *rest ? "expected %s at: %s" : "expected %s at the end%s",
                what, rest);
    return NULL;
}

static bool is_in_word(const char *next)
{
    gunichar character = g_utf8_get_char(next);
    return character < 0x80 ? g_ascii_isalnum(*next) || *next == '_'
                            : !g_unichar_isspace(character) && !is_curly_quote(character);
}

/* Takes a sign, or a whole word in any case. */
static bool take(Parser *parser, const char *token)
{
    skip_blanks(parser);
    size_t length = strlen(token);
    if (g_ascii_strncasecmp(parser->next, token, length) != 0 ||
        (is_in_word(token) && is_in_word(parser->next + length)))
        return false;
    parser->next += length;
    return true;
}

/* Within the quotes, a quote is written twice. */
static char *read_quoted(Parser *parser)
{
    g_autoptr(GString) text = g_string_new(NULL);
    char quote = *parser->next;
    for (const char *next = parser->next + 1; *next; g_string_append_c(text, *next++))
        if (*next == quote && *++next != quote) {
            parser->next = next;
            return g_string_free(g_steal_pointer(&text), false);
        }
    return expected(parser, "a closing quote for the one");
}

static bool read_subject(Parser *parser)
{
    g_autofree char *name = NULL;
    if (take(parser, "time"))
        return refuse(parser, "times are selected with --start-time and --end-time");
    if (*parser->next == '`' || *parser->next == '"') {
        if (!(name = read_quoted(parser)))
            return false;
    } else if (!take(parser, "value")) {
        const char *start = parser->next;
        if (!is_in_word(start) || g_ascii_isdigit(*start))
            return expected(parser, "value or the name of a measurement");
        while (is_in_word(parser->next))
            parser->next = g_utf8_next_char(parser->next);
        if (*parser->next == '.')
            return refuse(parser, "name a measurement without its device, which --path selects");
        name = g_strndup(start, (size_t)(parser->next - start));
    }

    if (parser->named)
        return g_strcmp0(name, parser->condition->name) == 0 ||
               refuse(parser, "a condition judges each point by its own value, so it names one measurement; give "
                              "a --where for each");
    parser->named = true;
    parser->condition->name = g_steal_pointer(&name);
    return true;
}

static bool note_kind(Parser *parser, LiteralKind kind)
{
    LiteralKind before = parser->condition->kind;
    parser->condition->kind = kind;
    return before == LITERAL_NONE || before == kind ||
           refuse(parser, "a series has one type, so numbers, texts and booleans do not mix in one condition");
}

static bool read_number(Parser *parser, Test *test)
{
    char *end;
    test->number = strtold(parser->next, &end);
    if (end == parser->next || is_in_word(end))
        return expected(parser, "a number, a 'text', true or false");
    if (isnan(test->number))
        return refuse(parser, "nothing equals NaN; write IS NaN or IS NOT NaN");
    test->as_double = strtod(parser->next, NULL);
    float narrow = strtof(parser->next, NULL);
    test->as_float = isinf(narrow) ? test->as_double : narrow;
    parser->next = end;
    return true;
}

static Test *read_literal(Parser *parser, unsigned orders)
{
    g_autoptr(Test) test = test_new(TEST_ORDER);
    test->orders = orders;
    bool read, truth = take(parser, "true");
    if (truth || take(parser, "false")) {
        test->number = truth;
        read = note_kind(parser, LITERAL_BOOLEAN);
    } else if (*parser->next == '\'' || *parser->next == '"') {
        test->text = read_quoted(parser);
        read = test->text && note_kind(parser, LITERAL_TEXT);
        if (read && !parser->condition->has_words)
            parser->condition->has_words = !g_regex_match_simple("^[0-9]{4}(-[0-9]{2}){0,2}\\z", test->text, 0, 0);
    } else {
        read = read_number(parser, test) && note_kind(parser, LITERAL_NUMBER);
    }
    return read ? g_steal_pointer(&test) : NULL;
}

/* Each run between two % is atomic, so that a pattern with many of them takes no exponential time. */
static char *like_as_regex(const char *pattern)
{
    GString *regex = g_string_new("(?s)\\A(?>");
    const char *last = strrchr(pattern, '%');
    for (const char *next = pattern; *next; next++) {
        if (*next == '%')
            g_string_append(regex, next == last ? ").*(?>" : ")(?>.*?");
        else if (*next == '_')
            g_string_append_c(regex, '.');
        else
            g_string_append_c(g_string_append(regex, g_ascii_ispunct(*next) ? "\\" : ""), *next);
    }
    return g_string_free(g_string_append(regex, ")\\z"), false);
}

static Test *read_match(Parser *parser, bool like)
{
    skip_blanks(parser);
    if (*parser->next != '\'' && *parser->next != '"')
        return expected(parser, "a 'pattern'");
    g_autofree char *pattern = read_quoted(parser);
    if (!pattern || !note_kind(parser, LITERAL_TEXT))
        return NULL;
    g_autofree char *regex = like ? like_as_regex(pattern) : g_strdup(pattern);
    g_autoptr(Test) test = test_new(TEST_MATCH);
    g_autoptr(GError) cause = NULL;
    test->regex = g_regex_new(regex, 0, 0, &cause);
    return test->regex ? g_steal_pointer(&test) : refuse(parser, cause->message);
}

static Test *read_between(Parser *parser)
{
    g_autoptr(Test) test = test_new(TEST_ALL);
    bool read = add_part(test, read_literal(parser, ORDER_GREATER | ORDER_EQUAL)) &&
                (take(parser, "and") || expected(parser, "AND")) &&
                add_part(test, read_literal(parser, ORDER_LESS | ORDER_EQUAL));
    return read ? g_steal_pointer(&test) : NULL;
}

static int compare_literals(gconstpointer a, gconstpointer b)
{
    const Test *left = *(const Test *const *)a, *right = *(const Test *const *)b;
    return left->text ? strcmp(left->text, right->text)
                      : (left->number > right->number) - (left->number < right->number);
}

static Test *read_list(Parser *parser)
{
    if (!take(parser, "("))
        return expected(parser, "(");
    g_autoptr(Test) test = test_new(TEST_IN);
    do {
        if (!add_part(test, read_literal(parser, ORDER_EQUAL)))
            return NULL;
    } while (take(parser, ","));
    g_ptr_array_sort(test->parts, compare_literals);
    return take(parser, ")") ? g_steal_pointer(&test) : expected(parser, ", or )");
}

static Test *read_is(Parser *parser)
{
    bool negated = take(parser, "not");
    if (!take(parser, "nan"))
        return expected(parser, "NaN (a null is no point, so there is none to test for)");
    if (!note_kind(parser, LITERAL_NUMBER))
        return NULL;
    Test *test = test_new(TEST_ORDER);
    test->orders = negated ? ANY_ORDER : ORDER_NONE;
    return test;
}

static Test *read_comparison(Parser *parser)
{
    static const struct {
        const char *sign;
        unsigned orders;
    } SIGNS[] = {
        { "<=", ORDER_LESS | ORDER_EQUAL },
        { ">=", ORDER_GREATER | ORDER_EQUAL },
        { "<>", ORDER_LESS | ORDER_GREATER | ORDER_NONE },
        { "!=", ORDER_LESS | ORDER_GREATER | ORDER_NONE },
        { "==", ORDER_EQUAL },
        { "=", ORDER_EQUAL },
        { "<", ORDER_LESS },
        { ">", ORDER_GREATER },
    };
    if (!read_subject(parser))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(SIGNS); i++)
        if (take(parser, SIGNS[i].sign))
            return read_literal(parser, SIGNS[i].orders);
    if (take(parser, "is"))
        return read_is(parser);

    bool negated = take(parser, "not");
    if (take(parser, "between"))
        return negate_if(negated, read_between(parser));
    if (take(parser, "in"))
        return negate_if(negated, read_list(parser));
    if (take(parser, "like"))
        return negate_if(negated, read_match(parser, true));
    if (take(parser, "regexp"))
        return negate_if(negated, read_match(parser, false));
    return expected(parser, "=, !=, <, <=, >, >=, BETWEEN, IN, LIKE, REGEXP or IS NaN");
}

static Test *read_any(Parser *parser);

static Test *read_factor(Parser *parser)
{
    bool negated = false;
    while (take(parser, "not") || take(parser, "!"))
        negated = !negated;
    if (!take(parser, "("))
        return negate_if(negated, read_comparison(parser));
    if (++parser->depth > LIMIT_DEPTH)
        return refuse(parser, "parentheses nest at most " G_STRINGIFY(LIMIT_DEPTH) " deep");
    g_autoptr(Test) test = read_any(parser);
    parser->depth--;
    if (test && !take(parser, ")"))
        return expected(parser, ")");
    return negate_if(negated, g_steal_pointer(&test));
}

static Test *read_all(Parser *parser)
{
    g_autoptr(Test) test = test_new(TEST_ALL);
    do {
        if (!add_part(test, read_factor(parser)))
            return NULL;
    } while (take(parser, "and") || take(parser, "&&"));
    return g_steal_pointer(&test);
}

static Test *read_any(Parser *parser)
{
    g_autoptr(Test) test = test_new(TEST_ANY);
    do {
        if (!add_part(test, read_all(parser)))
            return NULL;
    } while (take(parser, "or") || take(parser, "||"));
    return g_steal_pointer(&test);
}

Condition *condition_parse(const char *text, GError **error)
{
    g_autoptr(Condition) condition = g_new0(Condition, 1);
    Parser parser = { .next = text, .condition = condition, .error = error };
    if (strlen(text) > LIMIT_BYTES || !g_utf8_validate(text, -1, NULL))
        return refuse(&parser, "a condition is at most 64 KiB of UTF-8");
    if (!(condition->test = read_any(&parser)))
        return NULL;
    return *parser.next ? expected(&parser, "AND, OR or the end") : g_steal_pointer(&condition);
}

void condition_free(Condition *condition)
{
    if (!condition)
        return;
    test_free(condition->test);
    g_free(condition->name);
    g_free(condition);
}
