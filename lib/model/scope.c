#include "model/scope.h"

#include "cli/options.h"

/* A name comes before those that it covers. */
static const char *const names[] = {
    "all",        "data", "data.insert", "data.delete", "schema", "schema.database", "schema.timeseries",
    "schema.ttl", "auth", NULL
};
static const Scopes sets[] = { SCOPE_ALL,      SCOPE_DATA,       SCOPE_INSERT, SCOPE_DELETE, SCOPE_SCHEMA,
                               SCOPE_DATABASE, SCOPE_TIMESERIES, SCOPE_TTL,    SCOPE_AUTH };

static Scopes set_named(const char *name)
{
    for (size_t i = 0; names[i]; i++)
        if (g_ascii_strcasecmp(name, names[i]) == 0)
            return sets[i];
    return 0;
}

static bool fail_unknown(const char *typed, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(typed, -1);
    g_autofree char *ending = g_strconcat(".", lower, NULL);
    const char *nearest = NULL;
    for (size_t i = 0; names[i]; i++)
        if (g_str_has_suffix(names[i], ending))
            nearest = names[i];
    if (!nearest)
        nearest = nearest_word(lower, names);
    if (nearest)
        return fail(error, PIPE_ERROR_USAGE, "unknown scope '%s'; did you mean %s?", typed, nearest);

    g_autofree char *known = g_strjoinv(", ", (char **)names);
    return fail(error, PIPE_ERROR_USAGE, "unknown scope '%s'; the scopes are %s", typed, known);
}

static bool read_list(const char *list, Scopes *scopes, GError **error)
{
    g_auto(GStrv) words = g_strsplit(list, ",", 0);
    *scopes = 0;
    for (char **word = words; *word; word++) {
        Scopes named = set_named(g_strstrip(*word));
        if (!named && **word)
            return fail_unknown(*word, error);
        *scopes |= named;
    }
    return true;
}

bool scopes_parse(const char *inclusion, const char *exclusion, Scopes *scopes, GError **error)
{
    Scopes included, excluded;
    if (!read_list(inclusion ? inclusion : "data.insert", &included, error))
        return fail_within(error, "inclusion");
    if (!read_list(exclusion ? exclusion : "", &excluded, error))
        return fail_within(error, "exclusion");
    if (!included)
        return fail(error, PIPE_ERROR_USAGE, "the inclusion names no scope");

    if (included & ~excluded & SCOPE_DELETE)
        included |= SCOPE_INSERT;
    *scopes = included & ~excluded;
    return *scopes || fail(error, PIPE_ERROR_USAGE, "the exclusion leaves nothing of the inclusion");
}

bool scopes_list_names(const char *list, ScopeFlag scope)
{
    g_auto(GStrv) words = g_strsplit(list ? list : "", ",", 0);
    for (char **word = words; *word; word++)
        if (set_named(g_strstrip(*word)) == scope)
            return true;
    return false;
}

char *scopes_text(Scopes scopes)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; names[i]; i++)
        if ((scopes & sets[i]) == sets[i]) {
            g_string_append_printf(text, "%s%s", text->len ? "," : "", names[i]);
            scopes &= ~sets[i];
        }
    return g_string_free(text, FALSE);
}
