#include "source/extract/sweep.h"

#include "base/stop.h"
#include "source/extract/leftovers.h"

#include <xxhash.h>

#define AUDIT_SERIES 2000
#define AUDIT_SERIES_FOLLOWING 250
/* The rotation reads at least this much, so a small source is compared point by point every time. */
#define LEAST_REREAD_POINTS 2000000.0

struct Sweep {
    Tracker *tracker;
    Source *source;
    AuditKind kind;
    bool begun;
    Rotation rotation;
    Visits *visits;

    TimeRange rest;     /* after the period that is being audited */
    TimeRange period;   /* empty between two */
    uint64_t stamp;     /* of that period, or 0 */
    GPtrArray *devices; /* its survey, last device first; or NULL */
    Audit *audit;
};

Sweep *sweep_new(Tracker *tracker, Source *source, AuditKind kind)
{
    Sweep *sweep = g_new(Sweep, 1);
    *sweep = (Sweep){ tracker, source, kind, .visits = visits_new(), .rest = tracker->range };
    return sweep;
}

void sweep_free(Sweep *sweep)
{
    if (!sweep)
        return;
    audit_free(sweep->audit);
    g_clear_pointer(&sweep->devices, g_ptr_array_unref);
    visits_free(sweep->visits);
    g_free(sweep);
}

/* A server's size is known once it has been asked for a period. */
static bool begin(Sweep *sweep, GError **error)
{
    Ledger *ledger = sweep->tracker->ledger;
    double share = sweep->tracker->options->reread;
    sweep->rotation.share = share > 0 ? MAX(share, LEAST_REREAD_POINTS / (double)MAX(sweep->source->size_hint, 1)) : 0;
    /* A period's stamp says nothing of the changes that were read by query. */
    sweep->begun = ledger_number(ledger, ENTRY_ROTATION, 0, &sweep->rotation.start, error) &&
                   (sweep->source->ops->stamp_period || ledger_forget_periods(ledger, TIME_RANGE_ALL, error));
    return sweep->begun;
}

static bool is_unchanged(Sweep *sweep, TimeRange period, bool *unchanged, GError **error)
{
    Source *source = sweep->source;
    Tracker *tracker = sweep->tracker;
    *unchanged = false;
    sweep->stamp = 0;
    if (!source->ops->stamp_period || sweep->kind == AUDIT_SEED)
        return true;

    uint64_t files, stored;
    if (!source->ops->stamp_period(source, period, &files, error) ||
        !ledger_number(tracker->ledger, ENTRY_PERIOD, period.first, &stored, error))
        return false;
    TimeRange range = range_intersect(period, tracker->range);
    sweep->stamp = files ? XXH3_64bits_withSeed(&range, sizeof range, files) | 1 : 0;
    *unchanged = sweep->stamp && sweep->stamp == stored;
    return *unchanged || ledger_forget_periods(tracker->ledger, period, error);
}

static void reverse(GPtrArray *items)
{
    for (size_t low = 0, high = items->len; low + 1 < high; low++, high--) {
        gpointer item = items->pdata[low];
        items->pdata[low] = items->pdata[high - 1];
        items->pdata[high - 1] = item;
    }
}

static bool open_period(Sweep *sweep, GError **error)
{
    Source *source = sweep->source;
    TimeRange period;
    if (!source->ops->next_period(source, sweep->rest, &period, error) || (!sweep->begun && !begin(sweep, error)))
        return false;
    if (range_is_empty(period)) {
        sweep->rest = TIME_RANGE_EMPTY;
        return true;
    }

    bool unchanged;
    if (!is_unchanged(sweep, period, &unchanged, error))
        return false;
    if (unchanged) {
        visits_add_period(sweep->visits, period);
    } else {
        bool summarizes_later = sweep->tracker->options->source.following && source->ops->list;
        TimeRange range = range_intersect(period, sweep->rest);
        sweep->devices = (summarizes_later ? source->ops->list : source->ops->survey)(source, range, error);
        if (!sweep->devices)
            return false;
        reverse(sweep->devices);
    }
    sweep->period = period;
    sweep->rest = range_after(sweep->rest, period.last);
    return true;
}

static void open_audit(Sweep *sweep)
{
    size_t most = sweep->tracker->options->source.following ? AUDIT_SERIES_FOLLOWING : AUDIT_SERIES;
    GPtrArray *devices = device_list_new();
    for (size_t count = 0; count < most && sweep->devices->len > 0;) {
        DeviceSeries *entry = g_ptr_array_steal_index(sweep->devices, sweep->devices->len - 1);
        g_ptr_array_add(devices, entry);
        for (size_t i = 0; i < entry->series->len; i++, count++) {
            Series *series = series_at(entry, i);
            series->wanted = tracker_alive_range(sweep->tracker, sweep->source, entry->device, series->wanted);
            if (sweep->tracker->witness)
                visits_add_series(sweep->visits, entry->device, series->name, sweep->period);
        }
    }
    sweep->audit = audit_new(sweep->tracker, sweep->source, devices, sweep->kind, sweep->rotation);
}

static bool close_period(Sweep *sweep, GError **error)
{
    g_clear_pointer(&sweep->devices, g_ptr_array_unref);
    if (sweep->stamp == 0 || sweep->source->bad_files->len > 0)
        return true;
    visits_keep_stamp(sweep->visits, sweep->period, sweep->stamp);
    return sweep->tracker->witness || visits_store_stamps(sweep->visits, sweep->tracker->ledger, error);
}

static bool close_sweep(Sweep *sweep, GError **error)
{
    if (sweep->kind == AUDIT_SEED)
        return true;
    Ledger *ledger = sweep->tracker->ledger;
    uint64_t next = rotation_end(sweep->rotation);
    /* With deletes, a period is done only when the series that have left it are too. */
    return leftovers_settle(sweep->tracker, sweep->source, sweep->visits, error) &&
           visits_store_stamps(sweep->visits, ledger, error) &&
           (!sweep->source->ops->summarize || next == sweep->rotation.start ||
            ledger_set_number(ledger, ENTRY_ROTATION, 0, next, error));
}

bool sweep_step(Sweep *sweep, bool *done, GError **error)
{
    *done = false;
    if (!stop_check(error))
        return false;
    if (!sweep->audit && sweep->devices && sweep->devices->len > 0)
        open_audit(sweep);
    if (sweep->audit) {
        bool audited;
        if (!audit_step(sweep->audit, &audited, error))
            return false;
        if (audited)
            g_clear_pointer(&sweep->audit, audit_free);
        return true;
    }
    if (sweep->devices)
        return close_period(sweep, error);
    if (!range_is_empty(sweep->rest))
        return open_period(sweep, error);
    *done = close_sweep(sweep, error);
    return *done;
}

bool sweep_finish(Sweep *sweep, GError **error)
{
    for (bool done = false; !done;)
        if (!sweep_step(sweep, &done, error))
            return false;
    return tracker_send(sweep->tracker, true, error);
}
