#include "iotdb/rights.h"

#include "iotdb/connection.h"
#include "iotdb/show.h"

/* Each scope is a full path, or a path and ".**". */
typedef struct {
    GPtrArray *data, *schema;
} Scopes;

/* The right to write includes the right to read. Older servers list several privileges in one row. */
static bool note_privilege(char **fields, void *context, G_GNUC_UNUSED GError **error)
{
    Scopes *scopes = context;
    const char *privileges = fields[0];
    const char *scope = fields[1];
    if (scope && (strstr(privileges, "READ_DATA") || strstr(privileges, "WRITE_DATA")))
        g_ptr_array_add(scopes->data, g_strdup(scope));
    if (scope && (strstr(privileges, "READ_SCHEMA") || strstr(privileges, "WRITE_SCHEMA")))
        g_ptr_array_add(scopes->schema, g_strdup(scope));
    return true;
}

static gboolean scope_covers(const void *outer, const void *inner)
{
    if (g_str_has_suffix(outer, ".**"))
        return strncmp(outer, inner, strlen(outer) - strlen("**")) == 0;
    return g_str_equal(outer, inner);
}

static void scopes_clear(Scopes *scopes)
{
    g_clear_pointer(&scopes->data, g_ptr_array_unref);
    g_clear_pointer(&scopes->schema, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scopes, scopes_clear)

/* Sets `known` unless the server refuses to list them. */
static bool read_scopes(Connection *connection, Scopes *scopes, bool *known, GError **error)
{
    static const char *const columns[] = { "Privileges", "Scope|Path", NULL };
    *scopes = (Scopes){ g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free) };
    *known = true;
    if (g_str_equal(connection_user(connection), "root"))
        return note_privilege((char *[]){ "READ_DATA READ_SCHEMA", "root.**" }, scopes, error);

    g_autoptr(GString) user = g_string_new(connection_user(connection));
    g_string_replace(user, "`", "``", 0);
    g_autofree char *sql = g_strdup_printf("LIST PRIVILEGES OF USER `%s`", user->str);
    *known = show_rows(connection, sql, columns, note_privilege, scopes, error);
    return *known || show_forgive_refusal(connection, error);
}

static bool any_covers(GPtrArray *scopes, const char *pattern)
{
    return g_ptr_array_find_with_equal_func(scopes, pattern, scope_covers, NULL);
}

bool rights_hide_schema(Connection *connection, bool *hidden, GError **error)
{
    g_auto(Scopes) scopes = { 0 };
    bool known, read = read_scopes(connection, &scopes, &known, error);
    *hidden = !known;
    for (size_t i = 0; i < scopes.data->len; i++)
        *hidden |= !any_covers(scopes.schema, scopes.data->pdata[i]);
    return read;
}

bool rights_show_all(Connection *connection, const char *pattern, bool *shown, GError **error)
{
    g_auto(Scopes) scopes = { 0 };
    bool known, read = read_scopes(connection, &scopes, &known, error);
    *shown = known && any_covers(scopes.data, pattern) && any_covers(scopes.schema, pattern);
    return read;
}
