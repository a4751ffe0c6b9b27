#include "source/extract/tracker.h"

#include "base/notice.h"

#include <inttypes.h>

#define GATHER_UPDATES_US (2 * G_TIME_SPAN_SECOND)
#define VANISHED_NOTICE_GAP_US (10 * G_TIME_SPAN_MINUTE)
#define EXPIRY_CUTS_PER_TTL 16

static bool vet_deletions(GPtrArray *deletions, void *tracker, GError **error)
{
    return witness_vet(((Tracker *)tracker)->witness, deletions, error);
}

static void describe(Mark *mark, void *context)
{
    const Tracker *tracker = context;
    const Source *source = tracker->measured;
    if (source) {
        mark->total = source->size_hint;
        mark->done = MIN(source->size_read + tracker->skipped, mark->total);
        mark->backlog = source->ops->summarize ? mark->total - mark->done : 0; /* only a server counts in points */
    }
    mark->complete_at = tracker->complete_at;
    mark->trouble = g_strdup(tracker->trouble);
}

static bool settle(void *tracker, GError **error)
{
    return tracker_send(tracker, true, error);
}

bool tracker_init(Tracker *tracker, const ExtractOptions *options, const Source *source, TrackStore *store,
                  const char *run, StreamWriter *out, GError **error)
{
    *tracker = (Tracker){ .options = options, .step_points = MOST_STEP_POINTS, .journal = journal_new(store, run) };
    tracker->ledger = ledger_open(tracker->journal, error);
    if (!tracker->ledger || !selection_range(options->source.selection, source->precision, &tracker->range, error))
        return false;
    const Selection *selection = options->source.selection;
    if (selection->intervals.length) {
        Partitioning grid;
        if (!intervals_resolve(&selection->intervals, selection->zone, source->precision, &grid, error))
            return false;
        tracker->restater = restater_new(tracker->ledger, grid, options->deletes, out);
    }
    tracker->reconciler = reconciler_new(&(ReconcilerOptions){
        .ledger = tracker->ledger,
        .out = out,
        .partitioning = source->partitioning,
        .gather_us = options->source.following ? GATHER_UPDATES_US : 0,
        .changes = tracker->restater ? restater_changes(tracker->restater) : NULL,
        .vet_deletions = options->deletes ? vet_deletions : NULL,
        .describe = describe,
        .context = tracker,
    });
    return true;
}

bool tracker_connect(Tracker *tracker, bool checkpointed, StreamWriter *out, GError **error)
{
    const ExtractOptions *options = tracker->options;
    if (options->deletes && !tracker->witness &&
        !(tracker->witness = witness_open(options->addresses[0], &options->source.connect, error)))
        return false;
    if (!mirror_is_needed(options->addresses[0], options->source.selection, options->scopes))
        return true;
    tracker->mirror = mirror_open(&(MirrorOptions){ options->addresses[0], &options->source, options->scopes, out,
                                                    tracker->ledger, checkpointed, settle, tracker },
                                  error);
    return tracker->mirror;
}

void tracker_clear(Tracker *tracker)
{
    mirror_free(tracker->mirror);
    reconciler_free(tracker->reconciler);
    restater_free(tracker->restater);
    witness_free(tracker->witness);
    ledger_free(tracker->ledger);
    journal_free(tracker->journal);
}

static int64_t first_alive(const Source *source, const Device *device)
{
    return source->ops->first_alive ? source->ops->first_alive(source, device) : INT64_MIN;
}

Partitioning tracker_expiry_cuts(const Source *source, const Device *device)
{
    int64_t first = first_alive(source, device), now = time_from_ms(g_get_real_time() / 1000, source->precision);
    if (first == INT64_MIN)
        return source->partitioning;
    /* A power of two, so that the borders stay where they are while our estimate of the TTL wavers. */
    uint64_t length = first < now ? ((uint64_t)now - (uint64_t)first) / EXPIRY_CUTS_PER_TTL : 0;
    length = MAX(length, (uint64_t)time_from_ms(1000, source->precision));
    int64_t interval = INT64_C(1) << (g_bit_storage(length) - 1);
    return interval < source->partitioning.interval ? (Partitioning){ 0, interval } : source->partitioning;
}

TimeRange tracker_alive_range(const Tracker *tracker, const Source *source, const Device *device, TimeRange range)
{
    range.first = MAX(range.first, first_alive(source, device));
    return range_intersect(range, tracker->range);
}

/* Adds what must be read for the entry's series to `reading`. */
static bool expect_device(Tracker *tracker, const Source *source, const DeviceSeries *entry, const int64_t **may_reach,
                          GPtrArray *reading, GError **error)
{
    TallyPlan plan = {
        .device = entry->device,
        .aligned = entry->aligned,
        .cuts = { source->partitioning, tracker_expiry_cuts(source, entry->device) },
    };
    for (size_t i = 0; i < entry->series->len; i++) {
        Series *series = series_at(entry, i);
        plan.name = series->name;
        plan.type = series->type;
        plan.range = series->wanted;
        plan.may_reach = *may_reach ? *(*may_reach)++ : series->wanted.last;
        if (tracker->restater && !restater_expect(tracker->restater, &plan, true, error))
            return false;
        const Tally *tally = reconciler_expect(tracker->reconciler, &plan, error);
        if (!tally)
            return false;
        TimeRange to_read = tally_range_to_read(tally);
        Series *read = device_series_add(device_list_entry(reading, entry), series->name, series->type, to_read);
        read->summary = series->summary;
        read->fresh = series->fresh && range_covers(series->wanted, to_read);
        series->wanted = tally_range(tally);
    }
    return true;
}

bool tracker_reconcile(Tracker *tracker, Source *source, const GPtrArray *devices, const int64_t *may_reach,
                       GError **error)
{
    if (tracker->mirror && !mirror_precede(tracker->mirror, devices, error))
        return false;
    g_autoptr(GPtrArray) reading = device_list_new();
    bool whole = true;
    for (size_t i = 0; whole && i < devices->len; i++)
        whole = expect_device(tracker, source, devices->pdata[i], &may_reach, reading, error);

    /* A file that was left out must not pass for one whose points are gone. */
    guint bad_files = source->bad_files->len;
    whole = whole && source->ops->read(source, reading, reconciler_receiver(tracker->reconciler), error);
    if (whole && tracker->witness && source->bad_files->len > 0)
        whole = fail(error, PIPE_ERROR_DATA, "%s", ((const GError *)source->bad_files->pdata[0])->message);
    if (!reconciler_end_read(tracker->reconciler, whole && source->bad_files->len == bad_files, whole ? error : NULL) ||
        !whole)
        return false;
    return !tracker->restater || (restater_send(tracker->restater, source, tracker->witness, error) &&
                                  (tracker->options->source.following || tracker_send(tracker, true, error)));
}

bool tracker_send(Tracker *tracker, bool settle, GError **error)
{
    int64_t now = g_get_monotonic_time();
    bool may_tell = !tracker->vanished_told_at || now - tracker->vanished_told_at >= VANISHED_NOTICE_GAP_US;
    uint64_t vanished = may_tell ? reconciler_take_vanished(tracker->reconciler) : 0;
    if (vanished > 0 && !tracker->witness) {
        notice(NOTICE_WARNING,
               "at least %" PRIu64 " points that were sent are gone from the source; the target keeps them, since "
               "deletes are not carried without --inclusion data.delete",
               vanished);
        tracker->vanished_told_at = now;
    }
    return (!tracker->restater || restater_abandon(tracker->restater, error)) &&
           reconciler_send(tracker->reconciler, settle, error);
}
