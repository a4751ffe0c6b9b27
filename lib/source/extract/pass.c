#include "source/extract/pass.h"

#include "base/limits.h"
#include "base/stop.h"
#include "stream/outlet.h"

#define BYTES_BETWEEN_MARKS (4 * MIB)

typedef struct {
    const Source *source;
    StreamWriter *out;
    uint64_t marked_at;
} Pass;

static bool write_frame(Points *taken, void *context, GError **error)
{
    Pass *pass = context;
    g_autoptr(Points) points = taken;
    if (!stop_check(error) || !stream_write_points(pass->out, points, error))
        return false;
    if (stream_writer_bytes(pass->out) - pass->marked_at < BYTES_BETWEEN_MARKS)
        return true;

    pass->marked_at = stream_writer_bytes(pass->out);
    g_autoptr(Mark) progress = mark_new();
    progress->done = pass->source->size_read;
    progress->total = pass->source->size_hint;
    return stream_write_mark(pass->out, progress, error);
}

bool pass_run(Source *source, TimeRange range, StreamWriter *out, GError **error)
{
    Pass pass = { .source = source, .out = out };
    g_auto(Outlet) outlet = { 0 };
    outlet_init(&outlet, source->partitioning, write_frame, &pass);

    for (TimeRange period; !range_is_empty(range); range = range_after(range, period.last)) {
        if (!stop_check(error) || !source->ops->next_period(source, range, &period, error))
            return false;
        if (range_is_empty(period))
            break;
        g_autoptr(GPtrArray) devices = source->ops->survey(source, range_intersect(period, range), error);
        if (!devices || !source->ops->read(source, devices, &outlet.receiver, error) || !outlet_flush(&outlet, error))
            return false;
    }
    return true;
}
