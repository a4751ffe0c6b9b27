#include "iotdb/table_query.h"

#include "iotdb/session.h"
#include "iotdb/status.h"
#include "iotdb/table_inventory.h"

#include <inttypes.h>

/* A list of values for each tag is cheap to plan, but names every combination of them. Exact conditions are not. */
#define MOST_LISTED_DEVICES 1000
#define MOST_EXACT_DEVICES 200
#define COMBINATIONS_PER_DEVICE 3

struct TableQuery {
    const Change *table;
    GPtrArray *tags;     /* the names */
    GString *condition;  /* on the tags; may be empty */
    GHashTable *indexes; /* from the key of an item's tags to its index, plus one */
    GString *key;
};

bool table_forgive_absence(const Connection *tables, GError **error)
{
    int32_t code = tables->last_status;
    bool absent = code == STATUS_CODE_NO_DATABASE || code == STATUS_CODE_NO_TABLE || code == STATUS_CODE_NO_COLUMN;
    if (!absent || !g_error_matches(*error, PIPE_ERROR, PIPE_ERROR_DATA))
        return false;
    g_clear_error(error);
    return true;
}

bool table_fetch(Connection *tables, const char *database, const char *table, Change **found, GError **error)
{
    g_autoptr(Change) described = table_change_new(CHANGE_TABLE, database, table);
    GError *fault = NULL;
    *found = inventory_columns(tables, described, NULL, &fault) ? g_steal_pointer(&described) : NULL;
    if (*found || table_forgive_absence(tables, &fault))
        return true;
    g_propagate_error(error, fault);
    return false;
}

bool tables_list_selected(Connection *connection, const Selection *selection, GPtrArray *tables, GError **error)
{
    g_autoptr(GPtrArray) databases = change_list_new();
    if (!inventory_table_databases(connection, databases, 0, NULL, error))
        return false;
    for (size_t d = 0; d < databases->len; d++) {
        const char *database = ((const Change *)databases->pdata[d])->database;
        if (selection_reaches_database(selection, database) &&
            !inventory_tables(connection, database, tables, NULL, error) && !table_forgive_absence(connection, error))
            return false;
    }
    for (guint i = tables->len; i-- > 0;) {
        const Change *table = tables->pdata[i];
        if (!selection_has_table(selection, table->database, table->table))
            g_ptr_array_remove_index(tables, i);
    }
    return true;
}

static GString *begin_term(GString *condition, const char *joint, const char *column)
{
    sql_append_name(g_string_append(condition, joint), column);
    return condition;
}

char *table_time_condition(const Change *table, const Server *server, TimeRange range)
{
    GString *condition = g_string_new(NULL);
    const char *time = table_time_column(table);
    if (range.first > INT64_MIN)
        g_string_append_printf(begin_term(condition, "", time), " >= %" PRId64, range.first);
    if (query_may_name_end(server, range))
        g_string_append_printf(begin_term(condition, condition->len ? " AND " : "", time), " <= %" PRId64, range.last);
    return g_string_free(condition, false);
}

/* --- Naming the devices --- */

static void append_key_part(GString *key, bool present, Bytes value)
{
    if (present)
        g_string_append_len(g_string_append(key, "+"), (const char *)value.data, (gssize)value.size);
    g_string_append_printf(key, ":%zu,", value.size);
}

/* False if the device is there already. One that the table cannot hold has no rows, and so needs no key. */
static bool add_item(TableQuery *query, const Device *device, size_t index)
{
    if (!table_can_hold(query->table, device))
        return true;
    g_string_truncate(query->key, 0);
    for (size_t t = 0; t < query->tags->len; t++) {
        const char *tag = device_tag(device, query->tags->pdata[t]);
        append_key_part(query->key, tag, bytes_of_string(tag ? tag : ""));
    }
    return !g_hash_table_contains(query->indexes, query->key->str) &&
           g_hash_table_insert(query->indexes, g_strdup(query->key->str), GSIZE_TO_POINTER(index + 1));
}

/* Returns how many values it names. */
static size_t append_values(GString *condition, const char *tag, const TableItem *items, size_t count)
{
    g_autoptr(GHashTable) values = g_hash_table_new(g_str_hash, g_str_equal);
    bool null = false;
    g_string_append(condition, condition->len ? " AND (" : "(");
    for (size_t i = 0; i < count; i++) {
        const char *value = device_tag(items[i].device, tag);
        null |= !value;
        if (!value || !g_hash_table_add(values, (char *)value))
            continue;
        bool first = g_hash_table_size(values) == 1;
        sql_append_text(g_string_append(first ? begin_term(condition, "", tag) : condition, first ? " IN (" : ","),
                        value);
    }
    size_t listed = g_hash_table_size(values);
    g_string_append(condition, listed ? ")" : "");
    if (null)
        g_string_append(begin_term(condition, listed ? " OR " : "", tag), " IS NULL");
    g_string_append_c(condition, ')');
    return listed + null;
}

/* False if that would name too many others. */
static bool list_values(TableQuery *query, const TableItem *items, size_t count)
{
    size_t combinations = 1, most = count * COMBINATIONS_PER_DEVICE;
    g_string_truncate(query->condition, 0);
    for (size_t t = 0; t < query->tags->len && combinations <= most; t++)
        combinations *= append_values(query->condition, query->tags->pdata[t], items, count);
    return combinations <= most;
}

static void name_exactly(TableQuery *query, const TableItem *items, size_t count)
{
    GString *condition = g_string_assign(query->condition, "(");
    for (size_t i = 0; i < count; i++) {
        g_autoptr(Device) device = device_in_table(query->table, items[i].device);
        g_string_append(condition, i ? " OR " : "");
        if (device)
            sql_append_device(condition, device);
        else
            g_string_append(condition, "false");
    }
    g_string_append_c(condition, ')');
}

TableQuery *table_query_new(const Change *table, const TableItem *items, size_t *count, bool most)
{
    TableQuery *query = g_new(TableQuery, 1);
    *query = (TableQuery){ table, g_ptr_array_new(), g_string_new(NULL),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), g_string_new(NULL) };
    for (size_t i = 0; i < change_column_count(table); i++)
        if (change_column(table, i)->role == COLUMN_TAG)
            g_ptr_array_add(query->tags, change_column(table, i)->name);

    size_t room = most ? *count : MIN(*count, MOST_LISTED_DEVICES);
    if (!most && !list_values(query, items, room))
        room = MIN(room, MOST_EXACT_DEVICES);
    for (*count = 0; *count < room && add_item(query, items[*count].device, *count);)
        ++*count;
    if (!most && *count > 0 && !list_values(query, items, *count))
        name_exactly(query, items, *count);
    return query;
}

void table_query_free(TableQuery *query)
{
    if (!query)
        return;
    g_ptr_array_unref(query->tags);
    g_string_free(query->condition, true);
    g_hash_table_unref(query->indexes);
    g_string_free(query->key, true);
    g_free(query);
}

char *table_query_text(const TableQuery *query, const char *columns, const char *times, ResultShape shape)
{
    g_autoptr(GString) tags = g_string_new(NULL);
    for (size_t t = 0; t < query->tags->len; t++)
        g_string_append_c(begin_term(tags, "", query->tags->pdata[t]), ',');

    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "SELECT %s%s FROM ", tags->str, columns);
    sql_append_table(sql, query->table->database, query->table->table);
    const char *devices = query->condition->str;
    if (*devices || *times)
        g_string_append_printf(sql, " WHERE %s%s%s", devices, *devices && *times ? " AND " : "", times);
    if (shape == TABLE_BY_DEVICE && tags->len > 0)
        g_string_append_len(g_string_append(sql, " GROUP BY "), tags->str, (gssize)tags->len - 1);
    if (shape == TABLE_ROWS_ORDERED)
        begin_term(g_string_append(sql, " ORDER BY "), tags->str, table_time_column(query->table));
    return g_string_free(sql, false);
}

/* --- Results --- */

Query *table_query_rows(const TableQuery *query, Connection *tables, const TableColumn *fields, size_t width,
                        const char *times, ResultShape shape, GError **error)
{
    const Change *table = query->table;
    g_autoptr(GString) columns = begin_term(g_string_new(NULL), "", table_time_column(table));
    for (size_t c = 0; c < width; c++)
        begin_term(columns, ",", fields[c].name);
    g_autofree char *sql = table_query_text(query, columns->str, times, shape);
    g_autoptr(Query) result = query_open(tables, sql, error);
    if (!result)
        return NULL;

    size_t time = query->tags->len;
    bool fits = query_width(result) == time + 1 + width && query_column_type(result, time) == TYPE_TIMESTAMP;
    for (size_t c = 0; fits && c < width; c++)
        fits = query_column_type(result, time + 1 + c) == fields[c].type;
    if (!fits)
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_NO_INPUT, "%s: a column of %s.%s changed its type while it was read",
                    tables->name, table->database, table->table);
    return fits ? g_steal_pointer(&result) : NULL;
}

bool table_query_aggregate(const TableQuery *query, Connection *tables, const char *columns, size_t width,
                           const char *times, TableRowVisit visit, void *context, GError **error)
{
    g_autofree char *sql = table_query_text(query, columns, times, TABLE_BY_DEVICE);
    g_autoptr(Query) result = query_open(tables, sql, error);
    if (result && query_width(result) != query->tags->len + width)
        return fail(error, PIPE_ERROR_DATA, "%s: damaged reply: it has other columns than were asked for",
                    tables->name);
    for (const ResultBlock *block; result && query_next(result, &block, error);) {
        if (!block)
            return true;
        for (size_t row = 0; row < block->rows; row++)
            if (!visit(block, row, context, error))
                return false;
    }
    return false;
}

size_t table_query_first_column(const TableQuery *query)
{
    return query->tags->len;
}

Device *table_query_device(const TableQuery *query, const ResultBlock *block, size_t row, GError **error)
{
    g_autoptr(GPtrArray) tags = g_ptr_array_new_with_free_func(g_free);
    bool whole = true;
    for (size_t t = 0; t < query->tags->len; t++) {
        char *tag = result_string(block, (int)t, row);
        whole &= !tag || strlen(tag) == vector_text(&block->columns[t], row).size;
        g_ptr_array_add(tags, tag);
    }
    g_autoptr(Device) device = table_device_new(query->table, (const char *const *)tags->pdata);
    if (!whole)
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_DATA, "%s.%s has a NUL in a tag, which no name in a stream can hold",
                    device->database, device->name);
    return whole ? g_steal_pointer(&device) : NULL;
}

ssize_t table_query_find(TableQuery *query, const ResultBlock *block, size_t row, size_t *end)
{
    *end = block->rows;
    g_string_truncate(query->key, 0);
    for (size_t t = 0; t < query->tags->len; t++) {
        const Vector *tags = &block->columns[t];
        if (!tags->heap)
            return -1;
        append_key_part(query->key, tags->present[row], vector_text(tags, row));
        for (size_t next = row + 1; next < *end; next++)
            if (!vector_rows_equal(tags, row, tags, next))
                *end = next;
    }
    bool has_nul = strlen(query->key->str) < query->key->len;
    return has_nul ? -1 : (ssize_t)GPOINTER_TO_SIZE(g_hash_table_lookup(query->indexes, query->key->str)) - 1;
}
