#include "control/lexer.h"

#include <string.h>

#define CLI_PROMPT "IoTDB>" /* which comes along when an example is pasted */

enum {
    BYTE_ORDER_MARK = 0xFEFF,
    FIRST_FULL_WIDTH = 0xFF01,
    LAST_FULL_WIDTH = 0xFF5E,
    FIRST_CURLY_QUOTE = 0x2018,
    LAST_CURLY_QUOTE = 0x201F
};

void lexer_init(Lexer *lexer, const char *text)
{
    *lexer = (Lexer){ .next = text, .next_line = 1, .next_column = 1, .text = g_string_new(NULL) };
}

void lexer_clear(Lexer *lexer)
{
    g_string_free(lexer->text, true);
}

char *lexer_place(const Lexer *lexer)
{
    return g_strdup_printf("line %u, column %u", lexer->line, lexer->column);
}

bool lexer_fail(const Lexer *lexer, const char *message, GError **error)
{
    g_autofree char *place = lexer_place(lexer);
    return fail(error, PIPE_ERROR_USAGE, "%s: %s", place, message);
}

static gunichar peek(const Lexer *lexer)
{
    return g_utf8_get_char(lexer->next);
}

static bool is_at(const Lexer *lexer, const char *text)
{
    return strncmp(lexer->next, text, strlen(text)) == 0;
}

static gunichar take(Lexer *lexer)
{
    gunichar c = peek(lexer);
    lexer->next = g_utf8_next_char(lexer->next);
    if (c == '\n' || (c == '\r' && *lexer->next != '\n')) {
        lexer->next_line++;
        lexer->next_column = 1;
    } else if (c != BYTE_ORDER_MARK) {
        lexer->next_column++;
    }
    return c;
}

static void skip_to(Lexer *lexer, const char *end)
{
    while (lexer->next < end)
        take(lexer);
}

static bool skip_blanks(Lexer *lexer, GError **error)
{
    for (;;) {
        lexer->line = lexer->next_line;
        lexer->column = lexer->next_column;
        if (g_unichar_isspace(peek(lexer)) || peek(lexer) == BYTE_ORDER_MARK) {
            take(lexer);
        } else if (is_at(lexer, CLI_PROMPT)) {
            skip_to(lexer, lexer->next + strlen(CLI_PROMPT));
        } else if (is_at(lexer, "--")) {
            skip_to(lexer, lexer->next + strcspn(lexer->next, "\r\n"));
        } else if (is_at(lexer, "/*")) {
            const char *end = strstr(lexer->next + 2, "*/");
            lexer->ran_out = !end;
            if (!end)
                return lexer_fail(lexer, "this comment is never closed", error);
            skip_to(lexer, end + 2);
        } else {
            return true;
        }
    }
}

static bool read_quoted(Lexer *lexer, GError **error)
{
    gunichar quote = take(lexer);
    while (*lexer->next) {
        gunichar c = take(lexer);
        if (c == quote && peek(lexer) != quote)
            return true;
        if (c == quote)
            take(lexer);
        g_string_append_unichar(lexer->text, c);
    }
    lexer->ran_out = true;
    return lexer_fail(lexer, "this quotation is never closed; a quote within one is written twice", error);
}

static bool is_one_of(gunichar c, const char *ascii)
{
    return c > 0 && c < 0x80 && strchr(ascii, (int)c);
}

static bool is_in_word(const Lexer *lexer)
{
    return g_unichar_isalnum(peek(lexer)) || (is_one_of(peek(lexer), "_-.*:+") && !is_at(lexer, "--"));
}

bool lexer_advance(Lexer *lexer, GError **error)
{
    g_string_truncate(lexer->text, 0);
    if (!skip_blanks(lexer, error))
        return false;

    gunichar c = peek(lexer);
    gunichar narrow = c >= FIRST_FULL_WIDTH && c <= LAST_FULL_WIDTH ? c - FIRST_FULL_WIDTH + '!' : c;
    if (!c) {
        lexer->kind = TOKEN_END;
    } else if (is_one_of(c, "'\"`")) {
        lexer->kind = TOKEN_QUOTED;
        return read_quoted(lexer, error);
    } else if (is_one_of(narrow, "(),;=")) {
        lexer->kind = TOKEN_SIGN;
        g_string_append_unichar(lexer->text, narrow);
        take(lexer);
    } else if (is_in_word(lexer)) {
        lexer->kind = TOKEN_WORD;
        while (is_in_word(lexer))
            g_string_append_unichar(lexer->text, take(lexer));
    } else {
        bool curly = c >= FIRST_CURLY_QUOTE && c <= LAST_CURLY_QUOTE;
        return lexer_fail(lexer, curly ? "a curly quote: write ' instead" : "this character needs quotes around it",
                          error);
    }
    return true;
}
