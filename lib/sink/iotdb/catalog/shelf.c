#include "sink/iotdb/catalog/shelf.h"

#include "iotdb/connection.h"

static void shelve(Shelf *shelf, GPtrArray *items)
{
    while (items->len > 0) {
        Change *item = g_ptr_array_steal_index_fast(items, 0);
        g_hash_table_insert(shelf->items, change_describe(item), item);
    }
}

bool shelf_open(Shelf *shelf, Applier *applier, GError **error)
{
    *shelf =
        (Shelf){ applier, NULL, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)change_free),
                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
    const ServerFacts *facts = server_facts(applier->courier->server);
    if (facts->major < 2)
        return fail(error, PIPE_ERROR_DATA,
                    "%s is IoTDB %s, which has no table model: select the tree model with --path 'root.**'",
                    connection_name(applier->connection), facts->version);
    g_autoptr(GPtrArray) databases = change_list_new();
    shelf->tables = connection_tables(applier->connection, error);
    if (!shelf->tables || !inventory_table_databases(shelf->tables, databases, 0, NULL, error))
        return false;
    shelve(shelf, databases);
    return true;
}

void shelf_clear(Shelf *shelf)
{
    g_clear_pointer(&shelf->items, g_hash_table_unref);
    g_clear_pointer(&shelf->listed, g_hash_table_unref);
    g_clear_pointer(&shelf->views, g_hash_table_unref);
}

static Change *look_up(const Shelf *shelf, const char *database, const char *table)
{
    g_autofree char *name = table_describe(database, table);
    return g_hash_table_lookup(shelf->items, name);
}

bool shelf_find(Shelf *shelf, const Change *change, Change **found, GError **error)
{
    *found = look_up(shelf, change->database, NULL);
    if (!*found || !change->table)
        return true;
    if (g_hash_table_add(shelf->listed, g_strdup(change->database))) {
        g_autoptr(GPtrArray) tables = change_list_new(), views = g_ptr_array_new_with_free_func(g_free);
        if (!inventory_tables(shelf->tables, change->database, tables, views, error))
            return false;
        shelve(shelf, tables);
        for (size_t i = 0; i < views->len; i++)
            g_hash_table_add(shelf->views, table_describe(change->database, views->pdata[i]));
    }
    *found = look_up(shelf, change->database, change->table);
    return !*found || (*found)->columns || inventory_columns(shelf->tables, *found, NULL, error);
}

bool shelf_make_database(Shelf *shelf, const char *database, GError **error)
{
    if (look_up(shelf, database, NULL))
        return true;
    Change *item = table_change_new(CHANGE_TABLE_DATABASE, database, NULL);
    g_hash_table_insert(shelf->items, change_describe(item), item);
    g_autoptr(GString) sql = statement_about("CREATE DATABASE IF NOT EXISTS ", item);
    return shelf_run(shelf, sql, error);
}

/* --- Statements --- */

bool shelf_run(const Shelf *shelf, const GString *sql, GError **error)
{
    return statement_run(shelf->tables, sql->str, error) || fail_within(error, "%.200s", sql->str);
}

Run run_in_table(Run run, size_t most)
{
    const Change *first = run.changes[0];
    size_t count = 1;
    for (size_t devices = 1; count < run.count; count++) {
        const Change *next = run.changes[count];
        devices += !g_str_equal(next->device->key, run.changes[count - 1]->device->key);
        if (devices > most || !g_str_equal(next->database, first->database) || !g_str_equal(next->table, first->table))
            break;
    }
    return (Run){ run.changes, count };
}

void statement_append_devices(GString *sql, const GPtrArray *devices)
{
    g_assert(devices->len > 0);
    for (size_t i = 0; i < devices->len && ((const Device *)devices->pdata[0])->tag_count > 0; i++) {
        sql_append_device(g_string_append(sql, i ? " OR (" : " WHERE ("), devices->pdata[i]);
        g_string_append_c(sql, ')');
    }
}

/* --- Totals --- */

bool shelf_holds_points(const Shelf *shelf, const Change *table, const char *column, bool *holds, GError **error)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    for (size_t i = 0; i < change_column_count(table); i++) {
        const TableColumn *each = change_column(table, i);
        if (each->role == COLUMN_FIELD && (!column || g_str_equal(column, each->name))) {
            sql_append_name(g_string_append(sql, sql->len ? ", count(" : "SELECT count("), each->name);
            g_string_append_c(sql, ')');
        }
    }
    *holds = false;
    if (sql->len == 0)
        return true;
    sql_append_table(g_string_append(sql, " FROM "), table->database, table->table);
    g_autoptr(Query) query = query_open(shelf->tables, sql->str, error);
    const ResultBlock *block = NULL;
    if (!query || !query_next(query, &block, error))
        return false;
    for (size_t i = 0; block && i < query_width(query); i++)
        *holds |= block->columns[i].cells[0] > 0;
    return true;
}

/* The first and the last time, then each column's share in the table's order. */
static GString *totals_statement(const Change *table, const GPtrArray *devices)
{
    g_autoptr(GString) tags = g_string_new(NULL), name = g_string_new(NULL);
    sql_append_name(name, table_time_column(table));
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "SELECT min(%s), max(%s)", name->str, name->str);
    for (size_t i = 0; i < change_column_count(table); i++) {
        const TableColumn *column = change_column(table, i);
        sql_append_name(g_string_truncate(name, 0), column->name);
        if (column->role == COLUMN_TAG) {
            g_string_append_printf(sql, ", %s", name->str);
            g_string_append_printf(tags, "%s%s", tags->len ? ", " : " GROUP BY ", name->str);
        } else if (column->role == COLUMN_FIELD) {
            g_string_append_printf(sql, ", count(%s)", name->str);
            if (type_is_number(column->type))
                g_string_append_printf(sql, ", sum(%s)", name->str);
        }
    }
    sql_append_table(g_string_append(sql, " FROM "), table->database, table->table);
    statement_append_devices(sql, devices);
    return g_string_append(sql, tags->str);
}

static void read_totals(const Change *table, const ResultBlock *block, size_t row, GHashTable *all)
{
    RowTotals *totals = g_malloc0(sizeof *totals + change_column_count(table) * sizeof *totals->columns);
    totals->times = (TimeRange){ (int64_t)block->columns[0].cells[row], (int64_t)block->columns[1].cells[row] };
    g_autoptr(GPtrArray) tags = g_ptr_array_new_with_free_func(g_free);
    int place = 2;
    for (size_t i = 0; i < change_column_count(table); i++) {
        const TableColumn *column = change_column(table, i);
        if (column->role == COLUMN_TAG)
            g_ptr_array_add(tags, result_string(block, place++, row));
        if (column->role != COLUMN_FIELD)
            continue;
        totals->columns[i].count = block->columns[place++].cells[row];
        totals->columns[i].sum = type_is_number(column->type) ? cell_double(block->columns[place++].cells[row]) : 0;
        totals->has_values |= totals->columns[i].count > 0;
    }
    g_autoptr(Device) device = table_device_new(table, (const char *const *)tags->pdata);
    g_hash_table_insert(all, g_strdup(device->key), totals);
}

GHashTable *shelf_totals(const Shelf *shelf, const Change *table, const GPtrArray *devices, GError **error)
{
    g_autoptr(GHashTable) all = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GString) sql = totals_statement(table, devices);
    g_autoptr(Query) query = query_open(shelf->tables, sql->str, error);
    for (const ResultBlock *block; query && query_next(query, &block, error);) {
        if (!block)
            return g_steal_pointer(&all);
        for (size_t row = 0; row < block->rows; row++)
            read_totals(table, block, row, all);
    }
    return NULL;
}
