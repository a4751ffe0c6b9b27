#include "cli/options.h"

#include "base/io.h"
#include "base/limits.h"
#include "cli/tilde.h"

#include <getopt.h>
#include <math.h>
#include <string.h>

/* getopt_long() reports an option without a letter by its place in the table, counted from here. */
#define FIRST_CODE 256
#define LIMIT_SECRET_BYTES (64 * KIB)

typedef struct {
    const Option *option;
    void *target;
} Slot;

static GSList *given_options; /* of Option */

const Option *options_first_given(const Option *table, const char *except)
{
    for (const Option *option = table; option->name; option++)
        if (g_slist_find(given_options, option) && g_strcmp0(option->name, except) != 0)
            return option;
    return NULL;
}

static size_t edit_distance(const char *a, const char *b)
{
    size_t length = strlen(b);
    g_autofree size_t *row = g_new(size_t, length + 1);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

const char *nearest_word(const char *typed, const char *const *words)
{
    const char *nearest = NULL;
    size_t least = MAX(2, strlen(typed) / 3) + 1;
    for (; *words; words++) {
        size_t distance = edit_distance(typed, *words);
        if (distance < least) {
            least = distance;
            nearest = *words;
        }
    }
    return nearest;
}

static int find_word(const char *choices, const char *text)
{
    g_auto(GStrv) words = g_strsplit(choices, "|", 0);
    for (int i = 0; words[i]; i++)
        if (g_ascii_strcasecmp(words[i], text) == 0)
            return i;
    return -1;
}

static bool refuse_choice(const Option *option, const char *dashes, const char *text, GError **error)
{
    g_auto(GStrv) words = g_strsplit(option->value, "|", 0);
    /* A short word is near to every other: s is no misspelling of ms. */
    const char *nearest = strlen(text) > 3 ? nearest_word(text, (const char *const *)words) : NULL;
    g_autofree char *hint = nearest ? g_strdup_printf("; did you mean %s?", nearest) : g_strdup("");
    return fail(error, PIPE_ERROR_USAGE, "%s%s takes %s, not '%s'%s", dashes, option->name, option->value, text, hint);
}

static bool refuse_number(const Option *option, const char *dashes, const char *text, GError **error)
{
    g_autoptr(GString) wanted = g_string_new(option->type == OPTION_INTEGER ? "a whole number" : "a number");
    if (isfinite(option->least))
        g_string_append_printf(wanted, " from %.15g", option->least);
    if (isfinite(option->most))
        g_string_append_printf(wanted, " %s %.15g", isfinite(option->least) ? "to" : "up to", option->most);
    else if (isfinite(option->least))
        g_string_append(wanted, " up");
    if (option->type == OPTION_BYTES)
        g_string_append(wanted, ", which K, M or G may follow");
    return fail(error, PIPE_ERROR_USAGE, "%s%s takes %s, not '%s'", dashes, option->name, wanted->str, text);
}

static double size_factor(const char *suffix)
{
    static const char *const units[] = { "|B", "K|KB|KiB", "M|MB|MiB", "G|GB|GiB" };
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (find_word(units[i], suffix + (*suffix == ' ')) >= 0)
            return ldexp(1, 10 * (int)i);
    return NAN;
}

static bool store_number(const Option *option, const char *dashes, void *target, const char *text, GError **error)
{
    char *end;
    double number = g_ascii_strtod(text, &end);
    number *= end == text ? NAN : option->type == OPTION_BYTES ? size_factor(end) : *end ? NAN : 1;
    bool whole = option->type == OPTION_INTEGER;
    if (isnan(number) && isinf(option->least) && isinf(option->most))
        return fail(error, PIPE_ERROR_USAGE, "%s%s takes a number, not '%s'", dashes, option->name, text);
    if (!(number >= option->least && number <= option->most) || (whole && number != trunc(number)))
        return refuse_number(option, dashes, text, error);
    if (whole)
        *(int64_t *)target = (int64_t)number;
    else
        *(double *)target = number;
    return true;
}

static void append_text(const char ***list, const char *text)
{
    size_t count = *list ? g_strv_length((GStrv)*list) : 0;
    *list = g_renew(const char *, *list, count + 2);
    (*list)[count] = text;
    (*list)[count + 1] = NULL;
}

bool option_store(const Option *option, const char *dashes, void *target, const char *text, GError **error)
{
    switch (option->type) {
    case OPTION_FLAG:
        *(bool *)target = true;
        return true;
    case OPTION_TEXT:
        *(const char **)target = text;
        return true;
    case OPTION_LIST:
        append_text(target, text);
        return true;
    case OPTION_BOOLEAN:
    case OPTION_CHOICE: {
        int word = find_word(option->value, text);
        if (word < 0)
            return refuse_choice(option, dashes, text, error);
        if (option->type == OPTION_BOOLEAN)
            *(bool *)target = g_ascii_strcasecmp(text, "true") == 0;
        else
            *(int *)target = word;
        return true;
    }
    default:
        return store_number(option, dashes, target, text, error);
    }
}

static const char *nearest_option(const GArray *slots, const char *name)
{
    g_autofree const char **names = g_new0(const char *, slots->len + 1);
    for (size_t i = 0; i < slots->len; i++)
        names[i] = g_array_index(slots, Slot, i).option->name;
    for (size_t i = 0; names[i]; i++)
        if (g_str_has_prefix(names[i], name))
            return names[i];
    const char *nearest = nearest_word(name, names);
    for (size_t i = 0; !nearest && names[i]; i++)
        if (g_str_has_suffix(names[i], name))
            nearest = names[i];
    return nearest;
}

/* `letters` is the argument that has the unknown one. It is not repeated, since -pSECRET is a habit. */
static bool refuse_letter(const GArray *slots, const char *letters, GError **error)
{
    g_autofree char *name = g_strndup(letters + 1, strcspn(letters + 1, "="));
    const char *nearest = strlen(name) > 2 ? nearest_option(slots, name) : NULL;
    if (nearest)
        return fail(error, PIPE_ERROR_USAGE, "unknown option -%c; did you mean --%s?", optopt, nearest);
    return fail(error, PIPE_ERROR_USAGE, "unknown option -%c; see --help", optopt);
}

static bool refuse_option(const GArray *slots, const char *argument, GError **error)
{
    /* Without its value, which may be a secret. */
    g_autofree char *typed = g_strndup(argument, strcspn(argument, "="));
    if (optopt)
        return fail(error, PIPE_ERROR_USAGE, "%s takes no value", typed);

    const char *nearest = nearest_option(slots, typed + 2);
    if (nearest)
        return fail(error, PIPE_ERROR_USAGE, "unknown option %s; did you mean --%s?", typed, nearest);
    return fail(error, PIPE_ERROR_USAGE, "unknown option %s; see --help", typed);
}

/* An abbreviation would change its meaning when an option is added, and --password would pass for --password-file. */
static bool is_abbreviated(const Option *option, const char *argument)
{
    return g_str_has_prefix(argument, "--") && strcspn(argument + 2, "=") != strlen(option->name);
}

static bool names_option(const GArray *slots, const char *word)
{
    for (size_t i = 0; word[0] == '-' && word[1] && i < slots->len; i++) {
        const Option *option = g_array_index(slots, Slot, i).option;
        if (word[1] == '-' ? g_str_has_prefix(word + 2, option->name) && !is_abbreviated(option, word)
                           : word[1] == option->letter && !word[2])
            return true;
    }
    return false;
}

/* After an unset variable the value is empty or is the next option, and "--rejects --dry-run" must not send.
 * `apart`: the value was a word of its own. */
static bool store_argument(const GArray *slots, Slot slot, const char *value, bool apart, GError **error)
{
    const Option *option = slot.option;
    bool is_path = g_strcmp0(option->value, "FILE") == 0 || g_strcmp0(option->value, "DIR") == 0;
    if ((is_path && !*value) || (apart && names_option(slots, value)))
        return fail(error, PIPE_ERROR_USAGE, "--%s needs a value", option->name);
    given_options = g_slist_prepend(given_options, (gpointer)option);
    return option_store(option, "--", slot.target, is_path ? tilde_expand(value) : value, error);
}

static bool parse_slots(const GArray *slots, int argc, char **argv, GError **error)
{
    g_autofree struct option *longs = g_new0(struct option, slots->len + 1);
    g_autoptr(GString) letters = g_string_new(":");
    for (size_t i = 0; i < slots->len; i++) {
        const Option *option = g_array_index(slots, Slot, i).option;
        longs[i] = (struct option){ option->name, option->type != OPTION_FLAG, NULL, FIRST_CODE + (int)i };
        if (option->letter)
            g_string_append_printf(letters, "%c%s", option->letter, option->type == OPTION_FLAG ? "" : ":");
    }

    optind = 0;
    for (int code; (code = getopt_long(argc, argv, letters->str, longs, NULL)) != -1;) {
        if (code == ':')
            return fail(error, PIPE_ERROR_USAGE, "%s needs a value", argv[optind - 1]);
        if (code == '?' && optopt != 0 && optopt < FIRST_CODE) {
            /* getopt has left the argument only if that was its last letter. */
            bool within =
                argv[optind] && argv[optind][0] == '-' && argv[optind][1] != '-' && strchr(argv[optind], optopt);
            return refuse_letter(slots, argv[within ? optind : optind - 1], error);
        }
        if (code == '?')
            return refuse_option(slots, argv[optind - 1], error);
        for (size_t i = 0; i < slots->len; i++) {
            Slot slot = g_array_index(slots, Slot, i);
            if (code != longs[i].val && code != slot.option->letter)
                continue;
            bool apart = optarg == argv[optind - 1];
            const char *argument = argv[optind - (apart ? 2 : 1)];
            optopt = 0;
            if (code >= FIRST_CODE && is_abbreviated(slot.option, argument))
                return refuse_option(slots, argument, error);
            if (!store_argument(slots, slot, optarg, apart, error))
                return false;
        }
    }
    return true;
}

const char *const *options_parse(const Command *command, int argc, char **argv, GError **error)
{
    g_autoptr(GArray) slots = g_array_new(false, false, sizeof(Slot));
    for (const OptionGroup *group = command->groups; group->title; group++)
        for (const Option *option = group->options; option->name; option++) {
            Slot slot = { option, (char *)group->values + option->offset };
            g_array_append_val(slots, slot);
        }
    return parse_slots(slots, argc, argv, error) ? (const char *const *)argv + optind : NULL;
}

bool secret_read(const char *file, const char *variable, char **secret, GError **error)
{
    if (!file) {
        *secret = g_strdup(g_getenv(variable));
        return true;
    }
    g_autofree char *text = g_malloc0(LIMIT_SECRET_BYTES + 1);
    size_t size;
    if (!io_read_file(file, text, LIMIT_SECRET_BYTES, &size, error))
        return false;
    size_t end = strcspn(text, "\r\n");
    if (end == LIMIT_SECRET_BYTES)
        return fail(error, PIPE_ERROR_USAGE, "%s: its first line is too long for a secret", file);
    /* Part of a password in UTF-16 would count as a failed login, and five of those lock the account. */
    if ((end < size && !text[end]) || !g_utf8_validate_len(text, end, NULL))
        return fail(error, PIPE_ERROR_USAGE, "%s: the text is not UTF-8; save it as that", file);
    size_t start = g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0;
    *secret = g_strndup(text + start, end - start);
    return true;
}
