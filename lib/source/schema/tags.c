#include "source/schema/tags.h"

#include <string.h>

#define AFTER_KEY "\":\""
#define AFTER_VALUE "\",\""
#define SEPARATOR_SIZE 3

/* Where the key that starts at `text` ends, or NULL. */
static const char *end_of_key(const char *text)
{
    const char *quote = strchr(text, '"');
    return quote && g_str_has_prefix(quote, AFTER_KEY) ? quote : NULL;
}

static const char *end_of_value(const char *text)
{
    for (const char *end = text; (end = strstr(end, AFTER_VALUE)); end++)
        if (end_of_key(end + SEPARATOR_SIZE))
            return end;
    return text + strlen(text);
}

GStrv tags_split(const char *shown, bool *doubtful)
{
    *doubtful = false;
    size_t length = strlen(shown);
    if (length < 4 || !g_str_has_prefix(shown, "{\"") || !g_str_has_suffix(shown, "\"}"))
        return NULL;
    g_autofree char *body = g_strndup(shown + 2, length - 4);
    if (!end_of_key(body))
        return NULL;

    GPtrArray *pairs = g_ptr_array_new();
    for (const char *key = body, *end;; key = end + SEPARATOR_SIZE) {
        const char *start = end_of_key(key) + SEPARATOR_SIZE;
        end = end_of_value(start);
        char *value = g_strndup(start, (size_t)(end - start));
        g_ptr_array_add(pairs, g_strndup(key, (size_t)(start - SEPARATOR_SIZE - key)));
        g_ptr_array_add(pairs, value);
        *doubtful |= strstr(value, AFTER_KEY) || strstr(value, AFTER_VALUE);
        if (!*end)
            break;
    }
    *doubtful &= pairs->len > 2;
    g_ptr_array_add(pairs, NULL);
    return (GStrv)g_ptr_array_free(pairs, false);
}

static char *join(GStrv pairs)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; pairs[i]; i++)
        g_string_append(g_string_append(text, i == 0 ? "" : i % 2 ? AFTER_KEY : AFTER_VALUE), pairs[i]);
    return g_string_free(text, false);
}

/* It goes back to the text, since a false separator may overlap the true one. */
bool tags_resolve(GStrv likeliest, TagOracle oracle, void *context, GStrv *exact, GError **error)
{
    *exact = NULL;
    g_autofree char *body = join(likeliest);
    g_autoptr(GStrvBuilder) pairs = g_strv_builder_new();
    for (const char *next = body, *end;; next = end + SEPARATOR_SIZE) {
        const char *start = end_of_key(next) + SEPARATOR_SIZE;
        g_autofree char *key = g_strndup(next, (size_t)(start - SEPARATOR_SIZE - next));
        for (end = end_of_value(start);; end = end_of_value(end + 1)) {
            g_autofree char *value = g_strndup(start, (size_t)(end - start));
            bool holds;
            if (!oracle(key, value, &holds, context, error))
                return false;
            if (holds) {
                g_strv_builder_add_many(pairs, key, value, NULL);
                break;
            }
            if (!*end)
                return true;
        }
        if (!*end)
            break;
    }
    *exact = g_strv_builder_end(pairs);
    return true;
}
