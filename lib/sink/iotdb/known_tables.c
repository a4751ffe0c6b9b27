#include "sink/iotdb/known_tables.h"

#include "iotdb/connection.h"
#include "iotdb/table_inventory.h"
#include "iotdb/table_query.h"
#include "sink/batch.h"

#define KNOWN_MICROSECONDS (5 * G_TIME_SPAN_MINUTE)
#define MAKING_ROUNDS 2

typedef struct {
    Change *table;     /* without columns while the target lacks it */
    GHashTable *index; /* of its columns */
    KnownDevice *columns;
    bool has_database, view;
    char *refusal;      /* why the server did not make what was last missing */
    GHashTable *unmade; /* from a column that cannot be had to why, as words that follow its name */
    int64_t asked_at;
} KnownTable;

struct KnownTables {
    Server *server;
    GHashTable *by_name;
};

static void known_table_free(gpointer data)
{
    KnownTable *known = data;
    change_free(known->table);
    g_clear_pointer(&known->index, g_hash_table_unref);
    known_device_free(known->columns);
    g_free(known->refusal);
    g_hash_table_unref(known->unmade);
    g_free(known);
}

KnownTables *known_tables_new(Server *server)
{
    KnownTables *tables = g_new(KnownTables, 1);
    *tables = (KnownTables){ server, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, known_table_free) };
    return tables;
}

void known_tables_free(KnownTables *tables)
{
    g_hash_table_unref(tables->by_name);
    g_free(tables);
}

void known_tables_forget(KnownTables *tables)
{
    g_hash_table_remove_all(tables->by_name);
}

/* --- Names --- */

/* A server keeps every name in lower case, quoted or not. */
static char *name_as_stored(const char *name)
{
    return g_utf8_validate(name, -1, NULL) ? g_utf8_strdown(name, -1) : g_strdup(name);
}

static Device *device_as_stored(const Device *device)
{
    g_autofree char *database = name_as_stored(device->database), *table = name_as_stored(device->table);
    g_auto(GStrv) names = g_new0(char *, device->tag_count + 1);
    for (size_t i = 0; i < device->tag_count; i++)
        names[i] = name_as_stored(device->tag_names[i]);
    return device_new_table(database, table, device->tag_count, (const char *const *)names,
                            (const char *const *)device->tags);
}

/* Sets `twice` to a name that two of its columns then share, if there is one. */
static Points *points_as_stored(const Points *points, const char **twice)
{
    Points *stored = points_of_columns(points, 0, points->columns->len);
    device_unref(stored->device);
    stored->device = device_as_stored(points->device);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < stored->device->tag_count; i++)
        if (!g_hash_table_add(names, stored->device->tag_names[i]))
            *twice = stored->device->tag_names[i];
    for (size_t c = 0; c < stored->columns->len; c++) {
        Column *column = points_column(stored, c);
        g_autofree char *typed = column->name;
        column->name = name_as_stored(typed);
        if (!g_hash_table_add(names, column->name))
            *twice = column->name;
    }
    return stored;
}

/* --- Asking --- */

static bool describe(Connection *connection, KnownTable *known, GError **error)
{
    Change *table = known->table;
    g_autoptr(GPtrArray) listed = change_list_new();
    g_autoptr(GPtrArray) views = g_ptr_array_new_with_free_func(g_free), odd = g_ptr_array_new_with_free_func(g_free);
    g_clear_pointer(&table->columns, g_array_unref);
    table->ttl_ms = TTL_FOR_EVER;
    known->has_database = inventory_tables(connection, table->database, listed, views, error);
    known->view = g_ptr_array_find_with_equal_func(views, table->table, g_str_equal, NULL);
    if (!known->has_database)
        return false;

    for (size_t i = 0; i < listed->len; i++) {
        const Change *found = listed->pdata[i];
        if (!g_str_equal(found->table, table->table))
            continue;
        if (!inventory_columns(connection, table, odd, error))
            return false;
        table->ttl_ms = found->ttl_ms;
    }
    for (size_t i = 0; i < odd->len; i++)
        g_hash_table_insert(known->unmade, g_strdup(odd->pdata[i]), g_strdup("has an unknown type at the target"));
    return true;
}

static bool attempt_look(Connection *connection, void *context, GError **error)
{
    KnownTable *known = context;
    bool described = describe(connection, known, error) || table_forgive_absence(connection, error);
    known->asked_at = g_get_monotonic_time();
    g_clear_pointer(&known->index, g_hash_table_unref);
    known->index = table_index_columns(known->table);
    g_hash_table_remove_all(known->columns->series);
    for (size_t i = 0; i < change_column_count(known->table); i++) {
        const TableColumn *column = change_column(known->table, i);
        known_device_put(known->columns, column->name, (KnownSeries){ .kind = NAME_SERIES, .type = column->type });
    }
    return described;
}

static KnownTable *look_up(KnownTables *tables, const Device *device, GError **error)
{
    g_autofree char *name = table_describe(device->database, device->table);
    KnownTable *known = g_hash_table_lookup(tables->by_name, name);
    if (known && g_get_monotonic_time() - known->asked_at < KNOWN_MICROSECONDS)
        return known;

    known = g_new(KnownTable, 1);
    *known =
        (KnownTable){ table_change_new(CHANGE_TABLE, device->database, device->table), .columns = known_device_new(),
                      .unmade = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free) };
    if (!server_run_tables(tables->server, attempt_look, known, error)) {
        known_table_free(known);
        return NULL;
    }
    g_hash_table_insert(tables->by_name, g_steal_pointer(&name), known);
    return known;
}

/* --- Making --- */

typedef struct {
    KnownTable *known;
    const Points *points;
} Making;

static void note_if_missing(GArray *missing, const KnownTable *known, char *name, ColumnRole role, DataType type)
{
    g_assert(name);
    if (!g_hash_table_contains(known->index, name) && !g_hash_table_contains(known->unmade, name) && *name &&
        g_utf8_validate(name, -1, NULL))
        table_columns_add(missing, (TableColumn){ .name = name, .role = role, .type = type });
}

/* The TableColumns that the points need, and that are still worth asking for. */
static GArray *list_missing(const KnownTable *known, const Points *points)
{
    GArray *missing = table_columns_new();
    if (known->view || (!known->table->columns && known->refusal))
        return missing;
    for (size_t i = 0; i < points->device->tag_count; i++)
        note_if_missing(missing, known, points->device->tag_names[i], COLUMN_TAG, TYPE_STRING);
    for (size_t c = 0; c < points->columns->len; c++) {
        const Column *column = points_column(points, c);
        note_if_missing(missing, known, column->name, COLUMN_FIELD, column->type);
    }
    return missing;
}

static bool lacks_any(const KnownTable *known, const Points *points)
{
    g_autoptr(GArray) missing = list_missing(known, points);
    return missing->len > 0;
}

/* Sets `refusal` instead of failing if the server will never do it. A drop in between is left to the next look. */
static bool make(Connection *connection, const GString *sql, char **refusal, GError **error)
{
    if (statement_run(connection, sql->str, error) || table_forgive_absence(connection, error))
        return true;
    if ((*error)->code != PIPE_ERROR_DATA)
        return false;
    *refusal = g_strdup((*error)->message);
    g_clear_error(error);
    return true;
}

/* A login that may make tables in a database need not be allowed to make that. */
static bool make_table(Connection *connection, KnownTable *known, const GArray *columns, GError **error)
{
    g_autoptr(GString) database = g_string_new("CREATE DATABASE IF NOT EXISTS ");
    sql_append_name(database, known->table->database);
    if (!known->has_database && !make(connection, database, &known->refusal, error))
        return false;

    g_autoptr(GString) sql = g_string_append(statement_about("CREATE TABLE IF NOT EXISTS ", known->table), " (");
    for (size_t i = 0, start = sql->len; i < columns->len; i++) {
        const TableColumn *column = &g_array_index(columns, TableColumn, i);
        if (!g_str_equal(column->name, "time"))
            sql_append_column(g_string_append(sql, sql->len > start ? ", " : ""), column);
    }
    return known->refusal || make(connection, g_string_append_c(sql, ')'), &known->refusal, error);
}

static bool add_columns(Connection *connection, KnownTable *known, const GArray *columns, GError **error)
{
    for (size_t i = 0; i < columns->len; i++) {
        const TableColumn *column = &g_array_index(columns, TableColumn, i);
        g_autoptr(GString) sql = statement_about("ALTER TABLE ", known->table);
        sql_append_column(g_string_append(sql, " ADD COLUMN IF NOT EXISTS "), column);
        g_autofree char *refusal = NULL;
        if (!make(connection, sql, &refusal, error))
            return false;
        if (refusal)
            g_hash_table_insert(known->unmade, g_strdup(column->name),
                                g_strconcat("could not be added by ", refusal, NULL));
    }
    return true;
}

/* The second round adds the columns to a table that someone else made first. */
static bool attempt_making(Connection *connection, void *context, GError **error)
{
    const Making *making = context;
    KnownTable *known = making->known;
    for (unsigned round = 0; attempt_look(connection, known, error); round++) {
        g_autoptr(GArray) missing = list_missing(known, making->points);
        if (missing->len == 0)
            return true;
        if (round == MAKING_ROUNDS)
            return fail(error, PIPE_ERROR_UNREACHABLE, "%s: %s.%s or its column %s is dropped as it is made",
                        connection_name(connection), known->table->database, known->table->table,
                        g_array_index(missing, TableColumn, 0).name);
        if (!(known->table->columns ? add_columns : make_table)(connection, known, missing, error))
            return false;
    }
    return false;
}

/* --- Refusing --- */

/* Why the column cannot have that role, as words that follow its name; or NULL. */
static char *find_role_clash(const KnownTable *known, const char *name, ColumnRole role)
{
    const TableColumn *theirs = g_hash_table_lookup(known->index, name);
    const char *unmade = g_hash_table_lookup(known->unmade, name);
    ColumnRole other = theirs ? theirs->role : !known->table->columns && g_str_equal(name, "time") ? COLUMN_TIME : role;
    if (other != role)
        return g_strdup_printf("is %s here and %s at the target", column_role_name(role), column_role_name(other));
    return theirs ? NULL : g_strdup(unmade);
}

/* Why no point of the device can go, as words that follow a series' name; or NULL. */
static char *find_device_clash(const KnownTable *known, const Device *device)
{
    if (known->view)
        return g_strdup("is in a view at the target");
    if (!known->table->columns && known->refusal)
        return g_strconcat("is in a table that could not be made by ", known->refusal, NULL);
    for (size_t i = 0; i < device->tag_count; i++) {
        g_autofree char *clash = device->tags[i] ? find_role_clash(known, device->tag_names[i], COLUMN_TAG) : NULL;
        if (clash)
            return g_strdup_printf("is named by the column %s, which %s", device->tag_names[i], clash);
    }
    return NULL;
}

/* Refuses each column for `clash`, or else for its own role, and removes it. */
static bool sift(Points *points, const KnownTable *known, const char *clash, const Adaptation *adaptation,
                 GError **error)
{
    for (guint c = points->columns->len; c-- > 0;) {
        const char *name = points_column(points, c)->name;
        g_autofree char *why = clash ? g_strdup(clash) : find_role_clash(known, name, COLUMN_FIELD);
        if (!why)
            continue;
        g_autofree char *series = device_series_label(points->device, name);
        g_autofree char *reason = g_strconcat(series, " ", why, NULL);
        g_autoptr(Points) refused = points_of_columns(points, c, 1);
        if (!adaptation->refuse(refused, reason, adaptation->context, error))
            return false;
        g_array_remove_index(points->columns, c);
    }
    points_prune(points);
    return true;
}

/* A rehearsal makes nothing, so it notes what the columns would be. */
static void plan_columns(KnownTable *known, const Points *points)
{
    for (size_t c = 0; c < points->columns->len; c++) {
        const Column *column = points_column(points, c);
        if (!g_hash_table_contains(known->columns->series, column->name))
            known_device_put(known->columns, column->name, (KnownSeries){ .kind = NAME_SERIES, .type = column->type });
    }
}

Points *known_tables_fit(KnownTables *tables, const Points *points, Adaptation adaptation, bool makes, int64_t *ttl_ms,
                         GError **error)
{
    const char *twice = NULL;
    g_autoptr(Points) stored = points_as_stored(points, &twice);
    g_autofree char *clash = twice ? g_strdup_printf("is in a table that has the column %s twice, in any case", twice)
                                   : g_strdup(adapt_name_fault(stored->device, "any"));
    *ttl_ms = TTL_FOR_EVER;
    KnownTable *known = clash ? NULL : look_up(tables, stored->device, error);
    if (!clash && !known)
        return NULL;
    if (!clash && !(clash = find_device_clash(known, stored->device)) && makes && lacks_any(known, stored)) {
        if (!server_run_tables(tables->server, attempt_making, &(Making){ known, stored }, error))
            return NULL;
        clash = find_device_clash(known, stored->device);
    }
    if (clash) {
        g_autoptr(Points) refused = points_of_columns(points, 0, points->columns->len);
        return sift(refused, NULL, clash, &adaptation, error) ? g_steal_pointer(&refused) : NULL;
    }
    if (!sift(stored, known, NULL, &adaptation, error))
        return NULL;

    *ttl_ms = known->table->ttl_ms;
    adaptation.known = known->columns;
    g_autoptr(Points) fitted = adapt_points(stored, &adaptation, error);
    if (fitted && !makes)
        plan_columns(known, fitted);
    if (!fitted || !makes || fitted->columns->len == 0)
        return g_steal_pointer(&fitted);

    Device *placed = device_in_table(known->table, fitted->device);
    g_assert(placed); /* each tag was made, or is a clash */
    device_unref(fitted->device);
    fitted->device = placed;
    return g_steal_pointer(&fitted);
}

bool known_tables_place(KnownTables *tables, Deletion *deletion, GError **error)
{
    g_autoptr(Device) stored = device_as_stored(deletion->device);
    const KnownTable *known = look_up(tables, stored, error);
    if (!known)
        return false;
    if (known->view) /* nothing was ever sent there */
        deletion->times = TIME_RANGE_EMPTY;
    Device *placed = device_in_table(known->table, stored);
    device_unref(deletion->device);
    deletion->device = placed ? placed : g_steal_pointer(&stored);
    g_autofree char *typed = deletion->measurement;
    deletion->measurement = name_as_stored(typed);
    return true;
}
