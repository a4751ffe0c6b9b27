#include "source/csv.h"

#include "base/notice.h"
#include "text/csv/load.h"

#include <inttypes.h>

#define SCHEME "csv:"
/* Of a device that is not aligned; the outlet looks columns up one by one. */
#define COLUMNS_AT_ONCE 64

typedef struct {
    Source source;
    const Selection *selection;
    bool aligned;
    CsvContent content;
} CsvSource;

bool address_is_csv(const char *address)
{
    return g_str_has_prefix(address, SCHEME);
}

static bool csv_look(Source *source, G_GNUC_UNUSED GError **error)
{
    const CsvSource *self = (CsvSource *)source;
    const GPtrArray *piles = spool_piles(self->content.spool);
    Selection whole = selection_unsharded(self->selection);
    for (size_t i = 0; i < piles->len && !source->matched; i++) {
        const Rows *shape = ((const Pile *)piles->pdata[i])->shape;
        for (size_t c = 0; c < shape->columns->len; c++)
            source->matched |= selection_has_series(&whole, shape->device, rows_column(shape, c)->name);
    }
    return true;
}

static bool csv_next_period(Source *source, TimeRange range, TimeRange *period, G_GNUC_UNUSED GError **error)
{
    const GPtrArray *piles = spool_piles(((CsvSource *)source)->content.spool);
    *period = TIME_RANGE_EMPTY;
    for (size_t i = 0; i < piles->len; i++) {
        int64_t first;
        if (!pile_find_first(piles->pdata[i], range, &first))
            continue;
        *period = partition_of(source->partitioning, first);
        range.last = first;
    }
    return true;
}

static GPtrArray *csv_survey(Source *source, TimeRange range, G_GNUC_UNUSED GError **error)
{
    const CsvSource *self = (CsvSource *)source;
    const GPtrArray *piles = spool_piles(self->content.spool);
    GPtrArray *devices = device_list_new();
    for (size_t i = 0; i < piles->len; i++) {
        const Rows *shape = ((const Pile *)piles->pdata[i])->shape;
        PileSummary held = pile_summarize(piles->pdata[i], range);
        if (range_is_empty(held.times))
            continue;
        g_autoptr(DeviceSeries) entry = device_series_new(shape->device, self->aligned || shape->device->table);
        for (size_t c = 0; c < shape->columns->len; c++) {
            const RowsColumn *column = rows_column(shape, c);
            if (selection_has_series(self->selection, shape->device, column->name))
                device_series_add(entry, column->name, column->values.type, range)->summary =
                    (Summary){ .times = held.times, .count = held.rows, .stamp = held.stamp, .proof = true };
        }
        if (entry->series->len > 0)
            g_ptr_array_add(devices, g_steal_pointer(&entry));
    }
    return devices;
}

typedef struct {
    Receiver receiver;
    Receiver *next;
} Narrower;

static bool pass_pages(Receiver *self, const Points *points, GError **error)
{
    return receiver_take_pages(((Narrower *)self)->next, points, error);
}

static bool pass_few_columns(Receiver *self, const Rows *rows, GError **error)
{
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(RowsColumn));
    Rows part = { rows->device, false, rows->times, columns };
    for (guint first = 0; first < rows->columns->len; first += COLUMNS_AT_ONCE) {
        g_array_append_vals(g_array_set_size(columns, 0), rows_column(rows, first),
                            MIN(COLUMNS_AT_ONCE, rows->columns->len - first));
        if (!receiver_take_rows(((Narrower *)self)->next, &part, error))
            return false;
    }
    return true;
}

/* Series that are read one by one keep their pages, unless those hold the columns side by side. */
static bool read_device(const Pile *pile, const DeviceSeries *entry, Receiver *receiver, GError **error)
{
    Narrower narrower = { { pass_pages, pass_few_columns }, receiver };
    for (size_t first = 0, end; first < entry->series->len; first = end) {
        TimeRange wanted = series_at(entry, first)->wanted;
        bool together = entry->aligned || pile_summarize(pile, wanted).side_by_side;
        g_autoptr(Rows) shape = rows_new(entry->device, entry->aligned);
        for (end = first; end < entry->series->len && (end == first || together); end++) {
            const Series *series = series_at(entry, end);
            if (series->wanted.first != wanted.first || series->wanted.last != wanted.last)
                break;
            rows_add_column(shape, series->name, series->type);
        }
        if (!pile_read(pile, shape, wanted, entry->aligned ? receiver : &narrower.receiver, error))
            return false;
    }
    return true;
}

static bool csv_read(Source *source, const GPtrArray *devices, Receiver *receiver, GError **error)
{
    for (size_t i = 0; i < devices->len; i++) {
        const DeviceSeries *entry = devices->pdata[i];
        const Pile *pile = spool_find(((CsvSource *)source)->content.spool, entry->device);
        if (pile && !read_device(pile, entry, receiver, error))
            return false;
    }
    return true;
}

static void csv_free(Source *source)
{
    csv_content_clear(&((CsvSource *)source)->content);
    g_free(source);
}

static const SourceOps csv_ops = {
    .look = csv_look,
    .next_period = csv_next_period,
    .survey = csv_survey,
    .read = csv_read,
    .free = csv_free,
};

static bool tell_of_repeats(const CsvSource *self, GError **error)
{
    const CsvContent *content = &self->content;
    uint64_t distinct;
    if (!spool_count_distinct(content->spool, &distinct, error))
        return false;
    if (distinct < content->points)
        notice(NOTICE_WARNING,
               "%s: %" PRIu64 " of %" PRIu64 " values repeat the time of another in their series; the last wins",
               self->source.name, content->points - distinct, content->points);
    return true;
}

static void select_changes(CsvSource *self)
{
    GPtrArray *all = self->content.changes;
    self->source.changes = change_list_new();
    for (size_t i = 0; i < all->len; i++) {
        const Change *change = all->pdata[i];
        if (change->device ? selection_reaches_device(self->selection, change->device)
                           : selection_has_table(self->selection, change->database, change->table))
            g_ptr_array_add(self->source.changes, g_steal_pointer(&all->pdata[i]));
    }
}

static GStrv list_paths(const char *const *addresses, const SourceOptions *options, GError **error)
{
    const char *unfit = options->following     ? "--follow does not apply to csv:, which is read once; run it again "
                                                 "with --checkpoint to send what has changed"
                        : options->data_dir    ? "--data-dir does not apply to csv:"
                        : options->sealed_only ? "--sealed-only does not apply to csv:"
                        : options->local_only  ? "--forwarding-pipe-requests does not apply to csv:"
                                               : NULL;
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    for (; *addresses && !unfit; addresses++)
        if (!address_is_csv(*addresses))
            unfit = SCHEME " does not mix with other sources; write it before each file, or give a folder";
        else if (!(*addresses)[strlen(SCHEME)])
            unfit = SCHEME " takes a file, a folder of them, or - for stdin";
        else
            g_strv_builder_add(paths, *addresses + strlen(SCHEME));
    if (unfit)
        g_set_error_literal(error, PIPE_ERROR, PIPE_ERROR_USAGE, unfit);
    return unfit ? NULL : g_strv_builder_end(paths);
}

static char *make_identity(GStrv paths, const CsvOptions *options)
{
    GString *identity = g_string_new(SCHEME);
    for (GStrv path = paths; *path; path++) {
        g_autofree char *whole = g_str_equal(*path, "-") ? g_strdup(*path) : g_canonicalize_filename(*path, NULL);
        g_string_append_printf(identity, "%s%s", path == paths ? "" : ",", whole);
    }
    if (options->device || options->table)
        g_string_append_printf(identity, " as %s", options->device ? options->device : options->table);
    return g_string_free(identity, false);
}

Source *csv_source_open(const char *const *addresses, const SourceOptions *options, GError **error)
{
    g_auto(GStrv) paths = list_paths(addresses, options, error);
    if (!paths)
        return NULL;
    CsvOptions reading = options->csv ? *options->csv : (CsvOptions)CSV_OPTIONS_DEFAULT;
    reading.database = options->database;
    reading.zone = options->selection->zone;
    reading.precision = options->precision;

    const char *first = g_str_equal(paths[0], "-") ? "stdin" : paths[0];
    g_autofree char *name =
        paths[1] ? g_strdup_printf("%s and %u more", first, g_strv_length(paths) - 1) : g_strdup(first);
    CsvSource *self = g_new0(CsvSource, 1);
    source_init(&self->source, &csv_ops, name);
    g_autoptr(Source) source = &self->source;
    self->selection = options->selection;
    self->aligned = reading.aligned;
    if (!csv_load((const char *const *)paths, &reading, &self->content, error) || !tell_of_repeats(self, error))
        return NULL;
    select_changes(self);
    source->identity = make_identity(paths, &reading);
    source->precision = self->content.precision;
    source->partitioning = partitioning_default(source->precision);
    return g_steal_pointer(&source);
}
