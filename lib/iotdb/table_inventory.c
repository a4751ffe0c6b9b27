#include "iotdb/table_inventory.h"

#include "iotdb/session.h"
#include "iotdb/show.h"
#include "iotdb/table_sql.h"
#include "model/selection.h"

typedef struct {
    Connection *connection;
    GPtrArray *items, *others;
    Change *model;
    int64_t usual_ms;
} Listing;

static bool is_in_use(const char *status)
{
    return g_strcmp0(status, "PRE_CREATE") != 0 && g_strcmp0(status, "PRE_DELETE") != 0;
}

static bool add_with_ttl(const Listing *listing, Change *item, const char *shown, GError **error)
{
    g_ptr_array_add(listing->items, item);
    if (show_parse_ttl(shown, &item->ttl_ms))
        return true;
    g_autofree char *name = change_describe(item);
    return fail(error, PIPE_ERROR_DATA, "%s: the TTL of the %s is not a number", listing->connection->name, name);
}

static bool note_database(char **fields, void *context, GError **error)
{
    const Listing *listing = context;
    if (database_is_internal(fields[0]))
        return true;
    if (listing->others && fields[2] && g_ascii_strtoll(fields[2], NULL, 10) != listing->usual_ms)
        g_ptr_array_add(listing->others, g_strdup(fields[0]));
    return add_with_ttl(listing, table_change_new(CHANGE_TABLE_DATABASE, fields[0], NULL), fields[1], error);
}

bool inventory_table_databases(Connection *tables, GPtrArray *items, int64_t usual_ms, GPtrArray *unusual,
                               GError **error)
{
    return show_rows(tables, "SHOW DATABASES", COLUMNS("Database", "TTL(ms)", "TimePartitionInterval"), note_database,
                     &(Listing){ tables, items, unusual, NULL, usual_ms }, error);
}

static bool note_table(char **fields, void *context, GError **error)
{
    const Listing *listing = context;
    bool view = fields[4] && !g_str_equal(fields[4], "BASE TABLE");
    if (view && listing->others)
        g_ptr_array_add(listing->others, g_strdup(fields[0]));
    if (view || !is_in_use(fields[2]))
        return true;
    Change *table = table_change_new(CHANGE_TABLE, listing->model->database, fields[0]);
    table->comment = g_strdup(fields[3]);
    if (g_strcmp0(fields[5], "false") == 0 || g_strcmp0(fields[5], "0") == 0)
        table->tags = g_strdupv((char *[]){ "need_last_cache", "false", NULL });
    return add_with_ttl(listing, table, fields[1], error);
}

bool inventory_tables(Connection *tables, const char *database, GPtrArray *items, GPtrArray *views, GError **error)
{
    g_autoptr(GString) sql = g_string_new("SHOW TABLES DETAILS FROM ");
    sql_append_name(sql, database);
    return show_rows(tables, sql->str,
                     COLUMNS("TableName", "TTL(ms)", "Status", "Comment", "TableType", "NeedLastCache"), note_table,
                     &(Listing){ tables, items, views, &(Change){ .database = (char *)database }, 0 }, error);
}

static bool note_column(char **fields, void *context, G_GNUC_UNUSED GError **error)
{
    const Listing *listing = context;
    TableColumn column = { .name = fields[0], .comment = fields[4] };
    if (!is_in_use(fields[3]))
        return true;
    if (fields[1] && fields[2] && type_parse(fields[1], &column.type) && column_role_parse(fields[2], &column.role))
        change_add_column(listing->model, column);
    else if (listing->others)
        g_ptr_array_add(listing->others, g_strdup(fields[0]));
    return true;
}

bool inventory_columns(Connection *tables, Change *table, GPtrArray *unknown, GError **error)
{
    g_clear_pointer(&table->columns, g_array_unref);
    g_autoptr(GString) sql = g_string_new("DESC ");
    sql_append_table(sql, table->database, table->table);
    return show_rows(tables, g_string_append(sql, " DETAILS")->str,
                     COLUMNS("ColumnName", "DataType", "Category", "Status", "Comment"), note_column,
                     &(Listing){ tables, NULL, unknown, table, 0 }, error);
}

GHashTable *table_index_columns(const Change *table)
{
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < change_column_count(table); i++)
        g_hash_table_insert(index, change_column(table, i)->name, (gpointer)change_column(table, i));
    return index;
}

/* --- Devices --- */

/* `places` has the result's column for each of the table's, or -1. */
static Change *read_device(const Change *table, const int *places, const ResultBlock *block, size_t row, bool *exact)
{
    g_autoptr(GPtrArray) tags = g_ptr_array_new_with_free_func(g_free), pairs = g_ptr_array_new();
    *exact = true;
    for (size_t i = 0; i < change_column_count(table); i++) {
        const TableColumn *column = change_column(table, i);
        char *value = result_string(block, places[i], row);
        *exact &= !value || strlen(value) == vector_text(&block->columns[places[i]], row).size;
        if (column->role == COLUMN_TAG) {
            g_ptr_array_add(tags, value);
        } else if (value) {
            g_ptr_array_add(pairs, g_strdup(column->name));
            g_ptr_array_add(pairs, value);
        }
    }
    g_autoptr(Device) device = table_device_new(table, (const char *const *)tags->pdata);
    Change *change = device_change_new(device, NULL);
    if (pairs->len > 0) {
        g_ptr_array_add(pairs, NULL);
        change->attributes = (GStrv)g_ptr_array_steal(pairs, NULL);
    }
    return change;
}

bool inventory_devices(Connection *tables, const Change *table, const char *clause, DeviceVisit visit, void *context,
                       GError **error)
{
    size_t width = table_count_columns(table, COLUMN_TAG) + table_count_columns(table, COLUMN_ATTRIBUTE);
    if (width == 0)
        return true;
    g_autoptr(GString) sql = g_string_new("SHOW DEVICES FROM ");
    sql_append_table(sql, table->database, table->table);
    g_autoptr(Query) query = query_open(tables, g_string_append(sql, clause)->str, error);
    if (!query)
        return false;

    g_autofree int *places = g_new(int, change_column_count(table));
    for (size_t i = 0; i < change_column_count(table); i++) {
        places[i] = query_find_column(query, change_column(table, i)->name);
        width -= places[i] >= 0;
    }
    if (width > 0 ||
        query_width(query) > table_count_columns(table, COLUMN_TAG) + table_count_columns(table, COLUMN_ATTRIBUTE))
        return fail(error, PIPE_ERROR_UNREACHABLE, "%s: the columns of %s.%s changed while its devices were listed",
                    tables->name, table->database, table->table);

    for (const ResultBlock *block; query_next(query, &block, error);) {
        if (!block)
            return true;
        for (size_t row = 0; row < block->rows; row++) {
            bool exact;
            Change *device = read_device(table, places, block, row, &exact);
            visit(device, exact, context);
        }
    }
    return false;
}

/* --- Grants --- */

/* The scope is database.table, with * for any. A database has no dot in its name. Those without a scope are on the
 * whole server, and the tree dialect lists them too. A user's rows include those of its roles. */
static bool note_grant(char **fields, void *context, G_GNUC_UNUSED GError **error)
{
    const Listing *listing = context;
    char *dot = fields[1] ? strchr(fields[1], '.') : NULL;
    if (!dot || (listing->model->user && fields[2] && *fields[2]))
        return true;
    *dot = '\0';
    if (database_is_internal(fields[1]))
        return true;
    Change *grant = change_copy(listing->model);
    grant->name = g_strdup(fields[0]);
    grant->database = g_str_equal(fields[1], "*") ? NULL : g_strdup(fields[1]);
    grant->table = g_str_equal(dot + 1, "*") ? NULL : g_strdup(dot + 1);
    grant->grant_option = g_strcmp0(fields[3], "1") == 0;
    g_ptr_array_add(listing->items, grant);
    return true;
}

static bool list_grants(Listing *listing, const char *user, const char *role, GError **error)
{
    g_autoptr(GString) sql = g_string_new(user ? "LIST PRIVILEGES OF USER " : "LIST PRIVILEGES OF ROLE ");
    sql_append_name(sql, user ? user : role);
    return show_rows(listing->connection, sql->str, COLUMNS("Privileges", "Scope", "Role", "GrantOption"), note_grant,
                     listing, error);
}

/* 2.0.1 has tables, but no grants on them. */
bool inventory_table_grants(Connection *connection, const char *user, const char *role, GPtrArray *items,
                            GError **error)
{
    if (connection_major_version(connection) < 2)
        return true;
    Connection *tables = connection_tables(connection, error);
    Change model = { .kind = CHANGE_TABLE_GRANT, .user = (char *)user, .role = (char *)role };
    return tables && (list_grants(&(Listing){ tables, items, NULL, &model, 0 }, user, role, error) ||
                      show_forgive_age(tables, error));
}

bool inventory_table_rights(Connection *tables, GPtrArray *items, GError **error)
{
    Change model = { .kind = CHANGE_TABLE_GRANT };
    if (list_grants(&(Listing){ tables, items, NULL, &model, 0 }, connection_user(tables), NULL, error))
        return true;
    if (!show_forgive_age(tables, error))
        return false;
    g_ptr_array_add(items, change_copy(&model));
    return true;
}
