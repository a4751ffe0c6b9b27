#include "iotdb/rights.h"

#include "iotdb/connection.h"
#include "iotdb/inventory.h"
#include "iotdb/show.h"

static bool is_root(const Connection *connection)
{
    return g_str_equal(connection_user(connection), "root");
}

bool rights_hide_schema(Connection *connection, bool *hidden, GError **error)
{
    *hidden = false;
    if (is_root(connection))
        return true;
    g_auto(Sight) sight = { 0 };
    *hidden = !sight_learn(connection, &sight, error);
    if (*hidden)
        return show_forgive_refusal(connection, error);
    for (size_t i = 0; i < sight.data->len; i++)
        *hidden |= !sight_has(&sight, sight.data->pdata[i]);
    return true;
}

bool rights_show_all(Connection *connection, const char *pattern, bool *shown, GError **error)
{
    *shown = is_root(connection);
    if (*shown)
        return true;
    g_auto(Sight) sight = { 0 };
    if (!sight_learn(connection, &sight, error))
        return show_forgive_refusal(connection, error);
    for (size_t i = 0; i < sight.data->len; i++)
        *shown |= rule_covers(sight.data->pdata[i], pattern);
    *shown &= sight_has(&sight, pattern);
    return true;
}
