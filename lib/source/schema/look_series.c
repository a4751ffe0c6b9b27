/* A row that has changed needs more questions, which are asked once the listing is over. */
#include "iotdb/show.h"
#include "source/schema/labels.h"

#include <xxhash.h>

typedef enum {
    COLUMN_PATH,
    COLUMN_ALIAS,
    COLUMN_TYPE,
    COLUMN_ENCODING,
    COLUMN_COMPRESSION,
    COLUMN_TAGS,
    COLUMN_ATTRIBUTES,
    COLUMN_DEADBAND,
    COLUMN_VIEW,
    COLUMNS
} SeriesColumn;

typedef struct {
    Look *look;
    Device *device; /* of the last row */
    GString *name;
    GHashTable *fresh; /* from a path to its Change, which the look owns */
    Labels *labels;
    GHashTable *aligned; /* from a device's path to whether it is */
} Listing;

static void listing_clear(Listing *listing)
{
    device_unref(listing->device);
    g_string_free(listing->name, true);
    g_hash_table_unref(listing->fresh);
    labels_free(listing->labels);
    g_hash_table_unref(listing->aligned);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Listing, listing_clear)

static bool is_selected(Listing *listing, const char *path)
{
    g_autofree char *parent = path_parent(path);
    if (!listing->device || !g_str_equal(listing->device->name, parent)) {
        device_unref(listing->device);
        listing->device = device_new_tree(parent);
    }
    return selection_has_series(listing->look->selection, listing->device, path_last_node(path));
}

static uint64_t stamp_row(char **fields)
{
    uint64_t stamp = 0;
    for (SeriesColumn column = COLUMN_ALIAS; column < COLUMNS; column++)
        stamp = fields[column] ? XXH3_64bits_withSeed(fields[column], strlen(fields[column]), stamp) : stamp + 1;
    return stamp;
}

static bool read_form(char **fields, Form *form)
{
    return fields[COLUMN_TYPE] && fields[COLUMN_ENCODING] && fields[COLUMN_COMPRESSION] &&
           type_parse(fields[COLUMN_TYPE], &form->type) && encoding_parse(fields[COLUMN_ENCODING], &form->encoding) &&
           compression_parse(fields[COLUMN_COMPRESSION], &form->compression);
}

/* The row's Change if it is fresh, which the look owns. */
static Change *read_row(Listing *listing, char **fields)
{
    Look *look = listing->look;
    const char *path = fields[COLUMN_PATH];
    if (!is_selected(listing, path))
        return NULL;
    if (g_strcmp0(fields[COLUMN_VIEW], "VIEW") == 0) {
        look_tell(look, "the view %s is not carried", path);
        return NULL;
    }
    uint64_t stamp = stamp_row(fields);
    g_string_append(g_string_assign(listing->name, "series "), path);
    if (!look_finds_fresh(look, listing->name->str, stamp) || g_hash_table_contains(listing->fresh, path))
        return NULL;

    Form form;
    if (!read_form(fields, &form)) {
        look_tell(look, "the series %s is not carried: its type, encoding or compression is unknown", path);
        return NULL;
    }
    if (fields[COLUMN_DEADBAND])
        look_tell(look, "the deadband of series %s is not carried", path);

    Change *series = change_new(CHANGE_SERIES, path);
    series->form = form;
    series->alias = g_strdup(fields[COLUMN_ALIAS]);
    guint count = look->fresh->len;
    look_add_fresh(look, series, stamp);
    if (look->fresh->len == count)
        return NULL;
    g_hash_table_insert(listing->fresh, series->path, series);
    return series;
}

static bool take_row(char **fields, void *context, G_GNUC_UNUSED GError **error)
{
    Listing *listing = context;
    labels_take_row(listing->labels, fields[COLUMN_TAGS], fields[COLUMN_ATTRIBUTES], read_row(listing, fields));
    return true;
}

/* --- Alignment --- */

static bool note_device(char **fields, void *context, G_GNUC_UNUSED GError **error)
{
    Listing *listing = context;
    const Look *look = listing->look;
    g_hash_table_insert(listing->aligned, g_strdup(fields[0]), GINT_TO_POINTER(g_strcmp0(fields[1], "true") == 0));
    if (fields[2] && !look->sight.templates && selection_reaches_below(look->selection, fields[0]))
        look_tell(look,
                  "the template %s is not carried, since the login may not read templates; its series are plain ones",
                  fields[2]);
    return true;
}

static bool show_devices(Listing *listing, const char *pattern, GError **error)
{
    g_autofree char *sql = g_strconcat("SHOW DEVICES ", pattern, NULL);
    return show_rows(listing->look->connection, sql, (const char *[]){ "Device", "IsAligned", "Template", NULL },
                     note_device, listing, error);
}

/* The devices of root.a.b are root.a; those of root.a.** are root.a and root.a.**. */
static bool read_alignment(Listing *listing, const char *pattern, GError **error)
{
    g_autofree char *parent = path_parent(pattern);
    return (!strchr(parent, '.') || show_devices(listing, parent, error)) &&
           (!rule_is_wide(pattern) || show_devices(listing, pattern, error));
}

static void set_alignment(G_GNUC_UNUSED void *path, void *item, void *listing)
{
    Change *series = item;
    g_autofree char *device = path_parent(series->path);
    series->aligned = g_hash_table_lookup(((Listing *)listing)->aligned, device) != NULL;
}

bool look_at_series(Look *look, GError **error)
{
    static const char *const columns[] = { "Timeseries", "Alias",      "DataType", "Encoding", "Compression",
                                           "Tags",       "Attributes", "Deadband", "ViewType", NULL };
    g_auto(Listing) listing = {
        .look = look,
        .name = g_string_new(NULL),
        .fresh = g_hash_table_new(g_str_hash, g_str_equal),
        .labels = labels_new(look),
        .aligned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    for (const char *const *pattern = look->patterns; pattern && *pattern; pattern++) {
        guint before = look->fresh->len;
        g_autofree char *sql = g_strconcat("SHOW TIMESERIES ", *pattern, NULL);
        if (!show_rows(look->connection, sql, columns, take_row, &listing, error) ||
            !labels_settle(listing.labels, *pattern, error) ||
            (look->fresh->len > before && !read_alignment(&listing, *pattern, error)))
            return false;
    }
    g_hash_table_foreach(listing.fresh, set_alignment, &listing);
    return true;
}
