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

bool rights_hide_schema(Connection *connection, bool *hidden, GError **error)
{
    static const char *const columns[] = { "Privileges", "Scope|Path", NULL };
    *hidden = false;
    if (g_str_equal(connection_user(connection), "root"))
        return true;

    g_autoptr(GString) user = g_string_new(connection_user(connection));
    g_string_replace(user, "`", "``", 0);
    g_autofree char *sql = g_strdup_printf("LIST PRIVILEGES OF USER `%s`", user->str);
    g_autoptr(GPtrArray) data = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) schema = g_ptr_array_new_with_free_func(g_free);
    if (!show_rows(connection, sql, columns, note_privilege, &(Scopes){ data, schema }, error)) {
        *hidden = true;
        return show_forgive_refusal(connection, error);
    }

    for (size_t i = 0; i < data->len; i++)
        *hidden |= !g_ptr_array_find_with_equal_func(schema, data->pdata[i], scope_covers, NULL);
    return true;
}
