/* The statements that manage pipes. */
#pragma once

#include "base/limits.h"
#include "control/pairs.h"

#define LIMIT_SCRIPT_BYTES (4 * MIB)

typedef enum {
    STATEMENT_CREATE,
    STATEMENT_ALTER,
    STATEMENT_START,
    STATEMENT_STOP,
    STATEMENT_DROP,
    STATEMENT_SHOW,
    STATEMENT_CREATE_PLUGIN,
    STATEMENT_DROP_PLUGIN,
    STATEMENT_SHOW_PLUGINS
} StatementKind;

typedef struct {
    StatementKind kind;
    char *name;                   /* NULL in SHOW PIPES and SHOW PIPEPLUGINS */
    GPtrArray *parts[PART_COUNT]; /* of Pair; NULL without that clause */
    bool conditional;             /* IF EXISTS, or IF NOT EXISTS */
    bool replaces[PART_COUNT];    /* REPLACE, not MODIFY */
    bool starts_over;             /* the pipe forgets what it has sent */
    char *uri;                    /* of a plugin */
} Statement;

Statement *statement_new(StatementKind kind, const char *name);
void statement_free(Statement *statement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Statement, statement_free)

/* All statements of a script, or a PIPE_ERROR_USAGE with the line and column. `open_ended`, unless NULL, is set if more
 * text could belong to the last statement, be that whole or not. */
GPtrArray *statements_parse(const char *text, size_t size, bool *open_ended, GError **error);
