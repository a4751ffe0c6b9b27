#include "source/extract/audit.h"

#include "source/extract/verdict.h"

struct Audit {
    Court court;
    Source *source;
    GPtrArray *devices;
    GArray *cases; /* of Case, device by device */
};

static void clear_case(gpointer pending)
{
    g_bytes_unref(((Case *)pending)->id);
}

static Case *case_at(const Audit *audit, size_t index)
{
    return &g_array_index(audit->cases, Case, index);
}

static bool is_following(const Audit *audit)
{
    return audit->court.tracker->options->source.following;
}

static bool summarizes(const Audit *audit)
{
    return is_following(audit) && audit->source->ops->summarize;
}

Audit *audit_new(Tracker *tracker, Source *source, GPtrArray *devices, AuditKind kind, Rotation rotation)
{
    Audit *audit = g_new(Audit, 1);
    *audit = (Audit){ { tracker, source, kind, rotation }, source, devices, g_array_new(false, false, sizeof(Case)) };
    g_array_set_clear_func(audit->cases, clear_case);
    for (size_t d = 0; d < devices->len; d++) {
        const DeviceSeries *entry = devices->pdata[d];
        for (size_t i = 0; i < entry->series->len; i++) {
            Series *series = series_at(entry, i);
            Case pending = {
                .entry = entry,
                .series = series,
                .id = series_id_new(entry->device, series->name),
                .done = range_is_empty(series->wanted),
                .summarized = true,
                .to_read = TIME_RANGE_EMPTY,
            };
            g_array_append_val(audit->cases, pending);
        }
    }
    return audit;
}

void audit_free(Audit *audit)
{
    if (!audit)
        return;
    g_array_unref(audit->cases);
    g_ptr_array_unref(audit->devices);
    g_free(audit);
}

static bool awaits_verdict(const Case *pending)
{
    return !pending->done && range_is_empty(pending->to_read);
}

/* New rows have been sent since the last step, so the summaries from then no longer go with the ledger. */
static bool renew_summaries(Audit *audit, GError **error)
{
    g_autoptr(GPtrArray) asked = device_list_new();
    for (size_t i = 0; i < audit->cases->len; i++) {
        Case *pending = case_at(audit, i);
        const Series *series = pending->series;
        pending->summarized = false;
        if (awaits_verdict(pending))
            device_series_add(device_list_entry(asked, pending->entry), series->name, series->type, series->wanted);
    }
    if (!audit->source->ops->summarize(audit->source, asked, error))
        return false;

    Case *pending = case_at(audit, 0);
    for (size_t d = 0; d < asked->len; d++) {
        const DeviceSeries *entry = asked->pdata[d];
        for (size_t i = 0; i < entry->series->len; i++, pending++) {
            while (!awaits_verdict(pending))
                pending++;
            pending->series->summary = series_at(entry, i)->summary;
            pending->summarized = true;
            pending->caught_up = range_is_empty(pending->unread) && pending->begun;
        }
    }
    return true;
}

static bool make_verdicts(Audit *audit, GError **error)
{
    for (size_t i = 0; i < audit->cases->len; i++) {
        Case *pending = case_at(audit, i);
        if (awaits_verdict(pending) && pending->summarized && !verdict_make(&audit->court, pending, error))
            return false;
    }
    return true;
}

/* Where a read of the cases of one device must end to take about `allowance` points, if they are spread evenly. */
static int64_t slice_end(const Case *cases, size_t count, uint64_t allowance, double *share)
{
    TimeRange times = TIME_RANGE_EMPTY;
    double points = 0;
    for (const Case *pending = cases; pending < cases + count; pending++) {
        TimeRange known = range_intersect(pending->to_read, pending->series->summary.times);
        if (range_is_empty(known))
            continue;
        times = range_join(times, known);
        points += (double)pending->expected;
    }
    *share = points > (double)allowance ? (double)allowance / points : 1;
    if (*share > 0.99)
        return *share = 1, INT64_MAX;
    return (int64_t)((uint64_t)times.first + (uint64_t)((double)range_span(times) * *share));
}

typedef struct {
    GPtrArray *devices;
    GPtrArray *cases;  /* one for each series of `devices` */
    GArray *may_reach; /* likewise */
    uint64_t points;
} Reading;

static void reading_clear(Reading *reading)
{
    g_ptr_array_unref(reading->devices);
    g_ptr_array_unref(reading->cases);
    g_array_unref(reading->may_reach);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

static void add_device(Reading *reading, Case *cases, size_t count, uint64_t allowance)
{
    double share;
    int64_t end = slice_end(cases, count, allowance, &share);
    for (Case *pending = cases; pending < cases + count; pending++) {
        TimeRange range = range_intersect(pending->to_read, (TimeRange){ INT64_MIN, end });
        if (range_is_empty(range))
            continue;
        Series *series = device_series_add(device_list_entry(reading->devices, pending->entry), pending->series->name,
                                           pending->series->type, range);
        series->summary = pending->series->summary;
        series->summary.count = (uint64_t)((double)MIN(pending->expected, INT64_MAX) * share) + 1;
        reading->points += series->summary.count;
        g_ptr_array_add(reading->cases, pending);
        g_array_append_val(reading->may_reach, pending->to_read.last);
    }
}

/* Reads for as many cases as `*allowance` covers, and takes that from it. Sets it to 0 if there is nothing to read. */
static bool read_some(Audit *audit, uint64_t *allowance, GError **error)
{
    g_auto(Reading) reading = { device_list_new(), g_ptr_array_new(), g_array_new(false, false, sizeof(int64_t)), 0 };
    for (size_t start = 0, count; start < audit->cases->len && reading.points < *allowance / 2 + 1; start += count) {
        count = case_at(audit, start)->entry->series->len;
        add_device(&reading, case_at(audit, start), count, *allowance);
    }
    *allowance = reading.cases->len == 0 || reading.points > *allowance / 2 ? 0 : *allowance - reading.points;
    if (reading.cases->len == 0)
        return true;
    const int64_t *may_reach = &g_array_index(reading.may_reach, int64_t, 0);
    if (!tracker_reconcile(audit->court.tracker, audit->source, reading.devices, may_reach, error))
        return false;

    for (size_t d = 0, next = 0; d < reading.devices->len; d++) {
        const DeviceSeries *entry = reading.devices->pdata[d];
        for (size_t i = 0; i < entry->series->len; i++) {
            Case *pending = reading.cases->pdata[next++];
            pending->to_read = range_after(pending->to_read, series_at(entry, i)->wanted.last);
            pending->expected -= MIN(pending->expected, series_at(entry, i)->summary.count);
        }
    }
    return true;
}

bool audit_step(Audit *audit, bool *done, GError **error)
{
    if (summarizes(audit) && !renew_summaries(audit, error))
        return false;
    for (uint64_t allowance = is_following(audit) ? audit->court.tracker->step_points : UINT64_MAX; allowance > 0;)
        if (!make_verdicts(audit, error) || !read_some(audit, &allowance, error))
            return false;
    if (!make_verdicts(audit, error))
        return false;

    *done = true;
    for (size_t i = 0; i < audit->cases->len; i++)
        *done &= case_at(audit, i)->done;
    return true;
}
