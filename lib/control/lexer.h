/* Cuts statements into tokens. No message repeats the text, any of which could be a password. */
#pragma once

#include "base/error.h"

typedef enum {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_QUOTED, /* in '', "" or backquotes */
    TOKEN_SIGN    /* one of ( ) , ; = */
} TokenKind;

typedef struct {
    const char *next;
    unsigned next_line, next_column;
    bool ran_out; /* the text ended within a quotation or a comment */

    /* The token at hand. */
    TokenKind kind;
    GString *text;
    unsigned line, column;
} Lexer;

/* Borrows `text`, which must be UTF-8. No token is at hand yet. */
void lexer_init(Lexer *lexer, const char *text);
void lexer_clear(Lexer *lexer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lexer, lexer_clear)

bool lexer_advance(Lexer *lexer, GError **error);

/* "line 3, column 7", of the token at hand. */
char *lexer_place(const Lexer *lexer);

/* A usage error at that place. Always false. */
bool lexer_fail(const Lexer *lexer, const char *message, GError **error);
