#include "stage/reduce/output.h"

#include "model/intervals.h"
#include "model/path.h"
#include "model/relay_reach.h"
#include "stage/rewrite.h"

static void spare_output(Track *track)
{
    const Rows *rows = track->output;
    for (size_t row = 0; track->deletion && row < rows_count(rows); row++)
        if (range_holds(track->deletion->times, rows_times(rows)[row]))
            g_array_append_val(track->deletion->kept, rows_times(rows)[row]);
}

static void encode_joined(Points *points, const GPtrArray *outputs)
{
    g_autoptr(Rows) joined = rows_new(points->device, true);
    g_autofree RowsSlice *layers = g_new(RowsSlice, outputs->len);
    for (size_t i = 0; i < outputs->len; i++) {
        const Rows *rows = outputs->pdata[i];
        layers[i] = (RowsSlice){ rows, 0, rows_count(rows) };
        for (size_t c = 0; c < rows->columns->len; c++) {
            rows_add_column(joined, rows_column(rows, c)->name, rows_column(rows, c)->values.type);
            points_add_column(points, rows_column(rows, c)->name, rows_column(rows, c)->values.type);
        }
    }
    rows_overlay(joined, layers, outputs->len);
    points_encode(points, joined, 0, rows_count(joined));
}

static bool write_outputs(GPtrArray *outputs, bool renamed, Precision precision, StreamWriter *out, GError **error)
{
    if (outputs->len == 0)
        return true;
    const Rows *first = outputs->pdata[0];
    g_autoptr(Points) points = points_new(first->device, first->aligned);
    points->renamed = renamed;
    if (first->aligned)
        encode_joined(points, outputs);
    for (size_t i = 0; !first->aligned && i < outputs->len; i++)
        points_encode(points, outputs->pdata[i], 0, rows_count(outputs->pdata[i]));
    g_ptr_array_set_size(outputs, 0);
    return points->columns->len == 0 || write_partitioned(points, precision, out, error);
}

bool tracks_write(Track *const *tracks, size_t count, Precision precision, StreamWriter *out, GError **error)
{
    g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func((GDestroyNotify)rows_free);
    bool renamed = false;
    for (size_t i = 0; i < count; i++) {
        Track *track = tracks[i];
        if (!track->output)
            continue;
        const Rows *before = outputs->len ? outputs->pdata[0] : track->output;
        bool joins = g_str_equal(before->device->key, track->output->device->key) &&
                     before->aligned == track->output->aligned && renamed == track->renamed;
        if (!joins && !write_outputs(outputs, renamed, precision, out, error))
            return false;
        renamed = track->renamed;
        spare_output(track);
        g_ptr_array_add(outputs, g_steal_pointer(&track->output));
    }
    return write_outputs(outputs, renamed, precision, out, error);
}

bool recipe_write_deletion(const Recipe *recipe, const Deletion *deletion, StreamWriter *out, GError **error)
{
    if (recipe->method != METHOD_AGGREGATE)
        return stream_write_deletion(out, deletion, error);
    g_autoptr(Device) device = aggregate_device(deletion->device, deletion->measurement);
    for (size_t i = 0; i < recipe->aggregate_count; i++) {
        g_autofree char *name = aggregate_measurement(&recipe->aggregates[i], deletion->device, deletion->measurement);
        g_autoptr(Deletion) part = deletion_new(device, name, deletion->times);
        part->renamed = deletion->renamed;
        g_array_append_vals(part->kept, deletion->kept->data, deletion->kept->len);
        if (!stream_write_deletion(out, part, error))
            return false;
    }
    return true;
}

/* The counts stay, as upper bounds. */
static void widen_sent(Change *series, Partitioning grid)
{
    guint kept = 0;
    for (size_t i = 0; i < change_sent_count(series); i++) {
        Sent sent = g_array_index(series->sent, Sent, i);
        sent.times = intervals_around(grid, sent.times);
        if (kept > 0 && range_overlaps(g_array_index(series->sent, Sent, kept - 1).times, sent.times)) {
            Sent before = g_array_index(series->sent, Sent, --kept);
            sent.times = range_join(before.times, sent.times);
            sent.count = before.count && sent.count ? before.count + sent.count : 0;
        }
        g_array_index(series->sent, Sent, kept++) = sent;
    }
    if (series->sent)
        g_array_set_size(series->sent, kept);
}

static bool write_series(const Recipe *recipe, const Change *series, StreamWriter *out, GError **error)
{
    for (size_t i = 0; i < recipe->aggregate_count; i++) {
        DataType type;
        if (!aggregate_type(recipe->aggregates[i].kind, series->form.type, &type))
            continue;
        g_autoptr(Change) made = change_copy(series);
        g_free(made->path);
        made->path = g_strconcat(series->path, ".", recipe->aggregates[i].node, NULL);
        made->aligned = false;
        g_clear_pointer(&made->alias, g_free);
        change_retype(made, type);
        widen_sent(made, recipe->grid);
        if (!stream_write_change(out, made, error))
            return false;
    }
    return true;
}

static bool write_table(const Recipe *recipe, const Change *table, StreamWriter *out, GError **error)
{
    g_autoptr(Change) made = change_copy(table);
    g_clear_pointer(&made->columns, g_array_unref);
    for (size_t c = 0; c < change_column_count(table); c++) {
        const TableColumn *column = change_column(table, c);
        if (column->role != COLUMN_FIELD)
            change_add_column(made, *column);
        for (size_t i = 0; column->role == COLUMN_FIELD && i < recipe->aggregate_count; i++) {
            g_autofree char *name = aggregate_column(&recipe->aggregates[i], column->name);
            DataType type;
            if (aggregate_type(recipe->aggregates[i].kind, column->type, &type))
                change_add_column(made, (TableColumn){ name, COLUMN_FIELD, type, NULL });
        }
    }
    return stream_write_change(out, made, error);
}

/* A dropped column may be an attribute, which keeps its name, or a field. */
static bool write_column_drop(const Recipe *recipe, const Change *drop, StreamWriter *out, GError **error)
{
    if ((drop->kind == CHANGE_COLUMN || drop->attributes) && !stream_write_change(out, drop, error))
        return false;
    for (size_t i = 0; !drop->attributes && i < recipe->aggregate_count; i++) {
        g_autoptr(Change) made = change_copy(drop);
        g_free(made->name);
        made->name = aggregate_column(&recipe->aggregates[i], drop->name);
        change_retype(made, made->form.type);
        widen_sent(made, recipe->grid);
        if (!stream_write_change(out, made, error))
            return false;
    }
    return true;
}

bool aggregates_write_change(const Recipe *recipe, const Change *change, StreamWriter *out, GError **error)
{
    switch (change->kind) {
    case CHANGE_SERIES:
        return write_series(recipe, change, out, error);
    case CHANGE_RELAY:
        return change->relay->scopes & SCOPE_TIMESERIES
                   ? relay_refuse(change->relay, "is for other series than the aggregates", error)
                   : stream_write_change(out, change, error);
    case CHANGE_TABLE:
        return write_table(recipe, change, out, error);
    case CHANGE_COLUMN:
    case CHANGE_VALUES:
        return write_column_drop(recipe, change, out, error);
    case CHANGE_TTL:
    case CHANGE_GRANT:
        if (change->path && !rule_is_wide(change->path))
            break;
        G_GNUC_FALLTHROUGH;
    case CHANGE_TABLE_DATABASE:
    case CHANGE_TABLE_TTL:
    case CHANGE_TABLE_GRANT:
    case CHANGE_DEVICE:
    case CHANGE_DATABASE:
    case CHANGE_ROLE:
    case CHANGE_USER:
    case CHANGE_MEMBER:
        return stream_write_change(out, change, error);
    default:
        break;
    }
    tell_not_carried(change, "the aggregates are other series than those that it is for");
    return true;
}
