/* Drops in the table model come from the inside out. First the values that the pipe sent are deleted. A device, a
 * column, a table and a database then each go only if nothing is left in them. */
#include "sink/iotdb/catalog/sent.h"
#include "sink/iotdb/catalog/shelf.h"

#define DEVICES_PER_STATEMENT 100
#define STAYS "is dropped at the source but stays here, since it holds "

/* Some changes about devices of one table that the target has. */
typedef struct {
    Shelf *shelf;
    const Change *table;
    GPtrArray *changes;  /* borrowed */
    GPtrArray *devices;  /* of each, as it is in the target */
    GPtrArray *distinct; /* those, each once; borrowed */
    GPtrArray *deletions;
} Batch;

/* --- Values --- */

static bool clear_attribute(const Batch *batch, const Change *drop, const Device *device, GError **error)
{
    g_autoptr(GString) sql = statement_about("UPDATE ", drop);
    sql_append_name(g_string_append(sql, " SET "), drop->name);
    sql_append_name(g_string_append(sql, " = NULL WHERE "), drop->name);
    sql_append_text(g_string_append(sql, " = "), drop->attributes[1]);
    sql_append_device(g_string_append(sql, " AND "), device);
    return shelf_run(batch->shelf, sql, error);
}

static bool examine(const Batch *batch, const Change *drop, const Device *device, DataType type, GArray *ours,
                    GError **error)
{
    g_autoptr(GString) sql = g_string_new("SELECT ");
    sql_append_name(sql, table_time_column(batch->table));
    sql_append_name(g_string_append(sql, ", "), drop->name);
    sql_append_table(g_string_append(sql, " FROM "), drop->database, drop->table);
    sql_append_device(g_string_append(sql, " WHERE "), device);
    g_autoptr(Query) query = query_open(batch->shelf->tables, g_string_append(sql, " ORDER BY 1")->str, error);
    bool whole;
    return query && sent_examine(drop, type, query, ours, &whole, error);
}

static bool drop_field(const Batch *batch, const Change *drop, const Device *device, const TableColumn *column,
                       const RowTotals *totals, GError **error)
{
    size_t place = (size_t)(column - change_column(batch->table, 0));
    uint64_t count = totals->columns[place].count;
    g_autoptr(GArray) ours = g_array_new(false, false, sizeof(TimeRange));
    if (count == 0)
        return true;
    if (sent_matches_totals(drop, column->type, count, totals->times, totals->columns[place].sum))
        g_array_append_val(ours, totals->times);
    else if (!examine(batch, drop, device, column->type, ours, error))
        return false;
    for (size_t i = 0; i < ours->len; i++)
        g_ptr_array_add(batch->deletions, deletion_new(device, drop->name, g_array_index(ours, TimeRange, i)));
    return true;
}

static bool drop_values(const Batch *batch, GError **error)
{
    g_autoptr(GHashTable) all = shelf_totals(batch->shelf, batch->table, batch->distinct, error);
    for (size_t i = 0; all && i < batch->changes->len; i++) {
        const Change *drop = batch->changes->pdata[i];
        const Device *device = batch->devices->pdata[i];
        const TableColumn *column = table_columns_find(batch->table->columns, drop->name);
        const RowTotals *totals = g_hash_table_lookup(all, device->key);
        if (column && column->role == COLUMN_ATTRIBUTE && drop->attributes &&
            !clear_attribute(batch, drop, device, error))
            return false;
        if (column && column->role == COLUMN_FIELD && totals && !drop_field(batch, drop, device, column, totals, error))
            return false;
    }
    return all;
}

/* --- Devices --- */

static void keep_device(Change *device, G_GNUC_UNUSED bool exact, void *held)
{
    g_hash_table_replace(held, device->device->key, device);
}

static bool has_other_attributes(const Change *held, const Change *drop)
{
    for (char **pair = held ? held->attributes : NULL; pair && *pair; pair += 2)
        if (g_strcmp0(pairs_find(drop->attributes, pair[0]), pair[1]) != 0)
            return true;
    return false;
}

static bool drop_devices(const Batch *batch, GError **error)
{
    g_autoptr(GString) clause = g_string_new(NULL);
    statement_append_devices(clause, batch->distinct);
    g_autoptr(GHashTable) held = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)change_free);
    g_autoptr(GHashTable) all = shelf_totals(batch->shelf, batch->table, batch->distinct, error);
    if (!all || !inventory_devices(batch->shelf->tables, batch->table, clause->str, keep_device, held, error))
        return false;

    g_autoptr(GPtrArray) going = g_ptr_array_new();
    for (size_t i = 0; i < batch->changes->len; i++) {
        Device *device = batch->devices->pdata[i];
        const RowTotals *totals = g_hash_table_lookup(all, device->key);
        if (totals && totals->has_values)
            applier_tell(batch->shelf->applier, batch->changes->pdata[i], STAYS "points from elsewhere");
        else if (has_other_attributes(g_hash_table_lookup(held, device->key), batch->changes->pdata[i]))
            applier_tell(batch->shelf->applier, batch->changes->pdata[i], STAYS "attribute values from elsewhere");
        else
            g_ptr_array_add(going, device);
    }
    if (going->len == 0)
        return true;
    g_autoptr(GString) sql = statement_about("DELETE DEVICES FROM ", batch->table);
    statement_append_devices(sql, going);
    return shelf_run(batch->shelf, sql, error);
}

static bool drop_batch(Shelf *shelf, const Change *table, Run run, GPtrArray *deletions, GError **error)
{
    g_autoptr(GPtrArray) changes = g_ptr_array_new(), distinct = g_ptr_array_new();
    g_autoptr(GPtrArray) devices = g_ptr_array_new_with_free_func((GDestroyNotify)device_unref);
    for (size_t i = 0; i < run.count; i++) {
        Device *device = device_in_table(table, run.changes[i]->device);
        if (!device)
            continue;
        if (devices->len == 0 || !g_str_equal(((Device *)devices->pdata[devices->len - 1])->key, device->key))
            g_ptr_array_add(distinct, device);
        g_ptr_array_add(devices, device);
        g_ptr_array_add(changes, (void *)run.changes[i]);
    }
    Batch batch = { shelf, table, changes, devices, distinct, deletions };
    return changes->len == 0 || (run.changes[0]->kind == CHANGE_VALUES ? drop_values : drop_devices)(&batch, error);
}

/* --- What holds them --- */

static void note_device(Change *device, G_GNUC_UNUSED bool exact, void *any)
{
    change_free(device);
    *(bool *)any = true;
}

static bool holds_values(const Shelf *shelf, const Change *table, const TableColumn *column, bool *holds,
                         GError **error)
{
    if (column->role == COLUMN_FIELD)
        return shelf_holds_points(shelf, table, column->name, holds, error);
    g_autoptr(GString) clause = g_string_new(" WHERE ");
    sql_append_name(clause, column->name);
    return inventory_devices(shelf->tables, table, g_string_append(clause, " IS NOT NULL LIMIT 1")->str, note_device,
                             holds, error);
}

static bool drop_column(const Shelf *shelf, const Change *drop, Change *table, GError **error)
{
    const TableColumn *column = table_columns_find(table->columns, drop->name);
    if (!column)
        return true;
    bool holds = column->role == COLUMN_TAG || column->role == COLUMN_TIME;
    if (!holds && !holds_values(shelf, table, column, &holds, error))
        return false;
    if (holds)
        return applier_tell(shelf->applier, drop, STAYS "values from elsewhere");
    g_autoptr(GString) sql = statement_about("ALTER TABLE ", table);
    sql_append_name(g_string_append(sql, " DROP COLUMN "), drop->name);
    g_array_remove_index(table->columns, (guint)(column - change_column(table, 0)));
    return shelf_run(shelf, sql, error);
}

/* A table without tags lists no device for its rows. */
static bool drop_table(const Shelf *shelf, const Change *drop, const Change *table, GError **error)
{
    for (size_t i = 0; i < change_column_count(table); i++) {
        const TableColumn *column = change_column(table, i);
        if (column->role != COLUMN_TIME && !table_columns_find(drop->columns, column->name))
            return applier_tell(shelf->applier, drop, STAYS "the column %s from elsewhere", column->name);
    }
    bool holds = false;
    if (table_count_columns(table, COLUMN_TAG) == 0 && !shelf_holds_points(shelf, table, NULL, &holds, error))
        return false;
    if (!inventory_devices(shelf->tables, table, " LIMIT 1", note_device, &holds, error))
        return false;
    if (holds)
        return applier_tell(shelf->applier, drop, STAYS "devices from elsewhere");
    g_autoptr(GString) sql = statement_about("DROP TABLE ", table);
    return shelf_run(shelf, sql, error) && note_set(shelf->applier, drop, NOTE_UNKNOWN, error);
}

/* A login that may drop a database is shown all its tables. */
static bool drop_database(const Shelf *shelf, const Change *drop, GError **error)
{
    g_autoptr(GPtrArray) tables = change_list_new(), views = g_ptr_array_new_with_free_func(g_free);
    if (!inventory_tables(shelf->tables, drop->database, tables, views, error))
        return false;
    if (tables->len + views->len > 0)
        return applier_tell(shelf->applier, drop, STAYS "tables");
    g_autoptr(GString) sql = statement_about("DROP DATABASE ", drop);
    return shelf_run(shelf, sql, error);
}

/* Does the first changes of `run`, and says how many. A TTL is dropped only with what it is on, and goes with that. */
static bool drop_some(Shelf *shelf, Run run, GPtrArray *deletions, size_t *count, GError **error)
{
    const Change *drop = run.changes[0];
    Run some = drop->device ? run_in_table(run, DEVICES_PER_STATEMENT) : (Run){ run.changes, 1 };
    *count = some.count;
    if (drop->kind == CHANGE_TABLE_TTL)
        return note_set(shelf->applier, drop, NOTE_UNKNOWN, error);
    Change *holder;
    if (!shelf_find(shelf, drop, &holder, error))
        return false;
    return !holder || (drop->device                  ? drop_batch(shelf, holder, some, deletions, error)
                       : drop->kind == CHANGE_COLUMN ? drop_column(shelf, drop, holder, error)
                       : drop->kind == CHANGE_TABLE  ? drop_table(shelf, drop, holder, error)
                                                     : drop_database(shelf, drop, error));
}

static bool attempt_drops(Applier *applier, Run run, void *deletions, GError **error)
{
    g_ptr_array_set_size(deletions, 0);
    g_auto(Shelf) shelf = { 0 };
    if (!shelf_open(&shelf, applier, error))
        return false;
    for (size_t count; run.count > 0; run = (Run){ run.changes + count, run.count - count })
        if (!drop_some(&shelf, run, deletions, &count, error))
            return false;
    return true;
}

bool drop_in_tables(Applier *applier, Run run, GError **error)
{
    g_autoptr(GPtrArray) deletions = g_ptr_array_new_with_free_func((GDestroyNotify)deletion_free);
    return applier_attempt(applier, attempt_drops, run, deletions, error) &&
           courier_delete(applier->courier, deletions, error);
}
