#include "control/view.h"

#include "base/stop.h"
#include "control/presence.h"
#include "control/supervisor.h"

#include <inttypes.h>

#define SILENT_MS 4000      /* a supervisor reports every second */
#define LONG_STALL_MS 60000 /* a busy target may well take a shorter one over a file */
#define AWAIT_LOOK_US 100000

const char *health_name(Health health)
{
    static const char *const names[] = { "caught up", "catching up", "stalled",  "failing",
                                         "lost",      "stopped",     "finished", "dropped" };
    return names[health];
}

void view_free(View *view)
{
    g_clear_pointer(&view->definition, definition_free);
    report_clear(&view->report);
    g_free(view->message);
    g_free(view);
}

static void judge_running(View *view, int64_t now)
{
    Report *report = &view->report;
    int64_t silence = now - MAX(report->written_ms, view->definition->changed_ms);
    if (silence > SILENT_MS) {
        view->health = HEALTH_STALLED;
        view->message = g_strdup_printf("its supervisor has not reported for %" PRId64 " s", silence / 1000);
        report->stalled_ms = silence;
        report->remaining_points = report->remaining_ms = -1;
    } else if (report->revision != view->definition->revision) {
        view->health = HEALTH_CATCHING_UP;
        report->fault = 0;
    } else if (report->trouble) {
        view->health = HEALTH_FAILING;
        view->message = report->retry_ms ? g_strdup_printf("%s (next try in %" PRId64 " s)", report->trouble,
                                                           (MAX(report->retry_ms - now, 0) + 999) / 1000)
                                         : g_strdup(report->trouble);
    } else if (report->stalled_ms) {
        view->health = HEALTH_STALLED;
        view->message = g_strdup_printf("no progress for %" PRId64 " s", report->stalled_ms / 1000);
    } else {
        view->health = report->caught_up ? HEALTH_CAUGHT_UP : HEALTH_CATCHING_UP;
    }
}

static void judge(View *view, bool supervised)
{
    const Definition *definition = view->definition;
    int64_t now = g_get_real_time() / 1000, complete_at = view->report.complete_at_ms;
    view->state = definition->state;
    view->lag_ms = complete_at && definition->state != PIPE_DROPPED ? MAX(now - complete_at, 0) : -1;
    if (definition->state == PIPE_RUNNING && supervised) {
        judge_running(view, now);
        return;
    }
    view->report.remaining_points = view->report.remaining_ms = definition->finished ? 0 : -1;
    if (definition->state == PIPE_RUNNING) {
        view->state = PIPE_STOPPED;
        view->health = HEALTH_LOST;
        view->message = g_strdup("its supervisor is gone, as after a kill or a reboot: run pipectl resume");
    } else {
        view->health = definition->state == PIPE_STOPPED ? HEALTH_STOPPED
                       : definition->finished            ? HEALTH_FINISHED
                                                         : HEALTH_DROPPED;
        if (view->health == HEALTH_FINISHED && view->report.rejected)
            view->message = g_strdup_printf("the target refused %" PRId64 " points, which are in the rejects file",
                                            view->report.rejected);
    }
}

View *view_load(const Home *home, const char *name, GError **error)
{
    /* In this order, a supervisor that drops its pipe and ends meanwhile does not pass for lost. */
    g_autofree char *lock = home_pipe_file(home, name, SUPERVISOR_LOCK);
    bool supervised = presence_is_held(lock, NULL);
    g_autoptr(GError) cause = NULL;
    g_autoptr(View) view = g_new0(View, 1);
    view->definition = definition_load(home, name, &cause);
    if (view->definition) {
        report_load(home, view->definition, &view->report);
        judge(view, supervised);
    } else if (error_status(cause) == PIPE_ERROR_DATA) { /* which must not hide the other pipes */
        *view = (View){ definition_new(name),
                        { .remaining_points = -1, .remaining_ms = -1 },
                        PIPE_STOPPED,
                        HEALTH_LOST,
                        g_strdup(cause->message),
                        -1 };
    } else {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
    view->message = view->message ? view->message : g_strdup("");
    return g_steal_pointer(&view);
}

static bool add_view(GPtrArray *views, const Home *home, const char *name, bool with_dropped, GError **error)
{
    g_autoptr(View) view = view_load(home, name, error);
    if (!view)
        return false;
    if (view->state == PIPE_DROPPED && !with_dropped)
        return fail(error, PIPE_ERROR_NO_INPUT, "there is no pipe %s: it %s", name,
                    view->definition->finished ? "has finished, and dropped itself" : "was dropped");
    g_ptr_array_add(views, g_steal_pointer(&view));
    return true;
}

GPtrArray *views_load(const Home *home, const char *const *names, bool with_dropped, GError **error)
{
    g_autoptr(GPtrArray) views = g_ptr_array_new_with_free_func((GDestroyNotify)view_free);
    for (const char *const *name = names; *name; name++)
        if (!add_view(views, home, *name, with_dropped, error))
            return NULL;
    if (*names)
        return g_steal_pointer(&views);

    g_autoptr(GPtrArray) all = home_list(home, error);
    for (guint i = 0; all && i < all->len; i++) {
        g_autoptr(GError) cause = NULL;
        if (!add_view(views, home, all->pdata[i], with_dropped, &cause) && error_status(cause) != PIPE_ERROR_NO_INPUT) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return NULL;
        }
    }
    return all ? g_steal_pointer(&views) : NULL;
}

static char *describe(const View *view)
{
    return g_strconcat(health_name(view->health), *view->message ? ": " : "", view->message, NULL);
}

char *view_complaint(const View *view, double max_lag_seconds)
{
    if (view->health == HEALTH_FINISHED && !view->report.rejected)
        return NULL;
    if (view->health > HEALTH_STALLED || view->report.stalled_ms > LONG_STALL_MS)
        return describe(view);
    int64_t lag_ms = view->lag_ms >= 0 ? view->lag_ms : g_get_real_time() / 1000 - view->definition->created_ms;
    if ((double)lag_ms <= max_lag_seconds * 1000)
        return NULL;
    return view->lag_ms >= 0 ? g_strdup_printf("%.1f s behind", (double)lag_ms / 1000)
                             : g_strdup("behind, since it has yet to send its history");
}

bool view_await(const Home *home, const char *name, int64_t since_ms, double deadline_ms, GError **error)
{
    for (;;) {
        g_autoptr(View) view = view_load(home, name, error);
        if (!view)
            return false;
        g_autofree char *how = describe(view);
        if (view->health == HEALTH_FINISHED)
            return !view->report.rejected || fail(error, PIPE_ERROR_DATA, "pipe %s is %s", name, how);
        if (view->report.complete_at_ms > since_ms)
            return true;
        if (view->health == HEALTH_FAILING && fault_is_permanent((int)view->report.fault))
            return fail(error, (int)view->report.fault, "pipe %s is %s", name, how);
        if (view->health >= HEALTH_LOST)
            return fail(error, EXIT_UNWELL, "pipe %s is %s", name, how);
        if ((double)g_get_real_time() / 1000 >= deadline_ms)
            return fail(error, EXIT_UNWELL, "the time is up, and pipe %s is %s", name, how);
        if (!stop_sleep(AWAIT_LOOK_US, error))
            return false;
    }
}
