#include "stage/filter.h"

#include "base/limits.h"
#include "base/notice.h"
#include "model/intervals.h"
#include "model/reach.h"
#include "model/relay_reach.h"
#include "model/rename.h"

#include <inttypes.h>
#include <math.h>
#include <xxhash.h>

struct Filter {
    Stage stage;
    const Selection *selection;
    const GPtrArray *renames;

    TimeRange range;
    bool assuming_ms; /* the range is from dates, and the stream has no precision */
    /* From the hash of each path that was written to the one that it was, or to NULL if it stayed. */
    GHashTable *arrivals;
    GHashTable *table_arrivals; /* from each table that was written to the one that it was */
};

static void append_step(GString *step, const char *options)
{
    if (*options)
        g_string_append_printf(step, " %s", options);
}

static bool pass_header(Filter *filter, Header *header, StreamWriter *out, GError **error)
{
    if (!selection_range(filter->selection, header->precision, &filter->range, error))
        return false;
    filter->assuming_ms = header->precision == PRECISION_UNKNOWN && selection_needs_precision(filter->selection);

    /* The source counts what is dropped here as delivered, so a checkpoint is bound to these times too. */
    g_autoptr(GString) step = g_string_new(NULL);
    g_autofree char *paths = selection_describe_paths(filter->selection), *renames = renames_describe(filter->renames);
    append_step(step, paths);
    if (filter->selection->start)
        g_string_append_printf(step, " --start-time %" PRId64, filter->range.first);
    if (filter->selection->end)
        g_string_append_printf(step, " --end-time %" PRId64, filter->range.last);
    append_step(step, renames);
    if (step->len > 0)
        g_ptr_array_add(header->steps, g_strconcat("pipe-filter", step->str, NULL));
    for (size_t i = 0; i < filter->renames->len; i++)
        g_ptr_array_add(header->renames, g_strdup(filter->renames->pdata[i]));
    return stream_write_header(out, header, error);
}

/* Two series that land on one path would overwrite each other without a trace. */
static bool check_collision(Filter *filter, const char *from, const char *to, GError **error)
{
    gpointer key = (gpointer)(uintptr_t)XXH3_64bits(to, strlen(to)), earlier;
    if (!g_hash_table_lookup_extended(filter->arrivals, key, NULL, &earlier))
        return g_hash_table_insert(filter->arrivals, key, from == to ? NULL : g_strdup(from));
    const char *first = earlier ? earlier : to;
    return g_str_equal(first, from) ||
           fail(error, PIPE_ERROR_DATA, "--rename: %s and %s would both become %s", first, from, to);
}

/* Sets `moved` to the series' new path, or to NULL if it stays. */
static bool rename_series(Filter *filter, const Device *device, const char *measurement, char **moved, GError **error)
{
    if (device->table || filter->renames->len == 0)
        return true;
    g_autofree char *path = device_series_name(device, measurement);
    *moved = renames_apply(filter->renames, path);
    if (*moved && path_last_node(*moved) <= *moved + strlen("root."))
        return fail(error, PIPE_ERROR_DATA, "--rename: %s would become %s, which is too short for a series", path,
                    *moved);
    if (*moved && strlen(*moved) > LIMIT_NAME_BYTES)
        return fail(error, PIPE_ERROR_DATA, "--rename: %s would become longer than the limit of %zu bytes", path,
                    LIMIT_NAME_BYTES);
    if (*moved && path_is_internal(*moved))
        return fail(error, PIPE_ERROR_DATA, "--rename: %s would become %s, which belongs to the server", path, *moved);
    return check_collision(filter, path, *moved ? *moved : path, error);
}

static char *table_label(const Device *device)
{
    return device->database ? g_strconcat(device->database, ".", device->table, NULL) : g_strdup(device->table);
}

/* Sets `moved` to where a table's device goes, or to NULL if it stays or is of the tree model. */
static bool rename_table(Filter *filter, const Device *device, Device **moved, GError **error)
{
    if (!device->table || filter->renames->len == 0)
        return true;
    *moved = renames_table_device(filter->renames, device);
    g_autofree char *from = table_label(device), *to = table_label(*moved ? *moved : device);
    const char *earlier = g_hash_table_lookup(filter->table_arrivals, to);
    if (!earlier)
        g_hash_table_insert(filter->table_arrivals, g_steal_pointer(&to), g_steal_pointer(&from));
    return !earlier || g_str_equal(earlier, from) ||
           fail(error, PIPE_ERROR_DATA, "the tables %s and %s would both become %s", earlier, from, to);
}

/* The one of `parts` for that device, which shares the time pages of `whole`. */
static Points *part_for(GPtrArray *parts, const Points *whole, const Device *device, bool renamed)
{
    for (size_t i = 0; i < parts->len; i++) {
        Points *part = parts->pdata[i];
        if (part->renamed == renamed && strcmp(part->device->key, device->key) == 0)
            return part;
    }
    Points *part = points_new(device, whole->time_pages != NULL);
    part->renamed = renamed;
    for (size_t row = 0; whole->time_pages && row < whole->time_pages->len; row++)
        page_append_copy(part->time_pages, page_at(whole->time_pages, row));
    g_ptr_array_add(parts, part);
    return part;
}

static bool write_renamed(Filter *filter, const Points *points, StreamWriter *out, GError **error)
{
    g_autoptr(Device) home = NULL;
    if (!rename_table(filter, points->device, &home, error))
        return false;
    /* A rename of one series can take it out of its device. */
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)points_free);
    for (size_t i = 0; i < points->columns->len; i++) {
        const Column *column = points_column(points, i);
        g_autofree char *moved = NULL;
        if (!rename_series(filter, points->device, column->name, &moved, error))
            return false;
        g_autoptr(Device) device = moved ? device_of_series(moved) : device_ref(home ? home : points->device);
        Points *part = part_for(parts, points, device, moved || home || points->renamed);
        Column *renamed = points_add_column(part, moved ? path_last_node(moved) : column->name, column->type);
        for (size_t page = 0; page < column->pages->len; page++)
            page_append_copy(renamed->pages, page_at(column->pages, page));
    }
    for (size_t i = 0; i < parts->len; i++) {
        points_prune(parts->pdata[i]);
        if (!stream_write_points(out, parts->pdata[i], error))
            return false;
    }
    return true;
}

static bool pass_points(Filter *filter, const Frame *frame, StreamWriter *out, GError **error)
{
    Points *points = frame->points;
    size_t width = points->columns->len;
    for (size_t i = width; i-- > 0;)
        if (!selection_has_series(filter->selection, points->device, points_column(points, i)->name))
            g_array_remove_index(points->columns, (guint)i);
    if (points->columns->len == 0)
        return true;

    TimeRange times = points_range(points);
    if (filter->assuming_ms && !range_looks_like_ms(times))
        return fail(error, PIPE_ERROR_DATA,
                    "%s: the times do not look like milliseconds and the stream has no precision, so dates cannot "
                    "select them; give pipe-extract --precision",
                    points->device->name);
    if (points->columns->len == width && range_covers(filter->range, times) && filter->renames->len == 0)
        return stream_write_frame(out, frame, error);

    g_autoptr(Points) slice = points_slice(points, filter->range, filter->selection->strict, error);
    return slice && write_renamed(filter, slice, out, error);
}

static bool pass_deletion(Filter *filter, Deletion *deletion, StreamWriter *out, GError **error)
{
    if (!deletion_is_seek(deletion))
        deletion_trim(deletion, filter->range);
    if (range_is_empty(deletion->times) ||
        !selection_has_series(filter->selection, deletion->device, deletion->measurement))
        return true;

    g_autofree char *moved = NULL;
    g_autoptr(Device) home = NULL;
    if (!rename_series(filter, deletion->device, deletion->measurement, &moved, error) ||
        !rename_table(filter, deletion->device, &home, error))
        return false;
    if (home) {
        device_unref(deletion->device);
        deletion->device = g_steal_pointer(&home);
        deletion->renamed = true;
    }
    if (moved) {
        device_unref(deletion->device);
        g_free(deletion->measurement);
        deletion->device = device_of_series(moved);
        deletion->measurement = g_strdup(path_last_node(moved));
        deletion->renamed = true;
    }
    return stream_write_deletion(out, deletion, error);
}

/* The count of a range that is cut stays, as an upper bound. */
static void trim_sent(Change *change, TimeRange range)
{
    guint kept = 0;
    for (size_t i = 0; i < change_sent_count(change); i++) {
        Sent sent = g_array_index(change->sent, Sent, i);
        sent.sum = range_covers(range, sent.times) ? sent.sum : NAN;
        sent.times = range_intersect(sent.times, range);
        if (!range_is_empty(sent.times))
            g_array_index(change->sent, Sent, kept++) = sent;
    }
    if (change->sent)
        g_array_set_size(change->sent, kept);
}

static bool check_series_rename(Filter *filter, const char *path, GError **error)
{
    g_autoptr(Device) device = device_of_series(path);
    g_autofree char *moved = NULL;
    return rename_series(filter, device, path_last_node(path), &moved, error);
}

static bool pass_change(Filter *filter, Change *change, StreamWriter *out, GError **error)
{
    bool carried;
    if (change->relay)
        return relay_reach(filter->selection, filter->renames, change, &carried, error) &&
               (!carried || stream_write_change(out, change, error));
    trim_sent(change, filter->range);
    g_autoptr(GPtrArray) selected = change_list_new(), renamed = change_list_new();
    bool whole = reach_select(filter->selection, change, selected);
    if (change->kind == CHANGE_SERIES && selected->len > 0 && !check_series_rename(filter, change->path, error))
        return false;
    for (size_t i = 0; i < selected->len; i++)
        whole &= reach_rename(filter->renames, selected->pdata[i], renamed);
    if (!whole && !change->drop) {
        g_autofree char *item = change_describe(change);
        notice(NOTICE_WARNING, "the %s is %s: " REACH_TOO_WIDE, item,
               renamed->len ? "carried only in part" : "not carried");
    }
    for (size_t i = 0; i < renamed->len; i++)
        if (!stream_write_change(out, renamed->pdata[i], error))
            return false;
    return true;
}

static bool pass(Stage *self, Frame *frame, StreamWriter *out, GError **error)
{
    Filter *filter = (Filter *)self;
    switch (frame->kind) {
    case FRAME_HEADER:
        return pass_header(filter, frame->header, out, error);
    case FRAME_POINTS:
        return pass_points(filter, frame, out, error);
    case FRAME_CHANGE:
        return frame->change ? pass_change(filter, frame->change, out, error)
                             : pass_deletion(filter, frame->deletion, out, error);
    default:
        return stream_write_frame(out, frame, error);
    }
}

static void free_stage(Stage *self)
{
    filter_free((Filter *)self);
}

Filter *filter_new(const Selection *selection, const GPtrArray *renames)
{
    Filter *filter = g_new(Filter, 1);
    *filter = (Filter){ .stage = { pass, NULL, free_stage }, selection, renames };
    filter->arrivals = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    filter->table_arrivals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return filter;
}

void filter_free(Filter *filter)
{
    if (!filter)
        return;
    g_hash_table_unref(filter->arrivals);
    g_hash_table_unref(filter->table_arrivals);
    g_free(filter);
}

Stage *filter_stage(Filter *filter)
{
    return &filter->stage;
}
