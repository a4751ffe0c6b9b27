/* tsfile: writes files that IoTDB's LOAD takes. */
#include "sink/batch.h"
#include "sink/folder.h"
#include "sink/kinds.h"
#include "tsfile/write.h"

typedef struct {
    Sink sink;
    const SinkOptions *options;
    char *path;
    unsigned version;
    GHashTable *folders;  /* from a path to its Folder */
    GHashTable *reported; /* the series that a check has named */

    Precision precision; /* of the first stream that states one */
    Partitioning partitioning;
    Batch *batch;     /* NULL while empty */
    int64_t since;    /* when it was begun */
    uint64_t pending; /* the points in it */
    uint64_t ticket, durable;
    bool broken; /* a batch was lost, so nothing later may count as durable */
} TsFileSink;

static bool take_header(TsFileSink *sink, const Header *header, GError **error)
{
    if (sink->precision && header->precision && header->precision != sink->precision)
        return fail(error, PIPE_ERROR_DATA, "%s has times in %s after others in %s, and a TsFile cannot say which",
                    header->source, precision_name(header->precision), precision_name(sink->precision));
    if (!sink->precision)
        sink->precision = header->precision;
    return true;
}

/* What no part of the run can get past. */
static bool check_frame(TsFileSink *sink, const Frame *frame, GError **error)
{
    if (frame->header)
        return take_header(sink, frame->header, error);
    if (frame->change && change_is_data(frame->change)) {
        change_pass_over(frame->change, "TsFiles do not hold them");
    } else if (frame->change) {
        g_autofree char *item = change_describe(frame->change);
        return fail(error, PIPE_ERROR_DATA, "%s: a folder of TsFiles takes only points, not the %s", sink->sink.name,
                    item);
    }
    if (frame->deletion) {
        g_autofree char *series = device_series_name(frame->deletion->device, frame->deletion->measurement);
        return fail(error, PIPE_ERROR_DATA, "%s: a folder of TsFiles cannot take a delete, as in %s", sink->sink.name,
                    series);
    }
    if (frame->points && frame->points->device->table && sink->version == 3)
        return fail(error, PIPE_ERROR_DATA, "%s: a TsFile of version 3 cannot hold a table",
                    frame->points->device->name);
    return true;
}

/* NULL if the column can be written. */
static char *find_clash(const TsFileSink *sink, const Points *points, const Column *column)
{
    if (tsfile_holds_type(sink->version, column->type))
        return NULL;
    g_autofree char *series = device_series_name(points->device, column->name);
    return g_strdup_printf("%s is %s, which a TsFile of version 3 cannot hold", series, type_name(column->type));
}

static bool tsfile_check(Sink *self, const Frame *frame, GPtrArray *clashes, SinkTotals *found, GError **error)
{
    TsFileSink *sink = (TsFileSink *)self;
    if (!check_frame(sink, frame, error))
        return false;
    for (guint c = 0; frame->points && c < frame->points->columns->len; c++) {
        char *clash = find_clash(sink, frame->points, points_column(frame->points, c));
        if (!clash)
            continue;
        found->rejected += column_count(points_column(frame->points, c));
        if (g_hash_table_add(sink->reported, clash))
            g_ptr_array_add(clashes, g_strdup(clash));
    }
    return true;
}

static Folder *folder_for(TsFileSink *sink, const Device *device, GError **error)
{
    g_autoptr(GString) path = g_string_new(sink->path);
    if (device->database) {
        /* Whatever the name, it stays one visible folder below ours. */
        bool dotted = device->database[0] == '.';
        g_string_append(path, dotted ? "/%2E" : "/");
        g_string_append_uri_escaped(path, device->database + dotted, NULL, true);
    }
    Folder *folder = g_hash_table_lookup(sink->folders, path->str);
    if (!folder && (folder = folder_open(path->str, error)))
        g_hash_table_insert(sink->folders, g_strdup(path->str), folder);
    return folder;
}

static bool write_batch(TsFileSink *sink, GError **error)
{
    g_autoptr(Batch) batch = g_steal_pointer(&sink->batch);
    sink->broken = true;
    g_autoptr(GPtrArray) files = batch_take_files(batch, error);
    if (!files)
        return false;
    for (guint i = 0; i < files->len; i++) {
        const GPtrArray *file = files->pdata[i];
        Folder *folder = folder_for(sink, ((const Points *)file->pdata[0])->device, error);
        uint64_t size;
        if (!folder || !folder_add(folder, file, sink->version, &size, error))
            return false;
        sink->sink.totals.bytes += size;
        sink->sink.totals.requests++;
    }
    sink->sink.totals.points += sink->pending;
    sink->pending = 0;
    sink->broken = false;
    return true;
}

static bool add_part(Points *part, void *context, GError **error)
{
    TsFileSink *sink = context;
    g_autoptr(Points) points = part;
    if (sink->version == 3 && !tsfile_make_safe(points, error))
        return false;
    if (sink->batch && !batch_takes(sink->batch, points->device) && !write_batch(sink, error))
        return false;
    if (!sink->batch) {
        sink->batch = batch_new(sink->partitioning);
        sink->since = g_get_monotonic_time();
    }
    sink->pending += points_count(points);
    batch_add(sink->batch, g_steal_pointer(&points));
    return true;
}

static bool add_points(TsFileSink *sink, const Points *points, GError **error)
{
    for (guint c = 0; c < points->columns->len; c++) {
        g_autofree char *clash = find_clash(sink, points, points_column(points, c));
        if (clash)
            return fail(error, PIPE_ERROR_DATA, "%s", clash);
    }

    Partitioning partitioning = partitioning_default(sink->precision);
    bool fits = sink->batch && partitioning.interval == sink->partitioning.interval &&
                batch_size(sink->batch) + points_size(points) <= sink->options->batch_bytes;
    if (sink->batch && !fits) {
        if (!write_batch(sink, error))
            return false;
        sink->durable = sink->ticket;
    }
    sink->partitioning = partitioning;
    return points_split(points, partitioning, add_part, sink, error);
}

static bool tsfile_take(Sink *self, Frame *frame, uint64_t ticket, GError **error)
{
    TsFileSink *sink = (TsFileSink *)self;
    if (!check_frame(sink, frame, error) || (frame->points && !add_points(sink, frame->points, error)))
        return false;
    sink->ticket = ticket;
    return true;
}

static bool settle(TsFileSink *sink, bool now, GError **error)
{
    double waited = (double)(g_get_monotonic_time() - sink->since) / G_USEC_PER_SEC;
    bool due = now || !sink->options->batch || waited >= sink->options->batch_seconds;
    if (sink->batch && due && !write_batch(sink, error))
        return false;
    if (!sink->batch && !sink->broken)
        sink->durable = sink->ticket;
    return true;
}

static bool tsfile_poll(Sink *self, uint64_t *durable, GError **error)
{
    bool settled = settle((TsFileSink *)self, false, error);
    *durable = ((TsFileSink *)self)->durable;
    return settled;
}

static bool tsfile_finish(Sink *self, G_GNUC_UNUSED bool whole, GError **error)
{
    return settle((TsFileSink *)self, true, error);
}

static void tsfile_free(Sink *self)
{
    TsFileSink *sink = (TsFileSink *)self;
    batch_free(sink->batch);
    g_hash_table_unref(sink->folders);
    g_hash_table_unref(sink->reported);
    g_free(sink->path);
    g_free(sink);
}

Sink *tsfile_sink_open(const char *folder, const SinkOptions *options, GError **error)
{
    static const SinkOps OPS = { tsfile_check, tsfile_take, tsfile_poll, tsfile_finish, tsfile_free };
    if (g_file_test(folder, G_FILE_TEST_EXISTS) && !g_file_test(folder, G_FILE_TEST_IS_DIR)) {
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_USAGE, "%s is no folder: tsfile: takes the name of one", folder);
        return NULL;
    }

    TsFileSink *sink = g_new0(TsFileSink, 1);
    sink->options = options;
    sink->path = g_canonicalize_filename(folder, NULL);
    sink->version = options->tsfile_version ? options->tsfile_version : 4;
    sink->folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)folder_free);
    sink->reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    sink->sink = (Sink){ .ops = &OPS,
                         .name = g_strconcat("tsfile:", folder, NULL),
                         .identity = g_strconcat("tsfile:", sink->path, NULL) };
    return &sink->sink;
}
