/* One table of options for each tool feeds its parser, its --help, its man page and its completions. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef enum {
    OPTION_FLAG,    /* bool; takes no value */
    OPTION_BOOLEAN, /* bool; true or false */
    OPTION_TEXT,    /* const char * */
    OPTION_LIST,    /* const char **, ended by NULL; the option repeats */
    OPTION_INTEGER, /* int64_t */
    OPTION_NUMBER,  /* double */
    OPTION_BYTES,   /* double; K, M or G may follow, in powers of 1024 */
    OPTION_CHOICE   /* int: the place of the word in `value`, whose words are parted by | */
} OptionType;

typedef struct { // NOLINT(clang-analyzer-optin.performance.Padding): the order suits the tables
    const char *name;
    OptionType type;
    size_t offset; /* in the group's values, which hold the default */
    const char *value;
    const char *help;
    char letter;
    double least, most; /* for numbers */
} Option;

typedef struct {
    const char *title;
    const Option *options; /* ended by one without a name */
    void *values;
} OptionGroup;

typedef struct Completion Completion;

typedef struct {
    const char *operands; /* as the usage line shows them */
    size_t least_operands, most_operands;
    const char *description;
    const OptionGroup *groups; /* ended by one without a title */
    /* Offers what the table cannot know: values of `option`, or operands if that is NULL. May be NULL. */
    void (*complete)(Completion *completion, const Option *option);
} Command;

/* Stores the options, and returns the operands, which stay in `argv`. Errors are PIPE_ERROR_USAGE. */
const char *const *options_parse(const Command *command, int argc, char **argv, GError **error);

/* Stores one value. An error calls the option by its name, after `dashes`. */
bool option_store(const Option *option, const char *dashes, void *target, const char *text, GError **error);

/* The first option of a table that the command line had, other than the one named `except`; or NULL. */
const Option *options_first_given(const Option *table, const char *except);

char *options_help(const Command *command, const char *tool);

/* The body of a man page's OPTIONS section, for scdoc. */
char *options_manual(const Command *command);

/* Of the words in a NULL-ended list, the one that `typed` was most likely meant to be, or NULL. */
const char *nearest_word(const char *typed, const char *const *words);

/* The first line of `file` if that is given, else the variable's value, else NULL in `secret`. */
bool secret_read(const char *file, const char *variable, char **secret, GError **error);
