#include "control/statement.h"

#include "cli/options.h"
#include "control/lexer.h"

#include <string.h>

Statement *statement_new(StatementKind kind, const char *name)
{
    Statement *statement = g_new(Statement, 1);
    *statement = (Statement){ .kind = kind, .name = g_strdup(name) };
    return statement;
}

void statement_free(Statement *statement)
{
    for (Part part = 0; part < PART_COUNT; part++)
        g_clear_pointer(&statement->parts[part], g_ptr_array_unref);
    g_free(statement->name);
    g_free(statement->uri);
    g_free(statement);
}

/* Whether the token is this keyword or sign. */
static bool is(const Lexer *in, const char *word)
{
    return in->kind != TOKEN_QUOTED && g_ascii_strcasecmp(in->text->str, word) == 0;
}

static bool fail_expecting(Lexer *in, const char *what, const char *nearest, GError **error)
{
    in->ran_out = in->kind == TOKEN_END;
    g_autofree char *message = nearest ? g_strdup_printf("expected %s; did you mean %s?", what, nearest)
                                       : g_strconcat("expected ", what, in->ran_out ? ", but the text ends" : "", NULL);
    return lexer_fail(in, message, error);
}

/* Takes one of the words, which are parted by ", ", and gives its index if `chosen` is not NULL. */
static bool choose(Lexer *in, const char *choices, int *chosen, GError **error)
{
    g_auto(GStrv) words = g_strsplit(choices, ", ", 0);
    for (int i = 0; words[i]; i++)
        if (is(in, words[i])) {
            if (chosen)
                *chosen = i;
            return lexer_advance(in, error);
        }
    bool several = words[0] && words[1];
    g_autofree char *what = g_strconcat(several ? "one of " : "", choices, NULL);
    return fail_expecting(
        in, what, several && in->kind == TOKEN_WORD ? nearest_word(in->text->str, (const char *const *)words) : NULL,
        error);
}

static bool expect(Lexer *in, const char *word, GError **error)
{
    return choose(in, word, NULL, error);
}

static bool read_text(Lexer *in, const char *what, char **text, GError **error)
{
    if (in->kind != TOKEN_WORD && in->kind != TOKEN_QUOTED)
        return fail_expecting(in, what, NULL, error);
    *text = g_strdup(in->text->str);
    return lexer_advance(in, error);
}

static bool read_name(Lexer *in, Statement *statement, GError **error)
{
    if (is(in, "WITH"))
        return fail_expecting(in, "a name", NULL, error);
    return read_text(in, "a name", &statement->name, error);
}

static bool read_condition_and_name(Lexer *in, bool negated, Statement *statement, GError **error)
{
    statement->conditional = is(in, "IF");
    if (statement->conditional &&
        !(lexer_advance(in, error) && (!negated || expect(in, "NOT", error)) && expect(in, "EXISTS", error)))
        return false;
    return read_name(in, statement, error);
}

/* Commas are optional: the spec's own examples have one too many or too few. */
static bool read_pairs(Lexer *in, GPtrArray **pairs, GError **error)
{
    *pairs = pairs_new();
    if (!expect(in, "(", error))
        return false;
    while (!is(in, ")")) {
        g_autofree char *place = lexer_place(in), *key = NULL, *value = NULL;
        if (!read_text(in, "a key or )", &key, error) || !expect(in, "=", error) ||
            !read_text(in, "a value", &value, error) || (is(in, ",") && !lexer_advance(in, error)))
            return false;
        pairs_add(*pairs, key, value, place);
    }
    return lexer_advance(in, error);
}

static bool read_clause(Lexer *in, Statement *statement, bool replaces, GError **error)
{
    static const Part parts[] = { PART_SOURCE, PART_PROCESSOR, PART_SINK, PART_SOURCE, PART_SINK };
    int chosen = 0;
    if (!choose(in, "SOURCE, PROCESSOR, SINK, EXTRACTOR, CONNECTOR", &chosen, error))
        return false;
    Part part = parts[chosen];
    if (statement->parts[part])
        return lexer_fail(in, "this part of the pipe was given before", error);
    if (statement->kind == STATEMENT_CREATE && statement->parts[PART_SINK])
        return lexer_fail(in, "WITH SINK must come last", error);
    statement->replaces[part] = replaces;
    return read_pairs(in, &statement->parts[part], error);
}

static bool read_create(Lexer *in, Statement *statement, GError **error)
{
    if (!read_condition_and_name(in, true, statement, error))
        return false;
    if (is(in, "("))
        return read_pairs(in, &statement->parts[PART_SINK], error);
    while (is(in, "WITH"))
        if (!lexer_advance(in, error) || !read_clause(in, statement, true, error))
            return false;
    return statement->parts[PART_SINK] || fail_expecting(in, "WITH SINK (...)", NULL, error);
}

static bool read_alter(Lexer *in, Statement *statement, GError **error)
{
    if (!read_condition_and_name(in, false, statement, error))
        return false;
    do {
        int replaces = 0;
        if (!choose(in, "MODIFY, REPLACE", &replaces, error) || !read_clause(in, statement, replaces, error))
            return false;
    } while (is(in, "MODIFY") || is(in, "REPLACE"));
    in->ran_out = in->kind == TOKEN_END;
    return true;
}

static bool read_create_plugin(Lexer *in, Statement *statement, GError **error)
{
    g_autofree char *class_name = NULL; /* an executable has none */
    if (!read_condition_and_name(in, true, statement, error) ||
        (is(in, "AS") && !(lexer_advance(in, error) && read_text(in, "a class name", &class_name, error))))
        return false;
    return expect(in, "USING", error) && expect(in, "URI", error) && read_text(in, "a URI", &statement->uri, error);
}

static bool read_show(Lexer *in, Statement *statement, GError **error)
{
    bool named = is(in, "PIPE");
    statement->kind = is(in, "PIPEPLUGINS") ? STATEMENT_SHOW_PLUGINS : STATEMENT_SHOW;
    return choose(in, "PIPES, PIPE, PIPEPLUGINS", NULL, error) && (!named || read_name(in, statement, error));
}

static bool read_statement(Lexer *in, Statement *statement, GError **error)
{
    int verb = 0, plugin = 0;
    if (!choose(in, "CREATE, ALTER, START, STOP, DROP, SHOW", &verb, error)) /* in the order of StatementKind */
        return false;
    statement->kind = (StatementKind)verb;
    if (verb == STATEMENT_SHOW)
        return read_show(in, statement, error);
    if (!choose(in, verb == STATEMENT_CREATE || verb == STATEMENT_DROP ? "PIPE, PIPEPLUGIN" : "PIPE", &plugin, error))
        return false;
    if (plugin)
        statement->kind = verb == STATEMENT_CREATE ? STATEMENT_CREATE_PLUGIN : STATEMENT_DROP_PLUGIN;

    switch (statement->kind) {
    case STATEMENT_CREATE:
        return read_create(in, statement, error);
    case STATEMENT_ALTER:
        return read_alter(in, statement, error);
    case STATEMENT_CREATE_PLUGIN:
        return read_create_plugin(in, statement, error);
    case STATEMENT_DROP:
    case STATEMENT_DROP_PLUGIN:
        return read_condition_and_name(in, false, statement, error);
    default:
        return read_name(in, statement, error);
    }
}

static bool read_script(Lexer *in, GPtrArray *statements, GError **error)
{
    bool sound = lexer_advance(in, error);
    while (sound && in->kind != TOKEN_END) {
        if (is(in, ";")) {
            sound = lexer_advance(in, error);
            continue;
        }
        Statement *statement = statement_new(STATEMENT_SHOW, NULL);
        g_ptr_array_add(statements, statement);
        sound = read_statement(in, statement, error);
    }
    return sound;
}

static bool check_text(const char *text, size_t size, GError **error)
{
    if (size > LIMIT_SCRIPT_BYTES)
        return fail(error, PIPE_ERROR_USAGE, "the statements take more than %zu MiB", LIMIT_SCRIPT_BYTES / MIB);
    const char *bad;
    if (g_utf8_validate_len(text, size, &bad))
        return true;
    unsigned line = 1;
    for (; text < bad; text++)
        line += *text == '\n';
    return fail(error, PIPE_ERROR_USAGE, "line %u: the text is not UTF-8; save it as that", line);
}

GPtrArray *statements_parse(const char *text, size_t size, bool *open_ended, GError **error)
{
    if (open_ended)
        *open_ended = false;
    if (!check_text(text, size, error))
        return NULL;

    g_autofree char *ended = g_strndup(size ? text : "", size);
    g_auto(Lexer) in;
    lexer_init(&in, ended);
    g_autoptr(GPtrArray) statements = g_ptr_array_new_with_free_func((GDestroyNotify)statement_free);
    bool sound = read_script(&in, statements, error);
    if (open_ended)
        *open_ended = in.ran_out;
    return sound ? g_steal_pointer(&statements) : NULL;
}
