#include "control/pairs.h"

const char *part_name(Part part)
{
    static const char *const names[] = { "source", "processor", "sink" };
    return names[part];
}

const char *part_old_name(Part part)
{
    static const char *const names[] = { "extractor", "processor", "connector" };
    return names[part];
}

static void pair_free(void *data)
{
    Pair *pair = data;
    g_free(pair->key);
    g_free(pair->value);
    g_free(pair->place);
    g_free(pair);
}

GPtrArray *pairs_new(void)
{
    return g_ptr_array_new_with_free_func(pair_free);
}

void pairs_add(GPtrArray *pairs, const char *key, const char *value, const char *place)
{
    Pair *pair = g_new(Pair, 1);
    *pair = (Pair){ g_strstrip(g_ascii_strdown(key, -1)), g_strdup(value), g_strdup(place) };
    g_ptr_array_add(pairs, pair);
}

bool fail_at_pair(Part part, const Pair *pair, GError **error)
{
    return pair->place ? fail_within(error, "%s", pair->place) : fail_within(error, "the stored %s", part_name(part));
}

bool pair_is_secret(const Pair *pair)
{
    return !g_str_has_suffix(pair->key, "-file") &&
           g_regex_match_simple("passw|passphrase|pwd|secret|token|credential|authorization|(api|access|private).?key",
                                pair->key, 0, 0);
}

char *pair_shown_value(const Pair *pair)
{
    if (pair_is_secret(pair))
        return g_strdup(MASK);
    g_autoptr(GRegex) login = g_regex_new("(?<=://)([^/:@]*+):.*@", G_REGEX_DOTALL, 0, NULL);
    char *shown = g_regex_replace(login, pair->value, -1, 0, "\\1:" MASK "@", 0, NULL);
    return shown ? shown : g_strdup(MASK);
}

char *pairs_describe(const GPtrArray *pairs)
{
    GString *text = g_string_new("{");
    for (guint i = 0; i < pairs->len; i++) {
        const Pair *pair = pairs->pdata[i];
        g_autofree char *value = pair_shown_value(pair);
        g_string_append_printf(text, "%s%s=%s", i ? ", " : "", pair->key, value);
    }
    return g_string_free(g_string_append_c(text, '}'), false);
}
