#include "diff/scope.h"

#include "model/rename.h"

void series_name_clear(SeriesName *series)
{
    g_clear_pointer(&series->device, device_unref);
    g_clear_pointer(&series->name, g_free);
}

/* False if the path is too short for a series. */
static bool split_path(const char *path, SeriesName *series)
{
    const char *name = path_last_node(path);
    if (name <= path + strlen("root."))
        return false;
    *series = (SeriesName){ device_of_series(path), g_strdup(name) };
    return true;
}

static void add_images(GStrvBuilder *paths, const Pattern *pattern, const GPtrArray *renames)
{
    const char *text = pattern_text(pattern);
    g_autofree char *moved = renames_apply(renames, text);
    g_strv_builder_add(paths, moved ? moved : text);

    /* A wildcard may stand for part of an old path. */
    for (size_t i = 0; i < renames->len; i += 2) {
        const char *old = renames->pdata[i], *new = renames->pdata[i + 1];
        if (path_is_within(text, old))
            continue;
        g_autofree char *below = g_strconcat(new, ".**", NULL);
        if (pattern_reaches_below(pattern, old))
            g_strv_builder_add(paths, below);
        g_auto(SeriesName) series = { 0 };
        if (split_path(old, &series) && pattern_matches(pattern, series.device->name, series.name))
            g_strv_builder_add(paths, new);
    }
}

/* Without patterns every name is selected, the new ones too. */
static GStrv name_images(const GPtrArray *patterns, const GPtrArray *new_names)
{
    g_autoptr(GStrvBuilder) images = g_strv_builder_new();
    for (size_t i = 0; i < patterns->len; i++)
        g_strv_builder_add(images, ((const NamePattern *)patterns->pdata[i])->text);
    for (size_t i = 0; patterns->len > 0 && i < new_names->len; i++) {
        g_autofree char *literal = g_regex_escape_string(new_names->pdata[i], -1);
        g_strv_builder_add(images, literal);
    }
    return g_strv_builder_end(images);
}

static bool add_table_images(Selection *images, const Selection *selection, const GPtrArray *renames, GError **error)
{
    g_autoptr(GPtrArray) new_databases = g_ptr_array_new(), new_tables = g_ptr_array_new();
    renames_list_new_names(renames, new_databases, new_tables);
    g_auto(GStrv) databases = name_images(selection->databases, new_databases);
    g_auto(GStrv) tables = name_images(selection->tables, new_tables);
    return selection_add_tables(images, (const char *const *)databases, (const char *const *)tables, error);
}

Selection *scope_target_selection(const Selection *selection, const GPtrArray *renames, GError **error)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new(), excluded = g_strv_builder_new();
    for (size_t i = 0; i < selection->paths->len; i++)
        add_images(paths, selection->paths->pdata[i], renames);
    for (size_t i = 0; renames->len == 0 && i < selection->excluded->len; i++)
        g_strv_builder_add(excluded, pattern_text(selection->excluded->pdata[i]));
    g_auto(GStrv) path_texts = g_strv_builder_end(paths), excluded_texts = g_strv_builder_end(excluded);
    g_autoptr(Selection) images =
        selection_new((const char *const *)path_texts, (const char *const *)excluded_texts, NULL, NULL, NULL, error);
    if (images && renames->len == 0) /* a new name may fall into any shard */
        images->shard = selection->shard;
    return images && add_table_images(images, selection, renames, error) ? g_steal_pointer(&images) : NULL;
}

bool scope_find_image(const Scope *scope, const Device *device, const char *name, SeriesName *image, GError **error)
{
    g_autofree char *path = device_series_name(device, name);
    g_autofree char *moved = device->table ? NULL : renames_apply(scope->renames, path);
    Device *home = device->table ? renames_table_device(scope->renames, device) : NULL;
    if (!moved)
        *image = (SeriesName){ home ? home : device_ref(device), g_strdup(name) };
    return !moved || split_path(moved, image) ||
           fail(error, PIPE_ERROR_DATA, "--rename: %s would become %s, which is too short for a series", path, moved);
}

static Device *find_table_origin(const Scope *scope, const Device *device, bool counts_unmoved)
{
    g_autoptr(GPtrArray) databases = renames_database_origins(scope->renames, device->database);
    g_autoptr(GPtrArray) tables = renames_table_origins(scope->renames, device->table);
    for (size_t d = databases->len; d-- > 0;)
        for (size_t t = tables->len; t-- > 0;) {
            const char *database = databases->pdata[d], *table = tables->pdata[t];
            bool moved = database != device->database || table != device->table;
            if ((moved || counts_unmoved) && selection_has_table(scope->selection, database, table))
                return device_new_table(database, table, device->tag_count, (const char *const *)device->tag_names,
                                        (const char *const *)device->tags);
        }
    return NULL;
}

bool scope_find_origin(const Scope *scope, const Device *device, const char *name, SeriesName *origin)
{
    g_autofree char *path = device_series_name(device, name);
    g_autofree char *identity = device_identity(device);
    bool counts_unmoved = !scope->source_devices || g_hash_table_contains(scope->source_devices, identity);
    if (device->table) {
        *origin = (SeriesName){ find_table_origin(scope, device, counts_unmoved), g_strdup(name) };
        if (origin->device && shard_has_device(scope->selection->shard, origin->device))
            return true;
        series_name_clear(origin);
        return false;
    }

    g_autoptr(GPtrArray) origins = renames_origins(scope->renames, scope->inverse, path);
    for (size_t i = origins->len; i-- > 0;) { /* the path itself, if it is one of them, comes last */
        if ((counts_unmoved || !g_str_equal(origins->pdata[i], path)) && split_path(origins->pdata[i], origin) &&
            selection_has_series(scope->selection, origin->device, origin->name))
            return true;
        series_name_clear(origin);
    }
    return false;
}
