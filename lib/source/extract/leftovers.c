#include "source/extract/leftovers.h"

#include <xxhash.h>

typedef struct {
    int64_t period;
    uint64_t stamp;
} PeriodStamp;

struct Visits {
    GHashTable *places; /* a set of hashes; a collision would only put off a delete */
    GArray *stamps;     /* of PeriodStamp */
};

Visits *visits_new(void)
{
    Visits *visits = g_new(Visits, 1);
    *visits = (Visits){ g_hash_table_new(NULL, NULL), g_array_new(false, false, sizeof(PeriodStamp)) };
    return visits;
}

void visits_free(Visits *visits)
{
    g_hash_table_unref(visits->places);
    g_array_unref(visits->stamps);
    g_free(visits);
}

static gpointer place_of(GBytes *series, TimeRange period)
{
    Bytes id = bytes_of(series);
    return (gpointer)(uintptr_t)XXH3_64bits_withSeed(id.data, id.size, (uint64_t)period.first);
}

void visits_add_series(Visits *visits, const Device *device, const char *measurement, TimeRange period)
{
    g_autoptr(GBytes) series = series_id_new(device, measurement);
    g_hash_table_add(visits->places, place_of(series, period));
}

void visits_add_period(Visits *visits, TimeRange period)
{
    g_hash_table_add(visits->places, place_of(NULL, period));
}

void visits_keep_stamp(Visits *visits, TimeRange period, uint64_t stamp)
{
    g_array_append_vals(visits->stamps, &(PeriodStamp){ period.first, stamp }, 1);
}

bool visits_store_stamps(Visits *visits, Ledger *ledger, GError **error)
{
    for (size_t i = 0; i < visits->stamps->len; i++) {
        const PeriodStamp *kept = &g_array_index(visits->stamps, PeriodStamp, i);
        if (!ledger_set_number(ledger, ENTRY_PERIOD, kept->period, kept->stamp, error))
            return false;
    }
    g_array_set_size(visits->stamps, 0);
    return true;
}

static bool delete_if_gone(Tracker *tracker, const Source *source, const Device *device, const char *measurement,
                           TimeRange range, GError **error)
{
    bool empty;
    if (!witness_finds_empty(tracker->witness, device, measurement, range, &empty, error))
        return false;
    TallyPlan plan = {
        .device = device,
        .name = measurement,
        .type = TYPE_TEXT, /* any will do for no points */
        .range = range,
        .may_reach = range.last,
        .cuts = { source->partitioning, source->partitioning },
    };
    return !empty || ((!tracker->restater || restater_expect(tracker->restater, &plan, false, error)) &&
                      reconciler_expect(tracker->reconciler, &plan, error) &&
                      reconciler_end_read(tracker->reconciler, true, error));
}

static bool settle_series(Tracker *tracker, const Source *source, const Visits *visits, GBytes *series, GError **error)
{
    Cursor in = cursor_over(bytes_of(series));
    g_autofree char *measurement = NULL;
    g_autoptr(Device) device = series_id_read(&in, &measurement);
    if (!device)
        return fail(error, PIPE_ERROR_DATA, "the checkpoint has a damaged entry; remove it to start afresh");
    if (!ledger_forget_before(tracker->ledger, series, source->ops->first_alive(source, device), error))
        return false;

    TimeRange rest = tracker->witness ? tracker_alive_range(tracker, source, device, TIME_RANGE_ALL) : TIME_RANGE_EMPTY;
    while (!range_is_empty(rest)) {
        Window window;
        if (!ledger_window_before(tracker->ledger, series, rest.first, &window, error) ||
            (!range_overlaps(window.digest.times, rest) &&
             !ledger_window_from(tracker->ledger, series, rest.first, &window, error)))
            return false;
        if (!range_overlaps(window.digest.times, rest))
            break;

        TimeRange period = partition_of(source->partitioning, MAX(window.digest.times.first, rest.first));
        bool visited = g_hash_table_contains(visits->places, place_of(NULL, period)) ||
                       g_hash_table_contains(visits->places, place_of(series, period));
        if (!visited && !delete_if_gone(tracker, source, device, measurement, range_intersect(period, rest), error))
            return false;
        rest = range_after(rest, period.last);
    }
    return true;
}

bool leftovers_settle(Tracker *tracker, Source *source, const Visits *visits, GError **error)
{
    if (!source->ops->first_alive) /* bare files: nothing expires, and no delete is carried */
        return true;
    g_autoptr(GBytes) series = NULL;
    while (ledger_next_series(tracker->ledger, &series, error)) {
        if (!series)
            return !tracker->restater || restater_send(tracker->restater, source, tracker->witness, error);
        if (!settle_series(tracker, source, visits, series, error))
            return false;
    }
    return false;
}
