#include "control/monitor.h"

#include "sink/rejects.h"

#include <jansson.h>

/* A stage that still retries repeats its error within the first; one that waits for a time-out, within the second. */
#define RETRY_GAP_MS 3000
#define FORGET_MS 30000

struct Monitor {
    const Plan *plan;
    Report before;
    json_t **latest; /* each stage's last line, or NULL */
    int64_t started_at, delivered_at, moved_at;
    char *trouble;
    int64_t trouble_at;
};

Monitor *monitor_new(const Plan *plan, const Report *before, int64_t now)
{
    Monitor *monitor = g_new(Monitor, 1);
    *monitor = (Monitor){ .plan = plan,
                          .before = *before,
                          .latest = g_new0(json_t *, plan->stages->len),
                          .started_at = now,
                          .moved_at = now,
                          .trouble = g_strdup(before->trouble),
                          .trouble_at = now };
    monitor->before.trouble = NULL;
    return monitor;
}

void monitor_free(Monitor *monitor)
{
    for (guint i = 0; i < monitor->plan->stages->len; i++)
        json_decref(monitor->latest[i]);
    g_free((void *)monitor->latest);
    g_free(monitor->trouble);
    g_free(monitor);
}

static int64_t whole(const json_t *line, const char *key)
{
    return json_integer_value(json_object_get(line, key));
}

/* Negative if it is unknown. */
static double real(const json_t *line, const char *key)
{
    const json_t *value = json_object_get(line, key);
    return json_is_number(value) ? json_number_value(value) : -1;
}

static bool has_moved(const json_t *old, const json_t *line)
{
    return whole(line, "bytes") > whole(old, "bytes") || whole(line, "deletes") > whole(old, "deletes") ||
           whole(line, "complete_at_ms") > whole(old, "complete_at_ms") ||
           whole(line, "lag_points") < whole(old, "lag_points") || real(line, "fraction") > real(old, "fraction");
}

static void take_error(Monitor *monitor, guint stage, const json_t *line)
{
    const char *message = json_string_value(json_object_get(line, "last_error"));
    if (!message || whole(line, "last_error_at_ms") <= monitor->trouble_at)
        return;
    monitor->trouble_at = whole(line, "last_error_at_ms");
    /* The last stage repeats the source's errors, and should not seem to have them itself. */
    if (stage > 0 && monitor->trouble && g_str_has_suffix(monitor->trouble, message))
        return;
    g_free(monitor->trouble);
    monitor->trouble =
        g_strconcat(((const Invocation *)monitor->plan->stages->pdata[stage])->label, ": ", message, NULL);
}

bool monitor_take(Monitor *monitor, guint stage, const char *json, int64_t now)
{
    json_t *line = json_loads(json, 0, NULL), *old = monitor->latest[stage];
    if (!line)
        return false;
    int64_t trouble_at = monitor->trouble_at;
    take_error(monitor, stage, line);
    if (stage == monitor->plan->stages->len - 1) {
        if (whole(line, "points") > whole(old, "points"))
            monitor->delivered_at = monitor->moved_at = now;
        if (has_moved(old, line))
            monitor->moved_at = now;
    }
    json_decref(old);
    monitor->latest[stage] = line;
    return monitor->trouble_at > trouble_at;
}

bool monitor_ended_with_rejects(const Monitor *monitor)
{
    const json_t *last = monitor->latest[monitor->plan->stages->len - 1];
    const char *message = json_string_value(json_object_get(last, "last_error"));
    return whole(last, "exit_status") == PIPE_ERROR_DATA && message &&
           g_str_has_prefix(message + strspn(message, "0123456789"), REJECTS_KEPT);
}

static bool trouble_lasts(const Monitor *monitor, const json_t *last, int64_t now)
{
    int64_t since = monitor->trouble_at;
    if (!monitor->trouble)
        return false;
    if (g_strcmp0(json_string_value(json_object_get(last, "state")), "retrying") == 0)
        return true;
    return whole(last, "complete_at_ms") <= since && !(monitor->delivered_at > since && now - since > RETRY_GAP_MS) &&
           !(monitor->moved_at > since && now - since > FORGET_MS);
}

static void fill_remaining(const Monitor *monitor, const json_t *last, Report *report, int64_t now)
{
    int64_t delivered = whole(last, "points");
    const json_t *feeder = monitor->latest[monitor->plan->stages->len - 2];
    int64_t remaining = MAX(whole(last, "lag_points"), whole(feeder, "points") - delivered - whole(last, "rejected"));
    double fraction = real(last, "fraction");
    if (fraction > 0 && !json_object_get(last, "lag_points"))
        remaining = MAX(remaining, (int64_t)((double)delivered * (1 - fraction) / fraction));

    /* While a fault keeps the source from being read, nobody knows what it holds. */
    bool known = remaining > 0 || (!report->trouble && !report->stalled_ms && whole(last, "complete_at_ms"));
    report->remaining_points = known ? remaining : -1;
    if (!known || report->trouble || report->stalled_ms)
        report->remaining_ms = -1;
    else if (remaining == 0)
        report->remaining_ms = 0;
    else if (report->caught_up)
        report->remaining_ms = MAX(now - report->complete_at_ms, 0);
    else if (real(last, "eta_seconds") >= 0)
        report->remaining_ms = (int64_t)(real(last, "eta_seconds") * 1000);
    else
        report->remaining_ms =
            delivered ? (int64_t)((double)remaining * (double)(now - monitor->started_at) / (double)delivered) : -1;
}

void monitor_fill(const Monitor *monitor, Report *report, int64_t now)
{
    const json_t *last = monitor->latest[monitor->plan->stages->len - 1];
    const Report *before = &monitor->before;
    report->points = before->points + whole(last, "points");
    report->bytes = before->bytes + whole(last, "bytes");
    report->deletes = before->deletes + whole(last, "deletes");
    report->rejected = before->rejected + whole(last, "rejected");
    int64_t complete_at = whole(last, "complete_at_ms");
    report->complete_at_ms = MAX(before->complete_at_ms, complete_at);

    g_free(report->trouble);
    report->trouble = trouble_lasts(monitor, last, now) ? g_strdup(monitor->trouble) : NULL;
    int64_t patience = (int64_t)(monitor->plan->quiet_seconds * 1000);
    report->stalled_ms = now - monitor->moved_at > patience ? now - monitor->moved_at : 0;
    report->caught_up = !report->trouble && complete_at && now - complete_at <= patience;
    fill_remaining(monitor, last, report, now);
}
