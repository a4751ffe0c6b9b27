#include "cli/completion.h"

#include <string.h>

/* An address as a tool's description shows it: iotdb://HOST, tsfile:DIR, null: */
#define ADDRESS_FORM "\\b([a-z]+)(://|:(?=[A-Z]|[.,]| or ))([A-Z]*)"

bool completion_is_asked(int argc, char **argv)
{
    return argc > 2 && g_str_equal(argv[1], "--complete");
}

bool completion_skip(Completion *completion, const char *prefix)
{
    bool starts = g_str_has_prefix(completion->typed, prefix);
    if (starts)
        completion->typed += strlen(prefix);
    return starts;
}

static int skipped_length(const Completion *completion)
{
    return (int)(completion->typed - completion->word);
}

void completion_offer(Completion *completion, const char *text, const char *meaning)
{
    if (!g_str_has_prefix(text, completion->typed))
        return;
    meaning = meaning ? meaning : "";
    const char *stop = strstr(meaning, ". ");
    int first_sentence = stop ? (int)(stop - meaning) : (int)strlen(meaning) - g_str_has_suffix(meaning, ".");
    g_string_append_printf(completion->offers, "%.*s%s\t%.*s\n", skipped_length(completion), completion->word, text,
                           first_sentence, meaning);
}

void completion_offer_value(Completion *completion, const char *value)
{
    if (g_str_equal(value, "FILE") || g_str_equal(value, "DIR")) {
        g_free(completion->first_line);
        completion->first_line = g_strdup_printf("%s\t%.*s", g_str_equal(value, "DIR") ? "folders" : "files",
                                                 skipped_length(completion), completion->word);
    } else if (strchr(value, '|')) {
        g_auto(GStrv) words = g_strsplit(value, "|", 0);
        for (char **word = words; *word; word++)
            completion_offer(completion, *word, NULL);
    }
}

static void offer_addresses(Completion *completion)
{
    const Command *command = completion->command;
    if (strstr(command->operands, "SOURCE") && !strchr(completion->typed, ':'))
        completion_offer_value(completion, "FILE");

    g_autoptr(GRegex) form = g_regex_new(ADDRESS_FORM, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(form, command->description, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        g_autofree char *scheme = g_strconcat(parts[1], parts[2], NULL);
        if (completion_skip(completion, scheme)) {
            completion_offer_value(completion, parts[3]);
            return;
        }
        completion_offer(completion, scheme, NULL);
    }
}

static void offer_options(Completion *completion)
{
    for (const OptionGroup *group = completion->command->groups; group->title; group++)
        for (const Option *option = group->options; option->name; option++) {
            g_autofree char *name = g_strconcat("--", option->name, NULL);
            completion_offer(completion, name, option->help);
        }
}

/* The option that an argument names, with or without a value after =; or NULL. */
static const Option *find_option(const Command *command, const char *argument, void **target)
{
    g_autofree char *name = g_strndup(argument, strcspn(argument, "="));
    for (const OptionGroup *group = command->groups; name[0] == '-' && name[1] && group->title; group++)
        for (const Option *option = group->options; option->name; option++)
            if (name[1] == '-' ? g_str_equal(name + 2, option->name) : name[1] == option->letter && !name[2]) {
                *target = (char *)group->values + option->offset;
                return option;
            }
    return NULL;
}

/* Returns the option whose value the last word is, or NULL. */
static const Option *read_words(Completion *completion, char **words, bool *options_ended)
{
    for (; *words && !*options_ended; words++) {
        *options_ended = words[1] && g_str_equal(*words, "--");
        void *target;
        const Option *option = find_option(completion->command, *words, &target);
        if (!option || option->type == OPTION_FLAG)
            continue;
        const char *equals = strchr(*words, '=');
        if (!equals && !words[1])
            return NULL;
        const char *value = equals ? equals + 1 : *++words;
        if (!words[1]) {
            completion->typed = value;
            return option;
        }
        option_store(option, "--", target, value, NULL);
    }
    return NULL;
}

char *completion_answer(const Command *command, int argc, char **argv)
{
    g_autoptr(GString) offers = g_string_new(NULL);
    Completion completion = { command, argv[argc - 1], argv[argc - 1], g_strdup("words"), offers };
    bool options_ended = false;
    const Option *option = read_words(&completion, argv + 2, &options_ended);
    if (!option && !options_ended && completion.word[0] == '-') {
        offer_options(&completion);
    } else {
        if (option)
            completion_offer_value(&completion, option->value);
        if (command->complete)
            command->complete(&completion, option);
        else if (!option && command->most_operands > 0)
            offer_addresses(&completion);
    }
    g_autofree char *first_line = completion.first_line;
    return g_strconcat(first_line, "\n", offers->str, NULL);
}
