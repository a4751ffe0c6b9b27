/* A row that has not changed costs one hash. The others need more questions, which are asked once the listing is over.
 */
#include "iotdb/show.h"
#include "source/schema/look.h"
#include "source/schema/tags.h"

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
    GHashTable *fresh;    /* from a path to its Change, which the look owns */
    GHashTable *keys;     /* of their tags that another follows */
    GHashTable *doubtful; /* a set of the Changes whose tags may read otherwise */
    GHashTable *aligned;  /* from a device's path to whether it is */
} Listing;

static void listing_clear(Listing *listing)
{
    device_unref(listing->device);
    g_string_free(listing->name, true);
    g_hash_table_unref(listing->fresh);
    g_hash_table_unref(listing->keys);
    g_hash_table_unref(listing->doubtful);
    g_hash_table_unref(listing->aligned);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Listing, listing_clear)

static char *parent_of(const char *path)
{
    const char *last = path_last_node(path);
    return g_strndup(path, last > path ? (size_t)(last - path - 1) : 0);
}

static bool is_selected(Listing *listing, const char *path)
{
    g_autofree char *parent = parent_of(path);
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

static void tell_unreadable(const Look *look, const char *what, const Change *series)
{
    look_tell(look, "the %s of series %s are not carried: they hold quotes, which the server prints ambiguously", what,
              series->path);
}

/* Only tags can be asked about one by one. */
static void read_labels(Listing *listing, char **fields, Change *series)
{
    bool doubtful = false;
    if (fields[COLUMN_ATTRIBUTES] &&
        (!(series->attributes = tags_split(fields[COLUMN_ATTRIBUTES], &doubtful)) || doubtful)) {
        g_clear_pointer(&series->attributes, g_strfreev);
        tell_unreadable(listing->look, "attributes", series);
    }
    if (fields[COLUMN_TAGS] && !(series->tags = tags_split(fields[COLUMN_TAGS], &doubtful)))
        tell_unreadable(listing->look, "tags", series);
    if (series->tags && doubtful)
        g_hash_table_add(listing->doubtful, series);
    for (char **pair = series->tags; pair && pair[2]; pair += 2)
        if (!g_hash_table_contains(listing->keys, pair[0]))
            g_hash_table_add(listing->keys, g_strdup(pair[0]));
}

static bool take_row(char **fields, void *context, G_GNUC_UNUSED GError **error)
{
    Listing *listing = context;
    Look *look = listing->look;
    const char *path = fields[COLUMN_PATH];
    if (!is_selected(listing, path))
        return true;
    if (g_strcmp0(fields[COLUMN_VIEW], "VIEW") == 0) {
        look_tell(look, "the view %s is not carried", path);
        return true;
    }
    uint64_t stamp = stamp_row(fields);
    g_string_append(g_string_assign(listing->name, "series "), path);
    if (!look_finds_fresh(look, listing->name->str, stamp) || g_hash_table_contains(listing->fresh, path))
        return true;

    Form form;
    if (!read_form(fields, &form)) {
        look_tell(look, "the series %s is not carried: its type, encoding or compression is unknown", path);
        return true;
    }
    if (fields[COLUMN_DEADBAND])
        look_tell(look, "the deadband of series %s is not carried", path);

    Change *series = change_new(CHANGE_SERIES, path);
    series->form = form;
    series->alias = g_strdup(fields[COLUMN_ALIAS]);
    guint count = look->fresh->len;
    look_add_fresh(look, series, stamp);
    if (look->fresh->len > count) {
        read_labels(listing, fields, series);
        g_hash_table_insert(listing->fresh, series->path, series);
    }
    return true;
}

/* --- Tags --- */

static bool note_doubtful(char **fields, void *context, G_GNUC_UNUSED GError **error)
{
    Listing *listing = context;
    Change *series = g_hash_table_lookup(listing->fresh, fields[0]);
    if (series && series->tags)
        g_hash_table_add(listing->doubtful, series);
    return true;
}

/* One value can look just like two tags. */
static bool find_disguised_values(Listing *listing, const char *pattern, GError **error)
{
    GHashTableIter keys;
    g_hash_table_iter_init(&keys, listing->keys);
    for (gpointer key; g_hash_table_iter_next(&keys, &key, NULL);) {
        g_autofree char *quoted = sql_string(key);
        g_autofree char *sql = g_strdup_printf("SHOW TIMESERIES %s WHERE TAGS(%s) CONTAINS '\",\"'", pattern, quoted);
        if (!show_rows(listing->look->connection, sql, (const char *[]){ "Timeseries", NULL }, note_doubtful, listing,
                       error))
            return false;
    }
    return true;
}

typedef struct {
    Connection *connection;
    const char *path;
} Question;

static bool ask_tag(const char *key, const char *value, bool *holds, void *context, GError **error)
{
    const Question *question = context;
    g_autofree char *path = path_to_sql(question->path), *quoted_key = sql_string(key), *quoted = sql_string(value);
    g_autofree char *sql = g_strdup_printf("SHOW TIMESERIES %s WHERE TAGS(%s) = %s", path, quoted_key, quoted);
    g_autofree char *shown = NULL;
    bool answered = show_value(question->connection, sql, "Timeseries", &shown, error);
    *holds = shown != NULL;
    return answered;
}

static bool resolve_tags(Listing *listing, GError **error)
{
    GHashTableIter all;
    g_hash_table_iter_init(&all, listing->doubtful);
    for (gpointer item; g_hash_table_iter_next(&all, &item, NULL);) {
        Change *series = item;
        g_auto(GStrv) likeliest = g_steal_pointer(&series->tags);
        if (!tags_resolve(likeliest, ask_tag, &(Question){ listing->look->connection, series->path }, &series->tags,
                          error))
            return false;
        if (!series->tags)
            tell_unreadable(listing->look, "tags", series);
    }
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
    g_autofree char *parent = parent_of(pattern);
    return (!strchr(parent, '.') || show_devices(listing, parent, error)) &&
           (!rule_is_wide(pattern) || show_devices(listing, pattern, error));
}

static void set_alignment(G_GNUC_UNUSED void *path, void *item, void *listing)
{
    Change *series = item;
    g_autofree char *device = parent_of(series->path);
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
        .keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .doubtful = g_hash_table_new(NULL, NULL),
        .aligned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    for (const char *const *pattern = look->patterns; pattern && *pattern; pattern++) {
        guint before = look->fresh->len;
        g_autofree char *sql = g_strconcat("SHOW TIMESERIES ", *pattern, NULL);
        g_hash_table_remove_all(listing.keys);
        if (!show_rows(look->connection, sql, columns, take_row, &listing, error) ||
            !find_disguised_values(&listing, *pattern, error) ||
            (look->fresh->len > before && !read_alignment(&listing, *pattern, error)))
            return false;
    }
    g_hash_table_foreach(listing.fresh, set_alignment, &listing);
    return resolve_tags(&listing, error);
}
