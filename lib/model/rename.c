#include "model/rename.h"

#include "model/selection.h"

#include <string.h>

#define DATABASE_MARK "database:"
#define TABLE_MARK "table:"
#define MOST_DESCRIBED 20

static const char *find_equals_sign(const char *text, char quote)
{
    for (bool quoted = false; *text; text++) {
        quoted ^= *text == quote;
        if (*text == '=' && !quoted)
            return text;
    }
    return NULL;
}

/* People write the paths as they write patterns, so root.a.** is taken for root.a. */
char *rename_path_parse(const char *text, size_t length, GError **error)
{
    g_autofree char *side = g_strstrip(g_strndup(text, length));
    if (g_str_has_suffix(side, ".**"))
        side[strlen(side) - 3] = '\0';
    return path_parse(side, error);
}

/* Sets `place` to where the first `length` bytes of `old` are, or would go. */
static bool find(const GPtrArray *renames, const char *old, size_t length, guint *place)
{
    guint low = 0, high = renames->len / 2;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strncmp(renames->pdata[2 * middle], old, length) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    *place = 2 * low;
    const char *found = *place < renames->len ? renames->pdata[*place] : NULL;
    return found && strncmp(found, old, length) == 0 && !found[length];
}

/* False if `old` has a new name already. */
static bool insert(GPtrArray *renames, const char *mark, const char *old, const char *new)
{
    g_autofree char *key = g_strconcat(mark, old, NULL);
    guint place;
    if (find(renames, key, strlen(key), &place))
        return false;
    g_ptr_array_insert(renames, (gint)place, g_strconcat(mark, new, NULL));
    g_ptr_array_insert(renames, (gint)place, g_steal_pointer(&key));
    return true;
}

bool renames_add(GPtrArray *renames, const char *old, const char *new, GError **error)
{
    if (path_is_internal(new))
        return fail(error, PIPE_ERROR_USAGE, "%s belongs to the server", new);
    return insert(renames, "", old, new) || fail(error, PIPE_ERROR_USAGE, "%s is renamed twice", old);
}

static bool add_rename(GPtrArray *renames, const char *text, GError **error)
{
    const char *equals = find_equals_sign(text, '`');
    if (!equals)
        return fail(error, PIPE_ERROR_USAGE, "'%s': write OLD=NEW, such as root.plant=root.site1", text);
    g_autofree char *old = rename_path_parse(text, (size_t)(equals - text), error);
    g_autofree char *new = old ? rename_path_parse(equals + 1, strlen(equals + 1), error) : NULL;
    return new && (renames_add(renames, old, new, error) || fail_within(error, "'%s'", text));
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
    const char *new = NULL, *rest = path;
    for (const char *end = path; *end; end += *end == '.') {
        end += path_node_length(end);
        guint place;
        if (find(renames, path, (size_t)(end - path), &place)) {
            new = g_str_equal(renames->pdata[place], renames->pdata[place + 1]) ? NULL : renames->pdata[place + 1];
            rest = end;
        }
    }
    return new ? g_strconcat(new, rest, NULL) : NULL;
}

GHashTable *renames_invert(const GPtrArray *renames)
{
    GHashTable *inverse = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < renames->len; i += 2) {
        GPtrArray *olds = g_hash_table_lookup(inverse, renames->pdata[i + 1]);
        if (!olds)
            g_hash_table_insert(inverse, renames->pdata[i + 1], olds = g_ptr_array_new());
        g_ptr_array_add(olds, renames->pdata[i]);
    }
    return inverse;
}

GPtrArray *renames_origins(const GPtrArray *renames, GHashTable *inverse, const char *path)
{
    GPtrArray *origins = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *moved = renames_apply(renames, path);
    if (!moved)
        g_ptr_array_add(origins, g_strdup(path));
    for (const char *end = path; *end; end += *end == '.') {
        end += path_node_length(end);
        g_autofree char *new = g_strndup(path, (size_t)(end - path));
        const GPtrArray *olds = g_hash_table_lookup(inverse, new);
        for (size_t i = 0; olds && i < olds->len; i++) {
            g_autofree char *origin = g_strconcat(olds->pdata[i], end, NULL);
            g_autofree char *result = renames_apply(renames, origin);
            if (g_strcmp0(result, path) == 0 && !g_ptr_array_find_with_equal_func(origins, origin, g_str_equal, NULL))
                g_ptr_array_add(origins, g_steal_pointer(&origin));
        }
    }
    return origins;
}

static size_t mark_length(const char *name)
{
    return g_str_has_prefix(name, DATABASE_MARK) || g_str_has_prefix(name, TABLE_MARK) ? strcspn(name, ":") + 1 : 0;
}

char *renames_describe(const GPtrArray *renames)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < renames->len; i += 2) {
        const char *old = renames->pdata[i], *new = renames->pdata[i + 1];
        size_t mark = mark_length(old);
        g_autofree char *rename = g_strconcat(old + mark, "=", new + mark_length(new), NULL);
        g_autofree char *quoted = g_shell_quote(rename);
        g_string_append_printf(text, "%s--rename%s%.*s %s", i ? " " : "", mark ? "-" : "", mark ? (int)mark - 1 : 0,
                               old, quoted);
    }
    if (renames->len / 2 > MOST_DESCRIBED) {
        g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
        g_string_printf(text, "--rename-file with the %u renames #%.16s", renames->len / 2, digest);
    }
    return g_string_free(text, false);
}

/* --- The table model --- */

/* With or without the double quotes of a statement. */
static char *parse_name(const char *text, size_t length, GError **error)
{
    g_autofree char *typed = g_strstrip(g_strndup(text, length));
    if (!g_utf8_validate(typed, -1, NULL)) {
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_USAGE, "a name is not UTF-8");
        return NULL;
    }
    g_autoptr(GString) name = g_string_new(typed);
    if (name->len >= 2 && typed[0] == '"' && typed[name->len - 1] == '"')
        g_string_replace(g_string_erase(g_string_truncate(name, name->len - 1), 0, 1), "\"\"", "\"", 0);
    return g_utf8_strdown(name->str, -1);
}

char *database_name_parse(const char *text, GError **error)
{
    g_autofree char *name = parse_name(text, strlen(text), error);
    if (name && (!*name || strpbrk(name, "./") || g_str_equal(name, "root") || database_is_internal(name))) {
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_USAGE, "'%s' cannot name a database of the table model", text);
        return NULL;
    }
    return g_steal_pointer(&name);
}

static bool add_table_rename(GPtrArray *renames, const char *text, bool of_database, GError **error)
{
    const char *equals = find_equals_sign(text, '"');
    if (!equals)
        return fail(error, PIPE_ERROR_USAGE, "'%s': write OLD=NEW", text);
    g_autofree char *old = parse_name(text, (size_t)(equals - text), error);
    if (!old)
        return false;
    g_autofree char *new =
        of_database ? database_name_parse(equals + 1, error) : parse_name(equals + 1, strlen(equals + 1), error);
    if (!new)
        return false;
    if (of_database ? strchr(old, '.') != NULL : !*old || !*new || g_str_has_prefix(new, "root."))
        return fail(error, PIPE_ERROR_USAGE, "'%s': write OLD=NEW, with the names of two %s", text,
                    of_database ? "databases of the table model" : "tables");
    return insert(renames, of_database ? DATABASE_MARK : TABLE_MARK, old, new) ||
           fail(error, PIPE_ERROR_USAGE, "'%s': %s is renamed twice", text, old);
}

bool renames_add_tables(GPtrArray *renames, const char *const *databases, const char *const *tables, GError **error)
{
    for (; databases && *databases; databases++)
        if (!add_table_rename(renames, *databases, true, error))
            return fail_within(error, "--rename-database");
    for (; tables && *tables; tables++)
        if (!add_table_rename(renames, *tables, false, error))
            return fail_within(error, "--rename-table");
    return true;
}

static bool is_named(const char *marked, const char *mark, const char *name)
{
    return g_str_has_prefix(marked, mark) && g_strcmp0(marked + strlen(mark), name ? name : "") == 0;
}

static const char *rename_name(const GPtrArray *renames, const char *mark, const char *name)
{
    g_autofree char *key = g_strconcat(mark, name ? name : "", NULL);
    guint place;
    if (!find(renames, key, strlen(key), &place) || is_named(renames->pdata[place + 1], mark, name))
        return name;
    return (const char *)renames->pdata[place + 1] + strlen(mark);
}

const char *renames_database(const GPtrArray *renames, const char *database)
{
    return rename_name(renames, DATABASE_MARK, database);
}

const char *renames_table(const GPtrArray *renames, const char *table)
{
    return rename_name(renames, TABLE_MARK, table);
}

Device *renames_table_device(const GPtrArray *renames, const Device *device)
{
    const char *database = renames_database(renames, device->database), *table = renames_table(renames, device->table);
    if (database == device->database && table == device->table)
        return NULL;
    return device_new_table(database, table, device->tag_count, (const char *const *)device->tag_names,
                            (const char *const *)device->tags);
}

static GPtrArray *name_origins(const GPtrArray *renames, const char *mark, const char *name)
{
    GPtrArray *origins = g_ptr_array_new();
    if (rename_name(renames, mark, name) == name)
        g_ptr_array_add(origins, (char *)name);
    guint first;
    find(renames, mark, strlen(mark), &first);
    for (size_t i = first; i < renames->len && g_str_has_prefix(renames->pdata[i], mark); i += 2) {
        char *old = (char *)renames->pdata[i] + strlen(mark);
        if (is_named(renames->pdata[i + 1], mark, name) && !is_named(renames->pdata[i], mark, name))
            g_ptr_array_add(origins, *old ? old : NULL);
    }
    return origins;
}

GPtrArray *renames_database_origins(const GPtrArray *renames, const char *database)
{
    return name_origins(renames, DATABASE_MARK, database);
}

GPtrArray *renames_table_origins(const GPtrArray *renames, const char *table)
{
    return name_origins(renames, TABLE_MARK, table);
}

void renames_list_new_names(const GPtrArray *renames, GPtrArray *databases, GPtrArray *tables)
{
    for (size_t i = 1; i < renames->len; i += 2) {
        char *new = renames->pdata[i];
        if (mark_length(new) > 0)
            g_ptr_array_add(g_str_has_prefix(new, TABLE_MARK) ? tables : databases, new + mark_length(new));
    }
}
