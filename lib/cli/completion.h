/* What the scripts in completions/ ask a tool: `TOOL --complete WORD...`, of which the last is being typed.
 *
 * The answer's first line is "words", or else "files" or "folders" with a tab and the part of the word that comes
 * before such a name. Each further line is a whole word, a tab and what it means. */
#pragma once

#include "cli/options.h"

struct Completion {
    const Command *command;
    const char *word;
    const char *typed; /* the end of `word` that offers are for */
    char *first_line;
    GString *offers;
};

bool completion_is_asked(int argc, char **argv);

/* The options before the last word are stored, as far as they are sound. */
char *completion_answer(const Command *command, int argc, char **argv);

/* Whether `typed` starts with `prefix`, which it then loses. */
bool completion_skip(Completion *completion, const char *prefix);

/* Each is left out unless it starts with what was typed. `meaning` may be NULL. */
void completion_offer(Completion *completion, const char *text, const char *meaning);

/* By the name of a value, as --help shows it: FILE, DIR, or words parted by |. */
void completion_offer_value(Completion *completion, const char *value);
