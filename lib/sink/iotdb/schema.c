#include "sink/iotdb/schema.h"

#include "iotdb/rights.h"
#include "iotdb/show.h"
#include "model/path.h"
#include "sink/iotdb/known_tables.h"

/* A prefix with no more series than this is listed whole, since a statement costs as much as a thousand of them. */
#define SERIES_PER_LISTING 30000

#define ROUND_SERIES 250000
#define ROUND_MICROSECONDS (5 * G_TIME_SPAN_MINUTE)

typedef enum {
    PREFIX_UNKNOWN,
    PREFIX_LISTED,
    PREFIX_TOO_LARGE
} PrefixState;

struct Schema {
    Server *server;
    GHashTable *devices;  /* from a path to its KnownDevice */
    GHashTable *prefixes; /* from a path to its PrefixState */
    KnownTables *tables;
    Ttls *ttls;                /* NULL until needed */
    bool knows_rights, hidden; /* whether the catalog can be read only by querying data */

    unsigned round; /* from 1 */
    int64_t round_start;
    size_t round_series;
};

KnownDevice *known_device_new(void)
{
    KnownDevice *device = g_new0(KnownDevice, 1);
    device->series = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    return device;
}

void known_device_free(KnownDevice *device)
{
    g_hash_table_unref(device->series);
    g_free(device);
}

void known_device_put(KnownDevice *device, const char *name, KnownSeries series)
{
    /* The name follows in the same block, as there may be very many. */
    size_t size = strlen(name) + 1;
    KnownSeries *stored = g_malloc(sizeof series + size);
    *stored = series;
    g_hash_table_replace(device->series, memcpy(stored + 1, name, size), stored);
}

Schema *schema_new(Server *server)
{
    Schema *schema = g_new0(Schema, 1);
    schema->server = server;
    schema->tables = known_tables_new(server);
    schema->devices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)known_device_free);
    schema->prefixes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    schema_refresh(schema);
    return schema;
}

void schema_free(Schema *schema)
{
    if (!schema)
        return;
    g_hash_table_unref(schema->devices);
    g_hash_table_unref(schema->prefixes);
    known_tables_free(schema->tables);
    g_clear_pointer(&schema->ttls, ttls_free);
    g_free(schema);
}

/* What was planned in the round that ends may still be on its way, so the catalog cannot be trusted to list it. */
static gboolean series_is_outdated(G_GNUC_UNUSED void *name, void *series, void *schema)
{
    return ((const KnownSeries *)series)->planned_in != ((const Schema *)schema)->round;
}

static gboolean device_is_outdated(G_GNUC_UNUSED void *path, void *device, void *schema)
{
    GHashTable *series = ((KnownDevice *)device)->series;
    g_hash_table_foreach_remove(series, series_is_outdated, schema);
    return g_hash_table_size(series) == 0;
}

void schema_refresh(Schema *schema)
{
    g_hash_table_foreach_remove(schema->devices, device_is_outdated, schema);
    g_hash_table_remove_all(schema->prefixes);
    known_tables_forget(schema->tables);
    g_clear_pointer(&schema->ttls, ttls_free);
    schema->round++;
    schema->round_start = g_get_monotonic_time();
    schema->round_series = 0;
}

void schema_forget(Schema *schema)
{
    g_hash_table_remove_all(schema->devices);
    schema_refresh(schema);
}

static KnownDevice *ensure_device(Schema *schema, const char *path)
{
    KnownDevice *device = g_hash_table_lookup(schema->devices, path);
    if (!device) {
        device = known_device_new();
        g_hash_table_insert(schema->devices, g_strdup(path), device);
    }
    return device;
}

static void note_listed(const CatalogSeries *series, void *context)
{
    Schema *schema = context;
    KnownDevice *device = ensure_device(schema, series->device);
    if (!series->view && !series->guessed)
        device->alignment = alignment_of(series->aligned);
    known_device_put(device, series->name,
                     (KnownSeries){ series->view ? NAME_VIEW : NAME_SERIES, series->type, series->encoding, 0,
                                    series->compression });
    if (series->alias)
        known_device_put(device, series->alias, (KnownSeries){ .kind = NAME_ALIAS });
    schema->round_series++;
}

static char *pattern_below(const char *path, const char *wildcard)
{
    g_autofree char *sql = path_to_sql(path);
    return g_strconcat(sql, ".", wildcard, NULL);
}

/* A login that may write but not look is left to the server's own checks. */
static bool list(Schema *schema, const char *pattern, GError **error)
{
    return catalog_list_series(schema->server, pattern, note_listed, schema, error) || show_forgive_denial(error);
}

static bool explore_prefix(Schema *schema, const char *prefix, PrefixState *state, GError **error)
{
    *state = GPOINTER_TO_UINT(g_hash_table_lookup(schema->prefixes, prefix));
    if (*state != PREFIX_UNKNOWN)
        return true;

    g_autofree char *pattern = pattern_below(prefix, "**");
    uint64_t count = 0;
    if (!catalog_count_series(schema->server, pattern, &count, error) && !show_forgive_denial(error))
        return false;
    *state = count > SERIES_PER_LISTING ? PREFIX_TOO_LARGE : PREFIX_LISTED;
    if (count > 0 && *state == PREFIX_LISTED && !list(schema, pattern, error))
        return false;
    g_hash_table_insert(schema->prefixes, g_strdup(prefix), GUINT_TO_POINTER(*state));
    return true;
}

static bool learn_rights(Connection *connection, void *context, GError **error)
{
    Schema *schema = context;
    schema->knows_rights = rights_hide_schema(connection, &schema->hidden, error);
    return schema->knows_rights;
}

/* Lists the shortest prefix of the device, from two nodes on, that is not too large; at worst the device alone. */
static bool explore(Schema *schema, const char *path, GError **error)
{
    if (!schema->knows_rights && !server_run(schema->server, learn_rights, schema, error))
        return false;
    /* A query of many series runs the server out of memory. */
    for (size_t length = path_node_length(path); path[length] && !schema->hidden;) {
        length += 1 + path_node_length(path + length + 1);
        g_autofree char *prefix = g_strndup(path, length);
        PrefixState state = GPOINTER_TO_UINT(g_hash_table_lookup(schema->prefixes, prefix));
        if (path[length] && !explore_prefix(schema, prefix, &state, error))
            return false;
        if (state == PREFIX_LISTED)
            return true;
    }
    g_autofree char *pattern = pattern_below(path, "*");
    return list(schema, pattern, error);
}

KnownDevice *schema_device(Schema *schema, const char *path, GError **error)
{
    if (schema->round_series > ROUND_SERIES || g_get_monotonic_time() - schema->round_start > ROUND_MICROSECONDS)
        schema_refresh(schema);

    KnownDevice *device = ensure_device(schema, path);
    if (device->checked_in != schema->round && !explore(schema, path, error))
        return NULL;
    device->checked_in = schema->round;
    return device;
}

KnownTables *schema_tables(Schema *schema)
{
    return schema->tables;
}

void schema_plan_series(Schema *schema, KnownDevice *device, const char *name, Form form)
{
    known_device_put(device, name,
                     (KnownSeries){ NAME_SERIES, form.type, form.encoding, schema->round, form.compression });
    schema->round_series++;
}

void schema_plan(Schema *schema, KnownDevice *device, const Points *points)
{
    if (g_hash_table_size(device->series) == 0 && points->columns->len > 0)
        device->alignment = alignment_of(points->time_pages != NULL);
    for (guint c = 0; c < points->columns->len; c++) {
        const Column *column = points_column(points, c);
        if (!g_hash_table_contains(device->series, column->name))
            schema_plan_series(schema, device, column->name, (Form){ .type = column->type });
    }
}

bool schema_count_expired(Schema *schema, const Points *points, int64_t ttl_ms, uint64_t *count, GError **error)
{
    *count = 0;
    if (points->device->table && ttl_ms == TTL_FOR_EVER)
        return true;
    if (!schema->ttls && !(schema->ttls = catalog_ttls(schema->server, error)))
        return false;
    int64_t first_alive = points->device->table ? ttls_first_alive_within(schema->ttls, ttl_ms)
                                                : ttls_first_alive(schema->ttls, points->device->name);
    if (first_alive <= points_range(points).first)
        return true;

    g_autoptr(Points) expired = points_slice(points, (TimeRange){ INT64_MIN, first_alive - 1 }, true, error);
    if (expired)
        *count = points_count(expired);
    return expired != NULL;
}
