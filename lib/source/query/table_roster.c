#include "source/query/table_roster.h"

#include "base/notice.h"
#include "iotdb/connection.h"
#include "iotdb/table_inventory.h"

typedef struct {
    DeviceSeries *entry; /* with a series for each of the table's `fields` */
    GArray *numbers;     /* of size_t, likewise */
    unsigned listing;    /* the last that had it */
} Enrolled;

typedef struct {
    Change *table;
    GPtrArray *fields;   /* the name of each FIELD column that it has ever had */
    GArray *types;       /* of DataType, for each of those; TYPE_TIME while it is gone */
    GHashTable *devices; /* from an identity to its Enrolled */
    size_t present;      /* how many devices the last listing had, of any shard */
    bool told_denied;
} KnownTable;

struct TableRoster {
    Roster *roster;
    bool following;
    GHashTable *tables; /* from table_describe() to a KnownTable */
    unsigned listing;
};

static void enrolled_free(gpointer enrolled)
{
    g_array_unref(((Enrolled *)enrolled)->numbers);
    g_free(enrolled);
}

static void known_table_free(gpointer data)
{
    KnownTable *known = data;
    change_free(known->table);
    g_ptr_array_unref(known->fields);
    g_array_unref(known->types);
    g_hash_table_unref(known->devices);
    g_free(known);
}

TableRoster *table_roster_new(Roster *roster, bool following)
{
    TableRoster *tables = g_new(TableRoster, 1);
    *tables =
        (TableRoster){ roster, following, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, known_table_free), 0 };
    return tables;
}

void table_roster_free(TableRoster *tables)
{
    g_hash_table_unref(tables->tables);
    g_free(tables);
}

const Change *table_roster_table(const TableRoster *tables, const Device *device, size_t *devices)
{
    g_autofree char *name = device->database ? table_describe(device->database, device->table) : NULL;
    const KnownTable *known = name ? g_hash_table_lookup(tables->tables, name) : NULL;
    if (devices)
        *devices = known ? known->present : 0;
    return known ? known->table : NULL;
}

static KnownTable *note_table(TableRoster *tables, const Change *table)
{
    g_autofree char *name = table_describe(table->database, table->table);
    KnownTable *known = g_hash_table_lookup(tables->tables, name);
    if (!known) {
        known = g_new(KnownTable, 1);
        *known = (KnownTable){ .fields = g_ptr_array_new_with_free_func(g_free),
                               .types = g_array_new(false, false, sizeof(DataType)),
                               .devices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, enrolled_free) };
        g_hash_table_insert(tables->tables, g_steal_pointer(&name), known);
    }
    change_free(known->table);
    known->table = change_copy(table);
    known->present = 0;

    for (size_t i = 0; i < change_column_count(table); i++) {
        const TableColumn *column = change_column(table, i);
        if (column->role == COLUMN_FIELD &&
            !g_ptr_array_find_with_equal_func(known->fields, column->name, g_str_equal, NULL))
            g_ptr_array_add(known->fields, g_strdup(column->name));
    }
    g_array_set_size(known->types, known->fields->len);
    for (size_t i = 0; i < known->fields->len; i++) {
        const TableColumn *field = table_find_field(table, known->fields->pdata[i]);
        g_array_index(known->types, DataType, i) = field ? field->type : TYPE_TIME;
    }
    return known;
}

static bool same_tag_names(const Device *a, const Device *b)
{
    return g_strv_equal((const char *const *)a->tag_names, (const char *const *)b->tag_names);
}

static Enrolled *enrol(TableRoster *tables, KnownTable *known, const Device *device)
{
    g_autofree char *identity = device_identity(device);
    Enrolled *enrolled = g_hash_table_lookup(known->devices, identity);
    if (!enrolled) {
        enrolled = g_new(Enrolled, 1);
        *enrolled = (Enrolled){ device_series_new(device, true), g_array_new(false, false, sizeof(size_t)), 0 };
        g_ptr_array_add(tables->roster->devices, enrolled->entry);
        g_hash_table_insert(known->devices, g_steal_pointer(&identity), enrolled);
    }
    DeviceSeries *entry = enrolled->entry;
    if (enrolled->listing == tables->listing && entry->series->len == known->fields->len)
        return enrolled;
    enrolled->listing = tables->listing;
    if (!same_tag_names(entry->device, device)) {
        device_unref(entry->device);
        entry->device = device_ref(device);
    }

    for (size_t i = 0; i < known->fields->len; i++) {
        if (i == entry->series->len) {
            device_series_add(entry, known->fields->pdata[i], TYPE_TEXT, TIME_RANGE_EMPTY);
            g_array_append_vals(enrolled->numbers, &(size_t){ tables->roster->members++ }, 1);
        }
        DataType type = g_array_index(known->types, DataType, i);
        Series *series = series_at(entry, i);
        series->type = type == TYPE_TIME ? series->type : type;
        series->wanted = type == TYPE_TIME ? TIME_RANGE_EMPTY : TIME_RANGE_ALL;
    }
    return enrolled;
}

static void retire_device(G_GNUC_UNUSED gpointer identity, gpointer value, gpointer tables)
{
    const Enrolled *enrolled = value;
    for (size_t i = 0; enrolled->listing != ((TableRoster *)tables)->listing && i < enrolled->entry->series->len; i++)
        series_at(enrolled->entry, i)->wanted = TIME_RANGE_EMPTY;
}

static void retire_devices(G_GNUC_UNUSED gpointer name, gpointer known, gpointer tables)
{
    g_hash_table_foreach(((KnownTable *)known)->devices, retire_device, tables);
}

/* --- Asking --- */

typedef struct {
    TableRoster *tables;
    NewestVisit visit; /* NULL for a bare listing */
    void *context;

    KnownTable *known;
    TableQuery *query;
    GArray *asked; /* of size_t: the fields of the statement at hand */
} Census;

static bool count_device(const ResultBlock *block, size_t row, void *context, GError **error)
{
    const Census *census = context;
    g_autoptr(Device) device = table_query_device(census->query, block, row, error);
    if (!device)
        return false;
    census->known->present++;
    if (!selection_reaches_device(census->tables->roster->selection, device))
        return true;

    const Enrolled *enrolled = enrol(census->tables, census->known, device);
    const Vector *newest = block->columns + table_query_first_column(census->query);
    for (size_t i = 0; i < census->asked->len; i++) {
        size_t field = g_array_index(census->asked, size_t, i);
        if (newest[i].present[row])
            census->visit(g_array_index(enrolled->numbers, size_t, field), enrolled->entry,
                          series_at(enrolled->entry, field), (int64_t)newest[i].cells[row], census->context);
    }
    return true;
}

static bool ask_devices(Census *census, Connection *connection, GError **error)
{
    KnownTable *known = census->known;
    g_autoptr(TableQuery) query = census->query = table_query_new(known->table, NULL, &(size_t){ 0 }, true);
    g_autoptr(GArray) asked = census->asked = g_array_new(false, false, sizeof(size_t));
    if (!census->visit)
        return table_query_aggregate(query, connection, "count(*)", 1, "", count_device, census, error);

    for (size_t next = 0; next < known->fields->len;) {
        g_autoptr(GString) columns = g_string_new(NULL);
        for (g_array_set_size(asked, 0); next < known->fields->len && asked->len < TABLE_QUERY_FIELDS; next++) {
            if (g_array_index(known->types, DataType, next) == TYPE_TIME)
                continue;
            sql_append_name(g_string_append(columns, asked->len ? ",last_by(" : "last_by("),
                            table_time_column(known->table));
            sql_append_name(g_string_append_c(columns, ','), known->fields->pdata[next]);
            g_string_append_c(columns, ')');
            g_array_append_val(asked, next);
        }
        if (asked->len == 0)
            break;
        known->present = 0;
        if (!table_query_aggregate(query, connection, columns->str, asked->len, "", count_device, census, error))
            return false;
    }
    return true;
}

static bool count_table(Census *census, Connection *connection, Change *table, GError **error)
{
    g_autoptr(GPtrArray) unknown = g_ptr_array_new_with_free_func(g_free);
    if (!inventory_columns(connection, table, unknown, error))
        return false;
    if (unknown->len > 0)
        return fail(error, PIPE_ERROR_DATA, "%s: the column %s of %s.%s has an unknown type",
                    connection_name(connection), (const char *)unknown->pdata[0], table->database, table->table);
    census->known = note_table(census->tables, table);
    return ask_devices(census, connection, error);
}

/* A column that is dropped meanwhile must not hide the others. */
static bool try_table(Census *census, Connection *connection, Change *table, GError **error)
{
    enum {
        TRIES = 3
    };
    g_autoptr(GError) fault = NULL;
    census->known = NULL;
    for (unsigned tries = 0; tries < TRIES && !fault; tries++) {
        if (count_table(census, connection, table, &fault))
            return true;
        table_forgive_absence(connection, &fault);
    }
    if (!fault)
        return true;
    if (!census->tables->following || fault->code != PIPE_ERROR_DENIED) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return false;
    }
    if (census->known && !census->known->told_denied) {
        notice(NOTICE_WARNING, "%s; that table is not followed", fault->message);
        census->known->told_denied = true;
    }
    return true;
}

static bool attempt_census(Connection *connection, void *context, GError **error)
{
    Census *census = context;
    TableRoster *tables = census->tables;
    g_autoptr(GPtrArray) listed = change_list_new();
    if (!tables_list_selected(connection, tables->roster->selection, listed, error))
        return false;
    tables->roster->matched |= listed->len > 0;
    tables->listing++;
    for (size_t i = 0; i < listed->len; i++)
        if (!try_table(census, connection, listed->pdata[i], error))
            return false;
    g_hash_table_foreach(tables->tables, retire_devices, tables);
    return true;
}

bool table_roster_find_newest(TableRoster *tables, Server *server, NewestVisit visit, void *context, GError **error)
{
    return !server_has_tables(server, tables->roster->selection) ||
           server_run_tables(server, attempt_census, &(Census){ .tables = tables, .visit = visit, .context = context },
                             error);
}

bool table_roster_refresh(TableRoster *tables, Server *server, GError **error)
{
    return table_roster_find_newest(tables, server, NULL, NULL, error);
}
