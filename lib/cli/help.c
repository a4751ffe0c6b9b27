/* Option tables as --help and as a man page's OPTIONS. */
#include "cli/options.h"

#include <string.h>

enum {
    HELP_COLUMN = 30,
    HELP_WIDTH = 100
};

/* The text so far ends at column `indent`. */
static void append_wrapped(GString *text, const char *paragraph, size_t indent)
{
    g_auto(GStrv) words = g_strsplit(paragraph, " ", 0);
    size_t column = indent;
    for (size_t i = 0; words[i]; i++) {
        if (i > 0 && column + strlen(words[i]) >= HELP_WIDTH) {
            g_string_append_printf(text, "\n%*s", (int)indent, "");
            column = indent;
        } else if (i > 0) {
            g_string_append_c(text, ' ');
        }
        g_string_append(text, words[i]);
        column += strlen(words[i]) + 1;
    }
    g_string_append_c(text, '\n');
}

static void append_option_help(GString *text, const Option *option)
{
    size_t start = text->len;
    g_string_append(text, "  ");
    if (option->letter)
        g_string_append_printf(text, "-%c, ", option->letter);
    g_string_append_printf(text, "--%s", option->name);
    if (option->value)
        g_string_append_printf(text, " %s", option->value);

    size_t width = text->len - start;
    if (width + 2 > HELP_COLUMN)
        g_string_append_printf(text, "\n%*s", HELP_COLUMN, "");
    else
        g_string_append_printf(text, "%*s", (int)(HELP_COLUMN - width), "");
    append_wrapped(text, option->help, HELP_COLUMN);
}

char *options_help(const Command *command, const char *tool)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Usage: %s [OPTION]... %s\n", tool, command->operands);
    g_auto(GStrv) lines = g_strsplit(command->description, "\n", 0);
    for (char **line = lines; *line; line++)
        append_wrapped(text, *line, 0);
    for (const OptionGroup *group = command->groups; group->title; group++) {
        g_string_append_printf(text, "\n%s:\n", group->title);
        for (const Option *option = group->options; option->name; option++)
            append_option_help(text, option);
    }
    g_string_append_printf(text, "\nSee %s(1) and tspipe(7).\n", tool);
    return g_string_free(text, false);
}

static void append_escaped(GString *text, const char *plain)
{
    for (; *plain; plain++) {
        if (strchr("*_\\", *plain))
            g_string_append_c(text, '\\');
        g_string_append_c(text, *plain);
    }
}

char *options_manual(const Command *command)
{
    GString *text = g_string_new(NULL);
    for (const OptionGroup *group = command->groups; group->title; group++) {
        g_string_append_printf(text, "## %s\n\n", group->title);
        for (const Option *option = group->options; option->name; option++) {
            if (option->letter)
                g_string_append_printf(text, "*-%c*, ", option->letter);
            g_string_append_printf(text, "*--%s*", option->name);
            if (option->value)
                g_string_append_printf(text, " _%s_", option->value);
            g_string_append(text, "\n\t");
            append_escaped(text, option->help);
            g_string_append(text, "\n\n");
        }
    }
    return g_string_free(text, false);
}
