#include "sink/delivery/gauge.h"

/* Word from the source that is older than this no longer counts as "now". */
#define FRESH_SECONDS 3.0

void gauge_init(Gauge *gauge)
{
    *gauge = (Gauge){ .fraction = -1 };
}

static void add_totals(Status *status, const Sink *sink)
{
    status->points += sink->totals.points;
    status->bytes += sink->totals.bytes;
    status->deletes += sink->totals.deletes;
    status->rejected += sink->totals.rejected;
    status->expired += sink->totals.expired;
}

static Status sum_totals(const Gauge *gauge)
{
    Status totals = gauge->earlier;
    if (gauge->sink)
        add_totals(&totals, gauge->sink);
    return totals;
}

void gauge_sample(Status *status, void *context)
{
    Gauge *gauge = context;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&gauge->lock);
    *status = sum_totals(gauge);
    uint64_t settled = MIN(status->points + status->rejected + gauge->superseded, gauge->received);

    bool unsettled = settled < gauge->marked;
    status->fraction =
        gauge->fraction * (unsettled && gauge->fraction > 0 ? (double)settled / (double)gauge->marked : 1);
    status->retrying = gauge->source_troubled || (gauge->sink ? gauge->sink->totals.retrying > 0 : false);
    status->following = gauge->following;
    status->complete_at = gauge->complete_at;
    status->lag_points = gauge->received - settled + gauge->backlog;
    status->lag_seconds =
        gauge->complete_at ? (double)MAX(g_get_real_time() - gauge->complete_at, 0) / G_USEC_PER_SEC : -1;
    status->caught_up = gauge->sink && gauge->complete_at && status->lag_seconds <= FRESH_SECONDS &&
                        status->lag_points == 0 && gauge->changes == 0 && !gauge->source_incomplete &&
                        !status->retrying;
}

void gauge_set_sink(Gauge *gauge, const Sink *sink)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&gauge->lock);
    if (gauge->sink)
        add_totals(&gauge->earlier, gauge->sink);
    gauge->sink = sink;
}

void gauge_receive(Gauge *gauge, const Frame *frame)
{
    const Mark *mark = frame->mark && !frame->mark->intent ? frame->mark : NULL;
    if (mark && mark->trouble)
        status_set_last_error(mark->trouble);

    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&gauge->lock);
    if (frame->header)
        gauge->following = frame->header->following;
    if (frame->points)
        gauge->received += points_count(frame->points);
    gauge->changes += frame->kind == FRAME_CHANGE;
    if (mark) {
        gauge->fraction = mark->total ? MIN((double)mark->done / (double)mark->total, 1) : -1;
        gauge->marked = gauge->received;
        gauge->backlog = mark->backlog;
        gauge->source_troubled = mark->trouble != NULL;
        gauge->source_incomplete = mark->complete_at == 0;
    }
}

void gauge_confirm_mark(Gauge *gauge, const Mark *mark, uint64_t received)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&gauge->lock);
    gauge->complete_at = MAX(gauge->complete_at, mark->complete_at);
    Status totals = sum_totals(gauge);
    uint64_t counted = totals.points + totals.rejected;
    gauge->superseded = MAX(gauge->superseded, received - MIN(counted, received));
}

void gauge_confirm_change(Gauge *gauge)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&gauge->lock);
    gauge->changes--;
}
