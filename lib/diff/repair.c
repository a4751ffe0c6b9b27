#include "diff/repair.h"

#include "source/header.h"
#include "stage/filter.h"
#include "stream/outlet.h"

struct Repair {
    Receiver scaler; /* in front of the outlet, if the source's precision is the coarser */
    Outlet outlet;
    const Side *source;
    StreamWriter *out;
    Selection *everything;
    Filter *renamer; /* NULL without renames */
};

static bool rename_and_write(Repair *repair, Frame *frame, GError **error)
{
    Stage *stage = filter_stage(repair->renamer);
    return stage->pass(stage, frame, repair->out, error);
}

static bool write_points(Points *taken, void *context, GError **error)
{
    Repair *repair = context;
    g_autoptr(Points) points = taken;
    return repair->renamer ? rename_and_write(repair, &(Frame){ .kind = FRAME_POINTS, .points = points }, error)
                           : stream_write_points(repair->out, points, error);
}

static bool check_fits(Span span, const Device *device, GError **error)
{
    return (span.first >= INT64_MIN && span.last <= INT64_MAX) ||
           fail(error, PIPE_ERROR_DATA, "%s: it has times that the other side's precision cannot hold", device->name);
}

static bool scale_rows(Receiver *self, const Rows *rows, GError **error)
{
    Repair *repair = (Repair *)self;
    TimeRange range = rows_range(rows);
    Span span = { side_instant(repair->source, range.first), side_instant(repair->source, range.last) };
    if (!check_fits(span, rows->device, error))
        return false;
    g_autoptr(GArray) times = g_array_copy(rows->times);
    for (size_t row = 0; row < times->len; row++)
        g_array_index(times, int64_t, row) *= repair->source->scale;
    Rows scaled = *rows;
    scaled.times = times;
    return receiver_take_rows(&repair->outlet.receiver, &scaled, error);
}

static Header *make_header(const Source *source, const Selection *selection, Precision precision)
{
    Header *header = source_header_new(source);
    header->precision = precision;
    g_autofree char *paths = selection_describe_paths(selection);
    g_ptr_array_add(header->steps, g_strconcat("pipe-diff --repair", *paths ? " " : "", paths, NULL));
    return header;
}

Repair *repair_begin(const Side sides[SIDES], const Scope *scope, StreamWriter *out, GError **error)
{
    const Side *source = &sides[SIDE_SOURCE], *finer = source->scale == 1 ? source : &sides[SIDE_TARGET];
    g_autoptr(Repair) repair = g_new(Repair, 1);
    *repair = (Repair){ .scaler = { .take_rows = scale_rows }, .source = source, .out = out };
    outlet_init(&repair->outlet, finer->source->partitioning, write_points, repair);
    if (scope->renames->len > 0) {
        repair->everything = selection_new(NULL, NULL, NULL, NULL, NULL, error);
        if (!repair->everything)
            return NULL;
        repair->renamer = filter_new(repair->everything, scope->renames);
    }

    g_autoptr(Header) header = make_header(source->source, scope->selection, finer->precision);
    bool written = repair->renamer ? rename_and_write(repair, &(Frame){ .kind = FRAME_HEADER, .header = header }, error)
                                   : stream_write_header(out, header, error);
    return written ? g_steal_pointer(&repair) : NULL;
}

void repair_free(Repair *repair)
{
    if (!repair)
        return;
    outlet_clear(&repair->outlet);
    filter_free(repair->renamer);
    selection_free(repair->everything);
    g_free(repair);
}

Receiver *repair_receiver(Repair *repair)
{
    return repair->source->scale == 1 ? &repair->outlet.receiver : &repair->scaler;
}

bool repair_delete(Repair *repair, const Pair *pair, Span span, const int64_t *kept, size_t kept_count, GError **error)
{
    const SeriesName *series = &pair->halves[SIDE_SOURCE].name, *image = &pair->halves[SIDE_TARGET].name;
    if (!check_fits(span, image->device, error))
        return false;
    g_autoptr(Deletion) deletion =
        deletion_new(series->device, series->name, (TimeRange){ (int64_t)span.first, (int64_t)span.last });
    g_array_set_size(deletion->kept, (guint)kept_count);
    for (size_t i = 0; i < kept_count; i++)
        g_array_index(deletion->kept, int64_t, i) = kept[i] * repair->source->scale;
    return repair->renamer ? rename_and_write(repair, &(Frame){ .kind = FRAME_CHANGE, .deletion = deletion }, error)
                           : stream_write_deletion(repair->out, deletion, error);
}

bool repair_items(Repair *repair, const GPtrArray *changes, bool drops, GError **error)
{
    if (!outlet_flush(&repair->outlet, error))
        return false;
    for (size_t i = 0; changes && i < changes->len; i++)
        if (((const Change *)changes->pdata[i])->drop == drops &&
            !stream_write_change(repair->out, changes->pdata[i], error))
            return false;
    return true;
}

bool repair_end(Repair *repair, GError **error)
{
    return outlet_flush(&repair->outlet, error) && stream_write_end(repair->out, error);
}
