#include "model/selection.h"

#include "base/time_text.h"

static bool add_patterns(GPtrArray *patterns, const char *const *texts, const char *option, GError **error)
{
    for (; texts && *texts; texts++) {
        Pattern *pattern = pattern_parse(*texts, error);
        if (!pattern) {
            g_prefix_error(error, "%s ", option);
            return false;
        }
        g_ptr_array_add(patterns, pattern);
    }
    return true;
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
        .start = g_strdup(start),
        .end = g_strdup(end),
        .zone = g_strdup(zone),
        .strict = true,
        .made_at = g_get_real_time(),
    };
    /* An integer can be ordered against a date only once the precision is known. */
    bool comparable = start && end && time_text_is_integer(start) == time_text_is_integer(end);
    TimeRange range;
    if (!add_patterns(selection->paths, paths, "--path", error) ||
        !add_patterns(selection->excluded, excluded, "--exclude-path", error) ||
        !(comparable ? selection_range : read_range)(selection, PRECISION_NS, &range, error))
        return NULL;
    return g_steal_pointer(&selection);
}

void selection_free(Selection *selection)
{
    if (!selection)
        return;
    g_ptr_array_unref(selection->paths);
    g_ptr_array_unref(selection->excluded);
    g_free(selection->start);
    g_free(selection->end);
    g_free(selection->zone);
    g_free(selection);
}

bool selection_reaches_below(const Selection *selection, const char *path)
{
    if (path_is_internal(path))
        return false;
    for (size_t i = 0; i < selection->paths->len; i++)
        if (pattern_reaches_below(selection->paths->pdata[i], path))
            return true;
    return selection->paths->len == 0;
}

bool selection_reaches_device(const Selection *selection, const Device *device)
{
    return device->table ? selection->paths->len == 0 : selection_reaches_below(selection, device->name);
}

static bool any_matches(const GPtrArray *patterns, const Device *device, const char *measurement)
{
    for (size_t i = 0; i < patterns->len; i++)
        if (pattern_matches(patterns->pdata[i], device->name, measurement))
            return true;
    return false;
}

bool selection_has_series(const Selection *selection, const Device *device, const char *measurement)
{
    if (device->table)
        return selection->paths->len == 0;
    return !path_is_internal(device->name) &&
           (selection->paths->len == 0 || any_matches(selection->paths, device, measurement)) &&
           !any_matches(selection->excluded, device, measurement);
}

bool selection_range(const Selection *selection, Precision precision, TimeRange *range, GError **error)
{
    if (!read_range(selection, precision, range, error))
        return false;
    if (range_is_empty(*range))
        return fail(error, PIPE_ERROR_USAGE, "--start-time %s is after --end-time %s", selection->start,
                    selection->end);
    return true;
}

bool selection_needs_precision(const Selection *selection)
{
    return (selection->start && !time_text_is_integer(selection->start)) ||
           (selection->end && !time_text_is_integer(selection->end));
}

static int compare_strings(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void describe(GString *text, const char *option, const GPtrArray *patterns)
{
    g_autoptr(GPtrArray) quoted = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < patterns->len; i++)
        g_ptr_array_add(quoted, g_shell_quote(pattern_text(patterns->pdata[i])));
    g_ptr_array_sort(quoted, compare_strings);
    for (size_t i = 0; i < quoted->len; i++)
        g_string_append_printf(text, "%s%s %s", text->len ? " " : "", option, (char *)quoted->pdata[i]);
}

char *selection_describe_paths(const Selection *selection)
{
    GString *text = g_string_new(NULL);
    describe(text, "--path", selection->paths);
    describe(text, "--exclude-path", selection->excluded);
    return g_string_free(text, false);
}
