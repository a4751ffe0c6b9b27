#include "iotdb/table_sight.h"

#include "iotdb/connection.h"
#include "iotdb/table_inventory.h"
#include "iotdb/table_query.h"

/* Whether a right on that name, or on any if it is NULL, reaches all that the pattern, or NULL for none, can match. */
static bool name_covers(const char *name, const NamePattern *pattern)
{
    g_autofree char *literal = name ? g_regex_escape_string(name, -1) : NULL;
    return !name || (pattern && g_ascii_strcasecmp(literal, pattern->text) == 0);
}

static bool any_right_covers(const GPtrArray *rights, const NamePattern *database, const NamePattern *table)
{
    for (size_t i = 0; i < rights->len; i++) {
        const Change *right = rights->pdata[i];
        if (name_covers(right->database, database) && name_covers(right->table, table))
            return true;
    }
    return false;
}

/* Any right shows a table, and reading one without SELECT then fails aloud. */
static bool attempt_sight(Connection *connection, void *context, GError **error)
{
    const Selection *selection = context;
    const GPtrArray *databases = selection->databases, *names = selection->tables;
    g_autoptr(GPtrArray) rights = change_list_new();
    if (!inventory_table_rights(connection, rights, error))
        return false;
    for (size_t d = 0; d < MAX(databases->len, 1); d++)
        for (size_t t = 0; t < MAX(names->len, 1); t++)
            if (!any_right_covers(rights, databases->len ? databases->pdata[d] : NULL,
                                  names->len ? names->pdata[t] : NULL))
                return fail(error, PIPE_ERROR_DENIED,
                            "%s: the login may not see every selected table: grant it SELECT ON ANY, or select by "
                            "their plain names those that it may",
                            connection_name(connection));
    return true;
}

bool tables_check_sight(Server *server, const Selection *selection, GError **error)
{
    return !server_has_tables(server, selection) || server_run_tables(server, attempt_sight, (void *)selection, error);
}
