#include "model/rename.h"

#include "model/path.h"

#include <string.h>

static const char *find_equals_sign(const char *text)
{
    for (bool quoted = false; *text; text++) {
        quoted ^= *text == '`';
        if (*text == '=' && !quoted)
            return text;
    }
    return NULL;
}

/* People write the paths as they write patterns, so root.a.** is taken for root.a. */
static char *parse_side(const char *text, size_t length, GError **error)
{
    g_autofree char *side = g_strstrip(g_strndup(text, length));
    if (g_str_has_suffix(side, ".**"))
        side[strlen(side) - 3] = '\0';
    return path_parse(side, error);
}

static bool add_rename(GPtrArray *renames, const char *text, GError **error)
{
    const char *equals = find_equals_sign(text);
    if (!equals)
        return fail(error, PIPE_ERROR_USAGE, "'%s': write OLD=NEW, such as root.plant=root.site1", text);
    g_autofree char *old = parse_side(text, (size_t)(equals - text), error);
    g_autofree char *new = old ? parse_side(equals + 1, strlen(equals + 1), error) : NULL;
    if (!new)
        return false;
    if (path_is_internal(new))
        return fail(error, PIPE_ERROR_USAGE, "'%s': %s belongs to the server", text, new);

    guint place = 0;
    while (place < renames->len && strcmp(renames->pdata[place], old) < 0)
        place += 2;
    if (place < renames->len && strcmp(renames->pdata[place], old) == 0)
        return fail(error, PIPE_ERROR_USAGE, "'%s': %s is renamed twice", text, old);
    g_ptr_array_insert(renames, (gint)place, g_steal_pointer(&new));
    g_ptr_array_insert(renames, (gint)place, g_steal_pointer(&old));
    return true;
}

GPtrArray *renames_parse(const char *const *texts, GError **error)
{
    g_autoptr(GPtrArray) renames = g_ptr_array_new_with_free_func(g_free);
    for (; texts && *texts; texts++)
        if (!add_rename(renames, *texts, error)) {
            g_prefix_error(error, "--rename ");
            return NULL;
        }
    return g_steal_pointer(&renames);
}

char *renames_apply(const GPtrArray *renames, const char *path)
{
    /* They are sorted, so a longer path comes after its prefixes. */
    for (size_t i = renames->len; i > 0; i -= 2) {
        const char *old = renames->pdata[i - 2], *new = renames->pdata[i - 1];
        if (path_is_within(path, old))
            return strcmp(old, new) == 0 ? NULL : g_strconcat(new, path + strlen(old), NULL);
    }
    return NULL;
}

GPtrArray *renames_origins(const GPtrArray *renames, const char *path)
{
    GPtrArray *origins = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *moved = renames_apply(renames, path);
    if (!moved)
        g_ptr_array_add(origins, g_strdup(path));
    for (size_t i = 0; i < renames->len; i += 2) {
        const char *old = renames->pdata[i], *new = renames->pdata[i + 1];
        if (!path_is_within(path, new))
            continue;
        g_autofree char *origin = g_strconcat(old, path + strlen(new), NULL);
        g_autofree char *result = renames_apply(renames, origin);
        if (g_strcmp0(result, path) == 0 && !g_ptr_array_find_with_equal_func(origins, origin, g_str_equal, NULL))
            g_ptr_array_add(origins, g_steal_pointer(&origin));
    }
    return origins;
}

char *renames_describe(const GPtrArray *renames)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < renames->len; i += 2) {
        g_autofree char *rename = g_strconcat(renames->pdata[i], "=", renames->pdata[i + 1], NULL);
        g_autofree char *quoted = g_shell_quote(rename);
        g_string_append_printf(text, "%s--rename %s", i ? " " : "", quoted);
    }
    return g_string_free(text, false);
}
