#include "sink/iotdb/catalog/guard.h"

#include "iotdb/connection.h"
#include "iotdb/inventory.h"

bool guard_learn(Connection *connection, Guard *guard, GError **error)
{
    guard->users = g_ptr_array_new_with_free_func(g_free);
    guard->roles = g_ptr_array_new_with_free_func(g_free);
    g_auto(Sight) sight = { 0 };
    if (!sight_learn(connection, &sight, error))
        return false;
    if (!sight.principals)
        return fail(error, PIPE_ERROR_DENIED, "%s: users, roles and grants need the SECURITY privilege",
                    connection_name(connection));

    g_autoptr(GPtrArray) principals = change_list_new(), memberships = change_list_new();
    g_autofree char *administrator = NULL;
    if (!inventory_principals(connection, principals, &administrator, error) ||
        !inventory_members(connection, connection_user(connection), NULL, memberships, error))
        return false;
    g_ptr_array_add(guard->users, g_strdup("root"));
    g_ptr_array_add(guard->users, g_strdup(connection_user(connection)));
    if (administrator)
        g_ptr_array_add(guard->users, g_steal_pointer(&administrator));
    for (size_t i = 0; i < memberships->len; i++)
        g_ptr_array_add(guard->roles, g_strdup(((const Change *)memberships->pdata[i])->role));
    return true;
}

void guard_clear(Guard *guard)
{
    g_clear_pointer(&guard->users, g_ptr_array_unref);
    g_clear_pointer(&guard->roles, g_ptr_array_unref);
}

bool guard_protects(const Guard *guard, const char *user, const char *role)
{
    return g_ptr_array_find_with_equal_func(user ? guard->users : guard->roles, user ? user : role, g_str_equal, NULL);
}
