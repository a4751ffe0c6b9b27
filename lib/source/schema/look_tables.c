/* The table model: its databases, tables and TTLs, and the devices with their attribute values. */
#include "iotdb/show.h"
#include "iotdb/table_inventory.h"
#include "iotdb/table_sql.h"
#include "source/schema/look.h"

static void add_ttl(const Change *holder, GPtrArray *items)
{
    Change *ttl = table_change_new(CHANGE_TABLE_TTL, holder->database, holder->table);
    ttl->ttl_ms = holder->ttl_ms;
    g_ptr_array_add(items, ttl);
}

/* With a database, so that its drop knows what the points have made in it. */
static bool is_implied(Scopes scopes, const Change *table)
{
    return (scopes & SCOPE_TTL) ||
           ((scopes & SCOPE_INSERT) && ((scopes & SCOPE_DATABASE) || table_count_columns(table, COLUMN_ATTRIBUTE) > 0));
}

static void add_table(Scopes scopes, const Change *table, GPtrArray *items)
{
    if (scopes & SCOPE_TTL)
        add_ttl(table, items);
    if (!(scopes & SCOPE_TIMESERIES) && !is_implied(scopes, table))
        return;
    Change *copy = change_copy(table);
    g_ptr_array_add(items, copy);
    copy->ttl_ms = 0;
    copy->implied = !(scopes & SCOPE_TIMESERIES);
    if (!copy->implied)
        return;
    g_clear_pointer(&copy->comment, g_free);
    for (size_t i = 0; i < change_column_count(copy); i++)
        g_clear_pointer(&change_column(copy, i)->comment, g_free);
}

static bool look_at_table(Look *look, Connection *tables, Change *table, GPtrArray *items, GError **error)
{
    g_autoptr(GPtrArray) unknown = g_ptr_array_new_with_free_func(g_free);
    if (!inventory_columns(tables, table, unknown, error))
        return false;
    char *name = change_describe(table);
    g_hash_table_insert(look->tables, name, change_copy(table));
    for (size_t i = 0; (look->scopes & SCOPE_TIMESERIES) && i < unknown->len; i++)
        look_tell(look, "the column %s of %s is not carried: its type is unknown", (char *)unknown->pdata[i], name);
    for (char **pair = table->tags; (look->scopes & SCOPE_TIMESERIES) && pair && *pair; pair += 2)
        look_tell(look, "the property %s=%s of %s is not carried", pair[0], pair[1], name);
    g_clear_pointer(&table->tags, g_strfreev);
    add_table(look->scopes, table, items);
    return true;
}

static bool look_in_database(Look *look, Connection *tables, const Change *database, GPtrArray *items, GError **error)
{
    const Selection *selection = look->selection;
    g_autoptr(GPtrArray) found = change_list_new(), views = g_ptr_array_new_with_free_func(g_free);
    if (!inventory_tables(tables, database->database, found, views, error))
        return false;
    for (size_t i = 0; (look->scopes & SCOPE_TIMESERIES) && i < views->len; i++)
        if (selection_has_table(selection, database->database, views->pdata[i]))
            look_tell(look, "the view %s.%s is not carried", database->database, (char *)views->pdata[i]);

    g_autofree char *name = change_describe(database);
    bool wanted = selection_covers_database(selection, database->database) || g_hash_table_contains(look->known, name);
    for (size_t i = 0; i < found->len; i++) {
        Change *table = found->pdata[i];
        if (!selection_has_table(selection, table->database, table->table))
            continue;
        wanted = true;
        if (!look_at_table(look, tables, table, items, error))
            return false;
    }
    if (wanted && (look->scopes & SCOPE_DATABASE))
        g_ptr_array_add(items, table_change_new(CHANGE_TABLE_DATABASE, database->database, NULL));
    if (wanted && (look->scopes & SCOPE_TTL))
        add_ttl(database, items);
    return true;
}

bool look_at_tables(Look *look, GPtrArray *items, GError **error)
{
    if (look->facts->major < 2 || !selection_reaches_tables(look->selection) ||
        !(look->scopes & (SCOPE_INSERT | SCOPE_SCHEMA)))
        return true;
    Connection *tables = connection_tables(look->connection, error);
    g_autoptr(GPtrArray) databases = change_list_new(), unusual = g_ptr_array_new_with_free_func(g_free);
    if (!tables ||
        (((look->scopes & SCOPE_SCHEMA) || look->side) && !inventory_table_rights(tables, look->table_rights, error)))
        return false;
    /* Where the login may list none, it may read no points either. */
    if (!inventory_table_databases(tables, databases, look_usual_partition_ms(look), unusual, error))
        return !(look->scopes & SCOPE_SCHEMA) && show_forgive_denial(error);

    for (size_t i = 0; (look->scopes & SCOPE_DATABASE) && !look->facts->partitioning_assumed && i < unusual->len; i++)
        if (selection_reaches_database(look->selection, unusual->pdata[i]))
            look_tell(look, "the time partition interval of table-model database %s is not carried",
                      (char *)unusual->pdata[i]);
    for (size_t i = 0; i < databases->len; i++) {
        const Change *database = databases->pdata[i];
        if (selection_reaches_database(look->selection, database->database) &&
            !look_in_database(look, tables, database, items, error))
            return false;
    }
    return true;
}

/* --- Devices --- */

/* One without attribute values is schema alone; unless it had some, which the target must then lose. */
static void take_device(Change *taken, bool exact, void *context)
{
    Look *look = context;
    g_autoptr(Change) device = taken;
    if (!selection_reaches_device(look->selection, device->device))
        return;
    g_autofree char *name = change_describe(device);
    if (!device->attributes && !(look->scopes & SCOPE_TIMESERIES) && !g_hash_table_contains(look->known, name))
        return;
    uint64_t stamp = look_stamp(device);
    if (!look_finds_fresh(look, name, stamp))
        return;
    if (exact)
        look_add_fresh(look, g_steal_pointer(&device), stamp);
    else
        look_tell(look, "the %s is not carried: a tag or an attribute holds a NUL", name);
}

bool look_at_devices(Look *look, GError **error)
{
    GHashTableIter all;
    g_hash_table_iter_init(&all, look->tables);
    for (gpointer name, table; g_hash_table_iter_next(&all, &name, &table);) {
        if (!(look->scopes & SCOPE_TIMESERIES) &&
            !((look->scopes & SCOPE_INSERT) && table_count_columns(table, COLUMN_ATTRIBUTE) > 0))
            continue;
        Connection *tables = connection_tables(look->connection, error);
        if (tables && inventory_devices(tables, table, "", take_device, look, error))
            continue;
        if (!show_forgive_denial(error))
            return false;
        g_hash_table_add(look->denied, name);
        look_tell(look, "the devices and attribute values of %s are not carried: that needs SELECT", (char *)name);
    }
    return true;
}
