#include "model/selection.h"

#include "base/strings.h"
#include "base/time_text.h"

static bool add_patterns(GPtrArray *patterns, PatternIndex *index, const char *const *texts, const char *option,
                         GError **error)
{
    for (; texts && *texts; texts++) {
        Pattern *pattern = pattern_parse(*texts, error);
        if (!pattern) {
            g_prefix_error(error, "%s ", option);
            return false;
        }
        g_ptr_array_add(patterns, pattern);
        pattern_index_add(index, pattern);
    }
    return true;
}

static void name_pattern_free(gpointer data)
{
    NamePattern *pattern = data;
    g_regex_unref(pattern->regex);
    g_free(pattern->text);
    g_free(pattern);
}

static bool add_name_patterns(GPtrArray *patterns, const char *const *texts, const char *option, GError **error)
{
    for (; texts && *texts; texts++) {
        g_autoptr(GError) fault = NULL;
        if (!**texts || !g_utf8_validate(*texts, -1, NULL))
            return fail(error, PIPE_ERROR_USAGE, "%s: the pattern is %s", option, **texts ? "not UTF-8" : "empty");
        /* Alone first: a stray bracket could pair up with ours. */
        g_autoptr(GRegex) alone = g_regex_new(*texts, 0, 0, &fault);
        g_autofree char *whole = g_strconcat("\\A(?:", *texts, ")\\z", NULL);
        GRegex *regex = alone ? g_regex_new(whole, G_REGEX_CASELESS | G_REGEX_DOTALL, 0, &fault) : NULL;
        if (!regex)
            return fail(error, PIPE_ERROR_USAGE, "%s '%s' is not a regular expression, such as 'plant.*': %s", option,
                        *texts, fault->message);
        g_ptr_array_add(patterns, g_memdup2(&(NamePattern){ g_strdup(*texts), regex }, sizeof(NamePattern)));
    }
    return true;
}

bool selection_add_tables(Selection *selection, const char *const *databases, const char *const *tables, GError **error)
{
    return add_name_patterns(selection->databases, databases, "--database-name", error) &&
           add_name_patterns(selection->tables, tables, "--table-name", error);
}

static bool read_range(const Selection *selection, Precision precision, TimeRange *range, GError **error)
{
    g_autoptr(GTimeZone) zone = time_zone_parse(selection->zone, error);
    if (!zone)
        return false;
    TimeRange start = { INT64_MIN, INT64_MIN }, end = { INT64_MAX, INT64_MAX };
    if (selection->start && !time_text_parse(selection->start, zone, selection->made_at, precision, &start, error)) {
        g_prefix_error(error, "--start-time ");
        return false;
    }
    if (selection->end && !time_text_parse(selection->end, zone, selection->made_at, precision, &end, error)) {
        g_prefix_error(error, "--end-time ");
        return false;
    }
    *range = (TimeRange){ start.first, end.last };
    return true;
}

Selection *selection_new(const char *const *paths, const char *const *excluded, const char *start, const char *end,
                         const char *zone, GError **error)
{
    g_autoptr(Selection) selection = g_new(Selection, 1);
    *selection = (Selection){
        .paths = g_ptr_array_new_with_free_func((GDestroyNotify)pattern_free),
        .excluded = g_ptr_array_new_with_free_func((GDestroyNotify)pattern_free),
        .databases = g_ptr_array_new_with_free_func(name_pattern_free),
        .tables = g_ptr_array_new_with_free_func(name_pattern_free),
        .start = g_strdup(start),
        .end = g_strdup(end),
        .zone = g_strdup(zone),
        .strict = true,
        .made_at = g_get_real_time(),
        .path_index = pattern_index_new(),
        .excluded_index = pattern_index_new(),
    };
    /* An integer can be ordered against a date only once the precision is known. */
    bool comparable = start && end && time_text_is_integer(start) == time_text_is_integer(end);
    TimeRange range;
    if (!add_patterns(selection->paths, selection->path_index, paths, "--path", error) ||
        !add_patterns(selection->excluded, selection->excluded_index, excluded, "--exclude-path", error) ||
        !(comparable ? selection_range : read_range)(selection, PRECISION_NS, &range, error))
        return NULL;
    return g_steal_pointer(&selection);
}

void selection_free(Selection *selection)
{
    if (!selection)
        return;
    pattern_index_free(selection->path_index);
    pattern_index_free(selection->excluded_index);
    g_ptr_array_unref(selection->paths);
    g_ptr_array_unref(selection->excluded);
    g_ptr_array_unref(selection->databases);
    g_ptr_array_unref(selection->tables);
    g_free(selection->start);
    g_free(selection->end);
    g_free(selection->zone);
    g_free(selection);
}

static bool names_tables(const Selection *selection)
{
    return selection->databases->len > 0 || selection->tables->len > 0;
}

bool selection_has_patterns(const Selection *selection)
{
    return selection->paths->len > 0 || names_tables(selection);
}

bool selection_reaches_tree(const Selection *selection)
{
    return selection->paths->len > 0 || !names_tables(selection);
}

bool selection_reaches_tables(const Selection *selection)
{
    return selection->paths->len == 0 || names_tables(selection);
}

GStrv selection_sql_patterns(const Selection *selection)
{
    GStrv patterns = g_new0(char *, selection->paths->len + 2);
    for (size_t i = 0; i < selection->paths->len; i++)
        patterns[i] = pattern_to_sql(selection->paths->pdata[i]);
    if (!selection_has_patterns(selection))
        patterns[0] = g_strdup("root.**");
    return patterns;
}

static bool name_is_selected(const GPtrArray *patterns, const char *name)
{
    for (size_t i = 0; name && i < patterns->len && g_utf8_validate(name, -1, NULL); i++)
        if (g_regex_match(((const NamePattern *)patterns->pdata[i])->regex, name, 0, NULL))
            return true;
    return patterns->len == 0;
}

bool database_is_internal(const char *database)
{
    return g_str_equal(database, "information_schema") || g_str_equal(database, "__audit");
}

bool selection_reaches_database(const Selection *selection, const char *database)
{
    return selection_reaches_tables(selection) && !(database && database_is_internal(database)) &&
           name_is_selected(selection->databases, database);
}

bool selection_covers_database(const Selection *selection, const char *database)
{
    return selection->tables->len == 0 && selection_reaches_database(selection, database);
}

bool selection_has_table(const Selection *selection, const char *database, const char *table)
{
    return selection_reaches_database(selection, database) && name_is_selected(selection->tables, table);
}

bool selection_reaches_below(const Selection *selection, const char *path)
{
    return !path_is_internal(path) &&
           (!selection_has_patterns(selection) || pattern_index_reaches_below(selection->path_index, path));
}

bool selection_reaches_device(const Selection *selection, const Device *device)
{
    return shard_has_device(selection->shard, device) &&
           (device->table ? selection_has_table(selection, device->database, device->table)
                          : selection_reaches_below(selection, device->name));
}

bool selection_has_series(const Selection *selection, const Device *device, const char *measurement)
{
    if (!shard_has_device(selection->shard, device))
        return false;
    if (device->table)
        return selection_has_table(selection, device->database, device->table);
    return !path_is_internal(device->name) &&
           (!selection_has_patterns(selection) ||
            pattern_index_matches(selection->path_index, device->name, measurement)) &&
           !pattern_index_matches(selection->excluded_index, device->name, measurement);
}

bool selection_has_path(const Selection *selection, const char *series_path)
{
    g_autoptr(Device) device = device_of_series(series_path);
    return selection_has_series(selection, device, path_last_node(series_path));
}

bool selection_range(const Selection *selection, Precision precision, TimeRange *range, GError **error)
{
    if (!read_range(selection, precision, range, error))
        return false;
    if (range_is_empty(*range))
        return fail(error, PIPE_ERROR_USAGE, "--start-time %s is after --end-time %s", selection->start,
                    selection->end);
    Partitioning grid;
    if (!selection->intervals.length)
        return true;
    if (!intervals_resolve(&selection->intervals, selection->zone, precision, &grid, error))
        return false;
    *range = intervals_around(grid, *range);
    return true;
}

bool selection_needs_precision(const Selection *selection)
{
    return (selection->start && !time_text_is_integer(selection->start)) ||
           (selection->end && !time_text_is_integer(selection->end));
}

static const char *path_text(gconstpointer pattern)
{
    return pattern_text(pattern);
}

static const char *name_text(gconstpointer pattern)
{
    return ((const NamePattern *)pattern)->text;
}

static void describe(GString *text, const char *option, const GPtrArray *patterns, const char *(*spell)(gconstpointer))
{
    g_autoptr(GPtrArray) quoted = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < patterns->len; i++)
        g_ptr_array_add(quoted, g_shell_quote(spell(patterns->pdata[i])));
    g_ptr_array_sort(quoted, strings_compare);
    for (size_t i = 0; i < quoted->len; i++)
        g_string_append_printf(text, "%s%s %s", text->len ? " " : "", option, (char *)quoted->pdata[i]);
}

char *selection_describe_paths(const Selection *selection)
{
    GString *text = g_string_new(NULL);
    describe(text, "--path", selection->paths, path_text);
    describe(text, "--exclude-path", selection->excluded, path_text);
    describe(text, "--database-name", selection->databases, name_text);
    describe(text, "--table-name", selection->tables, name_text);
    if (!shard_is_whole(selection->shard))
        g_string_append_printf(text, "%s--shard %u/%u", text->len ? " " : "", selection->shard.index,
                               selection->shard.count);
    return g_string_free(text, false);
}

bool selection_fail_unmatched(const Selection *selection, const char *source, GError **error)
{
    Selection whole = selection_unsharded(selection);
    g_autofree char *patterns = selection_describe_paths(&whole);
    const char *advice = "";
    if (selection->paths->len == 0)
        advice = "; these are regular expressions for whole names, such as 'plant.*'";
    else if (!g_str_has_suffix(pattern_text(selection->paths->pdata[0]), "*"))
        advice = "; a pattern for all below a path ends in .**";
    return fail(error, PIPE_ERROR_NO_INPUT, "%s: no series matches %s%s", source, patterns, advice);
}
