#include "model/reach_tables.h"

#include "model/rename.h"

bool reach_select_in_tables(const Selection *selection, const Change *change, GPtrArray *parts)
{
    bool reached = change->device     ? selection_reaches_device(selection, change->device)
                   : change->table    ? selection_has_table(selection, change->database, change->table)
                   : change->database ? selection_reaches_database(selection, change->database)
                                      : selection_reaches_tables(selection);
    bool covered = change->table || change->kind == CHANGE_TABLE_DATABASE ||
                   (change->database ? selection_covers_database(selection, change->database)
                                     : !selection_has_patterns(selection));
    if (reached && covered)
        g_ptr_array_add(parts, change_copy(change));
    return !reached || covered || (change->kind == CHANGE_TABLE_TTL && change->ttl_ms == TTL_FOR_EVER);
}

/* Renames say that the target is shared, and a grant must not open the tables that are renamed into its reach. */
static bool grant_would_widen(const GPtrArray *renames, const Change *grant)
{
    if (!grant->database)
        return renames->len > 0;
    g_autoptr(GPtrArray) origins = renames_database_origins(renames, grant->database);
    return !grant->table && renames_database(renames, grant->database) == grant->database && origins->len > 1;
}

static void move_name(Change *part, char **name, const char *moved)
{
    if (g_strcmp0(*name, moved) == 0)
        return;
    g_free(*name);
    *name = g_strdup(moved);
    part->renamed = true;
}

bool reach_rename_in_tables(const GPtrArray *renames, const Change *change, GPtrArray *parts)
{
    if (change->kind == CHANGE_TABLE_GRANT && grant_would_widen(renames, change))
        return false;
    Change *part = change_copy(change);
    g_ptr_array_add(parts, part);
    if (change->database)
        move_name(part, &part->database, renames_database(renames, change->database));
    if (change->table)
        move_name(part, &part->table, renames_table(renames, change->table));
    Device *moved = change->device ? renames_table_device(renames, change->device) : NULL;
    if (moved) {
        device_unref(part->device);
        part->device = moved;
    }
    return true;
}
