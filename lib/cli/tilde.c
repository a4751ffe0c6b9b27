#include "cli/tilde.h"

#include <glib.h>
#include <string.h>

static const char *expand_at(const char *text, size_t start)
{
    if (!g_str_has_prefix(text + start, "~/"))
        return text;
    g_autofree char *whole = g_strdup_printf("%.*s%s%s", (int)start, text, g_get_home_dir(), text + start + 1);
    return g_intern_string(whole);
}

const char *tilde_expand(const char *path)
{
    return expand_at(path, 0);
}

const char *tilde_expand_address(const char *address)
{
    return g_regex_match_simple("^(csv|jsonl|tsfile|file):", address, 0, 0)
               ? expand_at(address, strcspn(address, ":") + 1)
               : address;
}
