#include "iotdb/catalog.h"

#include "iotdb/rights.h"
#include "iotdb/session.h"
#include "iotdb/show.h"
#include "iotdb/status.h"
#include "iotdb/table_sql.h"
#include "model/selection.h"

/* --- Series --- */

typedef struct {
    const char *pattern;
    CatalogVisit visit;
    void *context;
} Request;

/* One attempt at a request. */
typedef struct {
    const Request *request;
    Connection *connection;
    GHashTable *alignment; /* device to whether it is aligned */
    GHashTable *shown;     /* the paths that SHOW TIMESERIES gave; NULL unless a data query follows */
    GArray *postponed;     /* of CatalogSeries, whose devices were made after they were listed */
    GStringChunk *strings; /* for the three above */
} Listing;

static void listing_clear(Listing *listing)
{
    g_hash_table_unref(listing->alignment);
    g_clear_pointer(&listing->shown, g_hash_table_unref);
    g_array_unref(listing->postponed);
    g_string_chunk_free(listing->strings);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Listing, listing_clear)

static char *keep(Listing *listing, const char *text)
{
    return text ? g_string_chunk_insert(listing->strings, text) : NULL;
}

static bool note_device(char **fields, void *context, G_GNUC_UNUSED GError **error)
{
    Listing *listing = context;
    bool aligned = g_strcmp0(fields[1], "true") == 0;
    g_hash_table_insert(listing->alignment, keep(listing, fields[0]), GINT_TO_POINTER(aligned));
    return true;
}

static bool show_devices(Listing *listing, const char *pattern, GError **error)
{
    static const char *const columns[] = { "Device", "IsAligned", NULL };
    g_autofree char *sql = g_strconcat("SHOW DEVICES ", pattern, NULL);
    return show_rows(listing->connection, sql, columns, note_device, listing, error);
}

/* The devices of root.a.b are root.a; those of root.a.** are root.a and root.a.**. */
static bool read_alignment(Listing *listing, GError **error)
{
    const char *pattern = listing->request->pattern;
    const char *last = path_last_node(pattern);
    g_autofree char *parent = path_parent(pattern);
    return (!strchr(parent, '.') || show_devices(listing, parent, error)) &&
           (!g_str_equal(last, "**") || show_devices(listing, pattern, error));
}

/* Cuts `path` in two, in place. */
static bool split_series(const Listing *listing, char *path, CatalogSeries *series, GError **error)
{
    size_t name_at = (size_t)(path_last_node(path) - path);
    if (name_at == 0)
        return fail(error, PIPE_ERROR_DATA, "%s: damaged reply: a series has no device", listing->connection->name);
    path[name_at - 1] = '\0';
    series->device = path;
    series->name = path + name_at;
    return true;
}

static bool look_up_alignment(const Listing *listing, CatalogSeries *series)
{
    void *aligned = NULL;
    bool known = g_hash_table_lookup_extended(listing->alignment, series->device, NULL, &aligned);
    series->aligned = aligned;
    return known;
}

static bool note_series(char **fields, void *context, GError **error)
{
    Listing *listing = context;
    if (path_is_internal(fields[0]))
        return true;
    if (listing->shown)
        g_hash_table_add(listing->shown, keep(listing, fields[0]));

    /* A view whose source is gone has no type. */
    CatalogSeries series = { .alias = fields[1], .type = TYPE_TEXT, .view = g_strcmp0(fields[4], "VIEW") == 0 };
    if (!(fields[2] && type_parse(fields[2], &series.type)) && !series.view) {
        g_autofree char *type = status_line(fields[2]);
        return fail(error, PIPE_ERROR_DATA, "%s: %s has the unknown type %s", listing->connection->name, fields[0],
                    type);
    }
    if (!fields[3] || !encoding_parse(fields[3], &series.encoding))
        series.encoding = ENCODING_PLAIN;
    if (fields[5])
        compression_parse(fields[5], &series.compression);
    if (!split_series(listing, fields[0], &series, error))
        return false;

    if (look_up_alignment(listing, &series)) {
        listing->request->visit(&series, listing->request->context);
    } else {
        series.device = keep(listing, series.device);
        series.name = keep(listing, series.name);
        series.alias = keep(listing, series.alias);
        g_array_append_val(listing->postponed, series);
    }
    return true;
}

static bool list_from_schema(Listing *listing, GError **error)
{
    static const char *const columns[] = { "Timeseries", "Alias",       "DataType", "Encoding",
                                           "ViewType",   "Compression", NULL };
    g_autofree char *sql = g_strconcat("SHOW TIMESERIES ", listing->request->pattern, NULL);
    if (!read_alignment(listing, error) || !show_rows(listing->connection, sql, columns, note_series, listing, error) ||
        (listing->postponed->len && !read_alignment(listing, error)))
        return false;

    for (size_t i = 0; i < listing->postponed->len; i++) {
        CatalogSeries *series = &g_array_index(listing->postponed, CatalogSeries, i);
        series->guessed = !look_up_alignment(listing, series);
        listing->request->visit(series, listing->request->context);
    }
    return true;
}

static Encoding default_encoding(DataType type)
{
    if (type_is_text(type))
        return ENCODING_PLAIN;
    return type == TYPE_BOOLEAN ? ENCODING_RLE : type_is_floating(type) ? ENCODING_GORILLA : ENCODING_TS_2DIFF;
}

/* A query that no row can meet still names its columns and their types. */
static bool list_from_data(Listing *listing, GError **error)
{
    const char *pattern = listing->request->pattern;
    const char *below_root = pattern + path_node_length(pattern);
    if (!*below_root)
        return true;
    const char *last = path_last_node(pattern);
    g_autofree char *sql =
        g_strdup_printf("SELECT %s FROM %.*s WHERE time > 1 AND time < 0", last, (int)(last - pattern - 1), pattern);
    g_autoptr(Query) query = query_open(listing->connection, sql, error);
    if (!query) {
        if (listing->connection->last_status == STATUS_CODE_QUERY_MEMORY && connection_is_sound(listing->connection)) {
            g_clear_error(error);
            return fail(error, PIPE_ERROR_UNREACHABLE,
                        "%s: the server lacks the memory to list %s by a data query: grant READ_SCHEMA to %s, or "
                        "select narrower paths",
                        listing->connection->name, pattern, connection_user(listing->connection));
        }
        return show_forgive_denial(error);
    }

    for (size_t i = 0; i < query_width(query); i++) {
        g_autofree char *path = g_strdup(query_column_name(query, i));
        if (path_is_internal(path) || !g_hash_table_add(listing->shown, keep(listing, path)))
            continue;
        CatalogSeries series = { .type = query_column_type(query, i), .guessed = true };
        series.encoding = default_encoding(series.type);
        if (!split_series(listing, path, &series, error))
            return false;
        look_up_alignment(listing, &series);
        listing->request->visit(&series, listing->request->context);
    }
    return true;
}

static bool list_series(Connection *connection, void *request, GError **error)
{
    bool hidden = false;
    if (!rights_hide_schema(connection, &hidden, error))
        return false;

    g_auto(Listing) listing = {
        .request = request,
        .connection = connection,
        .alignment = g_hash_table_new(g_str_hash, g_str_equal),
        .shown = hidden ? g_hash_table_new(g_str_hash, g_str_equal) : NULL,
        .postponed = g_array_new(FALSE, FALSE, sizeof(CatalogSeries)),
        .strings = g_string_chunk_new(4096),
    };
    return list_from_schema(&listing, error) && (!hidden || list_from_data(&listing, error));
}

bool catalog_list_series(Server *server, const char *pattern, CatalogVisit visit, void *context, GError **error)
{
    return server_run(server, list_series, &(Request){ pattern, visit, context }, error);
}

static void count_one(G_GNUC_UNUSED const CatalogSeries *series, void *count)
{
    ++*(uint64_t *)count;
}

static bool count_series(Connection *connection, void *context, GError **error)
{
    Request *request = context;
    uint64_t *count = request->context;
    *count = 0;

    bool hidden = false;
    if (!rights_hide_schema(connection, &hidden, error))
        return false;
    if (hidden)
        return list_series(connection, request, error);

    g_autofree char *sql = g_strconcat("COUNT TIMESERIES ", request->pattern, NULL);
    g_autofree char *value = NULL;
    if (!show_value(connection, sql, "count(timeseries)", &value, error))
        return false;
    *count = value ? g_ascii_strtoull(value, NULL, 10) : 0;
    return true;
}

bool catalog_count_series(Server *server, const char *pattern, uint64_t *count, GError **error)
{
    return server_run(server, count_series, &(Request){ pattern, count_one, count }, error);
}
