#include "source/extract/follow.h"

#include "base/notice.h"
#include "base/stop.h"
#include "source/extract/outage.h"
#include "source/extract/sweep.h"
#include "source/extract/tail.h"

#define RECENT_INTERVAL_US (6 * G_TIME_SPAN_SECOND)
/* New rows wait for the audit that is under way, so with a short poll each is of fewer series. */
#define RECENT_AUDIT_SERIES_A_SECOND 500
#define LEAST_RECENT_AUDIT_SERIES 80
#define MOST_RECENT_AUDIT_SERIES 250
#define RECENT_REREAD_SERIES 100.0 /* of the numbers, whose newest points each sweep reads again in turn */
#define RECENT_SHARE_OF_BUDGET (2.0 / 3)
/* A step that had much to send says little about what the next one costs. */
#define LONGEST_REST_US G_TIME_SPAN_MINUTE
/* After a pause this long, so much may have piled up that it is better left to a sweep. */
#define STALE_US (30 * G_TIME_SPAN_SECOND)
/* A poll that waited for the target has cost the server nothing. */
#define LONGEST_POLL_REST_US (2 * G_TIME_SPAN_SECOND)
/* New rows wait for the step that is under way, so on a slow link the steps shrink until writing one takes this long.
 */
#define STEP_US G_TIME_SPAN_SECOND
#define LEAST_STEP_POINTS 30000

typedef struct {
    Tracker *tracker;
    Source *server, *files; /* `files` is NULL once its history is sent */
    Tail *tail;
    int64_t polled_at, poll_due; /* monotonic, as are all times here but `poll_time` */
    int64_t poll_time;           /* when the last poll began, by the calendar */
    bool must_list;              /* what is known of the server's series is out of date */

    Sweep *sweep;
    bool history_due;    /* the polls have left points out, which no sweep under way is sure to find */
    bool sweeps_history; /* the sweep under way is for those, so it does not rest */
    int64_t sweep_began, sweep_due;
    bool told_slow;

    GPtrArray *recent; /* the device lists still to be audited; or NULL between two sweeps of them */
    Audit *audit;
    Rotation rotation;
    int64_t recent_began, recent_cost, recent_due;
} Follower;

static void drop_recent(Follower *follower)
{
    g_clear_pointer(&follower->audit, audit_free);
    g_clear_pointer(&follower->recent, g_ptr_array_unref);
}

static void follower_clear(Follower *follower)
{
    drop_recent(follower);
    sweep_free(follower->sweep);
    tail_free(follower->tail);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Follower, follower_clear)

static int64_t microseconds(double seconds)
{
    return (int64_t)(seconds * G_USEC_PER_SEC);
}

/* Two followers in a loop that swept in step would swap two values of one point for ever. */
static int64_t roughly(int64_t interval)
{
    return (int64_t)((double)interval * g_random_double_range(0.7, 1));
}

static bool is_behind(const Follower *follower)
{
    return follower->history_due || follower->sweeps_history;
}

static bool send(Follower *follower, GError **error)
{
    follower->tracker->complete_at = is_behind(follower) ? 0 : follower->poll_time;
    return tracker_send(follower->tracker, false, error);
}

static bool keep_up_catalog(Tracker *tracker, GError **error)
{
    return !tracker->mirror || mirror_keep_up(tracker->mirror, error);
}

static bool poll_newest(Follower *follower, GError **error)
{
    int64_t began = g_get_monotonic_time(), poll_time = g_get_real_time();
    int64_t interval = microseconds(follower->tracker->options->poll_seconds);
    bool wary = follower->must_list || began - follower->polled_at > STALE_US + interval, skipped = false;
    PollKind kind = !follower->polled_at ? POLL_FIRST : wary ? POLL_WARY : POLL_USUAL;
    bool polled = keep_up_catalog(follower->tracker, error) &&
                  (!follower->must_list || follower->server->ops->look(follower->server, error)) &&
                  tail_poll(follower->tail, kind, &skipped, error);
    follower->history_due |= skipped;
    if (!polled)
        return false;

    follower->polled_at = g_get_monotonic_time();
    follower->poll_time = poll_time;
    follower->must_list = false;
    /* However long a poll takes, sweeps and the server get time of their own. */
    follower->poll_due =
        MAX(began + interval, follower->polled_at + MIN((follower->polled_at - began) / 2, LONGEST_POLL_REST_US));
    return send(follower, error);
}

static int64_t rest_after(int64_t cost, double share)
{
    return (int64_t)MIN((double)cost * (1 / share - 1), LONGEST_REST_US);
}

static bool step_recent(Follower *follower, GError **error)
{
    int64_t began = g_get_monotonic_time();
    const ExtractOptions *options = follower->tracker->options;
    if (!follower->recent) {
        size_t count = 0;
        double most = CLAMP(options->poll_seconds * RECENT_AUDIT_SERIES_A_SECOND, LEAST_RECENT_AUDIT_SERIES,
                            MOST_RECENT_AUDIT_SERIES);
        follower->recent = tail_list_recent(follower->tail, (size_t)most, &count);
        double share = options->reread > 0 ? RECENT_REREAD_SERIES / (double)MAX(count, 1) : 0;
        follower->rotation = (Rotation){ rotation_end(follower->rotation), share };
        follower->recent_began = began;
        follower->recent_cost = 0;
    }
    if (!follower->audit && follower->recent->len > 0)
        follower->audit = audit_new(follower->tracker, follower->server, g_ptr_array_steal_index(follower->recent, 0),
                                    AUDIT_RECENT, follower->rotation);

    bool audited = true;
    if (follower->audit && !audit_step(follower->audit, &audited, error))
        return false;
    int64_t now = g_get_monotonic_time();
    follower->recent_cost += now - began;
    if (audited)
        g_clear_pointer(&follower->audit, audit_free);
    if (audited && follower->recent->len == 0) {
        drop_recent(follower);
        follower->recent_due =
            MAX(follower->recent_began + roughly(RECENT_INTERVAL_US),
                now + rest_after(follower->recent_cost, options->sweep_budget * RECENT_SHARE_OF_BUDGET));
    }
    return send(follower, error);
}

static bool begin_sweep(Follower *follower, GError **error)
{
    Source *source = follower->files ? follower->files : follower->server;
    follower->sweep_began = g_get_monotonic_time();
    if (!source->ops->look(source, error))
        return false;
    follower->sweep = sweep_new(follower->tracker, source, follower->files ? AUDIT_SEED : AUDIT_THOROUGH);
    follower->sweeps_history = follower->history_due;
    follower->history_due = follower->files != NULL; /* they lack the unflushed rows */
    follower->tracker->measured = follower->sweeps_history ? source : NULL;
    follower->tracker->skipped = 0;
    return true;
}

static void end_sweep(Follower *follower, int64_t now)
{
    int64_t interval = microseconds(follower->tracker->options->sweep_seconds);
    if (!follower->sweeps_history && now - follower->sweep_began > interval && !follower->told_slow) {
        notice(NOTICE_WARNING,
               "a sweep of all data takes %.0f s within its budget, so old rows that change may take that long, "
               "not --sweep-seconds; --sweep-budget allows more",
               (double)(now - follower->sweep_began) / G_USEC_PER_SEC);
        follower->told_slow = true;
    }
    g_clear_pointer(&follower->sweep, sweep_free);
    follower->sweep_due = MAX(follower->sweep_due, follower->sweep_began + roughly(interval));
    follower->sweeps_history = false;
    follower->files = NULL;
    follower->tracker->measured = NULL;
}

static void fit_step(Tracker *tracker, int64_t took)
{
    double factor = CLAMP((double)STEP_US / (double)MAX(took, 1), 0.25, 1.25);
    tracker->step_points = (uint64_t)CLAMP((double)tracker->step_points * factor, LEAST_STEP_POINTS, MOST_STEP_POINTS);
}

static bool step_sweep(Follower *follower, GError **error)
{
    int64_t began = g_get_monotonic_time();
    if (follower->history_due && !follower->sweeps_history)
        g_clear_pointer(&follower->sweep, sweep_free);
    const Source *source = follower->files ? follower->files : follower->server;
    uint64_t read_before = source->size_read;
    bool done = false;
    if (!(follower->sweep ? sweep_step(follower->sweep, &done, error) : begin_sweep(follower, error)))
        return false;

    int64_t now = g_get_monotonic_time();
    double share = follower->tracker->options->sweep_budget * (1 - RECENT_SHARE_OF_BUDGET);
    follower->sweep_due = now + (is_behind(follower) ? 0 : rest_after(now - began, share));
    if (done)
        end_sweep(follower, now);
    if (!send(follower, error))
        return false;
    if (source->size_read > read_before)
        fit_step(follower->tracker, g_get_monotonic_time() - now);
    return true;
}

static bool step(Follower *follower, int64_t now, GError **error)
{
    if (now >= follower->poll_due)
        return poll_newest(follower, error);
    if (is_behind(follower)) {
        drop_recent(follower);
        return step_sweep(follower, error);
    }
    if (now >= follower->recent_due)
        return step_recent(follower, error);
    if (now >= follower->sweep_due)
        return step_sweep(follower, error);
    return stop_sleep(MIN(follower->poll_due, MIN(follower->recent_due, follower->sweep_due)) - now, error);
}

/* A series was dropped, or closed to the login, between its listing and its read. */
static bool relist(Follower *follower, GError **error)
{
    drop_recent(follower);
    g_clear_pointer(&follower->sweep, sweep_free);
    follower->history_due |= follower->sweeps_history;
    follower->sweeps_history = false;
    follower->must_list = true;
    follower->poll_due = 0;
    return stop_sleep(microseconds(follower->tracker->options->poll_seconds), error);
}

bool follow_server(Tracker *tracker, Source *server, Source *files, GError **error)
{
    g_auto(Follower) follower = {
        tracker, server, files, tail_new(tracker, server), .must_list = true, .history_due = true
    };
    tracker->step_points = LEAST_STEP_POINTS;
    for (Outage outage = { 0 };;) {
        GError *cause = NULL;
        int64_t polled_at = follower.polled_at, now = g_get_monotonic_time();
        bool by_query = !follower.files || now >= follower.poll_due;
        if (step(&follower, now, &cause)) {
            outage.since = follower.polled_at == polled_at ? outage.since : 0;
        } else if (error_status(cause) == PIPE_ERROR_NO_INPUT && by_query) {
            notice(NOTICE_RETRY, "%s", cause->message);
            g_error_free(cause);
            if (!relist(&follower, error))
                return false;
        } else if (!outage_endure(&outage, tracker, tracker->options->patience_seconds, cause, error)) {
            return false;
        }
    }
}

static const char *last_fault(const GPtrArray *faults)
{
    return faults->len ? ((const GError *)faults->pdata[faults->len - 1])->message : NULL;
}

/* `announced` is the latest time at which the target was said to be complete. */
static bool sweep_files(Tracker *tracker, Source *files, int64_t *announced, GError **error)
{
    int64_t look_time = g_get_real_time();
    g_autoptr(Sweep) sweep = sweep_new(tracker, files, AUDIT_THOROUGH);
    const GPtrArray *bad = files->bad_files;
    bool looked = keep_up_catalog(tracker, error) && files->ops->look(files, error);
    tracker->trouble = last_fault(bad); /* a look may free the one before */
    if (!looked || !sweep_finish(sweep, error))
        return false;

    tracker->measured = NULL;
    tracker->trouble = last_fault(bad);
    tracker->complete_at = bad->len ? 0 : MIN(look_time, files->unfinished_since);
    if (files->unfinished_since == INT64_MAX)
        return tracker_send(tracker, true, error);

    /* Only once, or the status would flicker to caught up at every poll. */
    if (tracker->complete_at > *announced && !tracker_send(tracker, true, error))
        return false;
    *announced = MAX(*announced, tracker->complete_at);

    /* However short a time ago the target was complete, it is known not to be so now. */
    tracker->complete_at = 0;
    return tracker_send(tracker, true, error);
}

bool follow_files(Tracker *tracker, Source *files, GError **error)
{
    tracker->measured = files;
    int64_t announced = 0;
    for (Outage outage = { 0 };;) {
        GError *cause = NULL;
        int64_t began = g_get_monotonic_time();
        if (sweep_files(tracker, files, &announced, &cause)) {
            outage.since = 0;
            int64_t cost = g_get_monotonic_time() - began;
            if (!stop_sleep(MAX(microseconds(tracker->options->poll_seconds) - cost, MIN(cost, G_TIME_SPAN_SECOND)),
                            error))
                return false;
        } else if (!outage_endure(&outage, tracker, tracker->options->patience_seconds, cause, error)) {
            return false;
        }
    }
}

bool follow_catalog(Tracker *tracker, GError **error)
{
    for (Outage outage = { 0 };;) {
        GError *cause = NULL;
        int64_t look_time = g_get_real_time();
        if (keep_up_catalog(tracker, &cause)) {
            outage.since = 0;
            tracker->complete_at = look_time;
            if (!tracker_send(tracker, true, error) || !stop_sleep(microseconds(tracker->options->poll_seconds), error))
                return false;
        } else if (!outage_endure(&outage, tracker, tracker->options->patience_seconds, cause, error)) {
            return false;
        }
    }
}
