#include "control/supervisor.h"

#include "base/notice.h"
#include "base/stop.h"
#include "control/chain.h"
#include "control/log.h"
#include "control/monitor.h"
#include "control/presence.h"
#include "sink/rate.h"

#include <inttypes.h>
#include <unistd.h>

#define TICK_MS 200
#define REPORT_US G_TIME_SPAN_SECOND
#define SOUND_RUN_US G_TIME_SPAN_MINUTE /* a run this long ends a row of failures */

typedef struct {
    const Home *home;
    Definition *definition;
    bool wanted; /* it is RUNNING, and we were not told to end */
    Report report;

    Settings *settings;     /* the last that were sound, or NULL */
    char *settings_trouble; /* or NULL */
    double rate_read;       /* the shared limit at the last look */

    /* Of the run under way. */
    Plan *plan;
    Monitor *monitor;
    Chain *chain;
    bool stopping;

    bool finished; /* a snapshot that has yet to drop itself */
    unsigned failures;
    int64_t started_at, start_due, look_due, report_due; /* monotonic */
} Supervisor;

static void forget_run(Supervisor *self)
{
    g_clear_pointer(&self->chain, chain_free);
    g_clear_pointer(&self->monitor, monitor_free);
    g_clear_pointer(&self->plan, plan_free);
    self->stopping = false;
}

static void supervisor_clear(Supervisor *self)
{
    forget_run(self);
    g_clear_pointer(&self->definition, definition_free);
    g_clear_pointer(&self->settings, settings_free);
    g_free(self->settings_trouble);
    report_clear(&self->report);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Supervisor, supervisor_clear)

static int64_t now_ms(void)
{
    return g_get_real_time() / 1000;
}

G_GNUC_PRINTF(2, 3) static void say(const Supervisor *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    log_append(self->home, self->definition->name, "%s", message);
    notice(NOTICE_WARNING, "%s: %s", self->definition->name, message);
}

bool fault_is_permanent(int code)
{
    return code == PIPE_ERROR_USAGE || code == PIPE_ERROR_DATA || code == PIPE_ERROR_NO_INPUT ||
           code == PIPE_ERROR_DENIED;
}

int64_t back_off_seconds(int code, unsigned failures)
{
    if (code == PIPE_ERROR_DENIED) /* IoTDB locks an account after five failed logins within ten minutes */
        return 15 * 60;
    int64_t factor = INT64_C(1) << MIN(failures - 1, 10);
    return fault_is_permanent(code) ? MIN(5 * factor, 300) : MIN(factor, 60);
}

static void set_trouble(Report *report, const char *trouble)
{
    g_free(report->trouble);
    report->trouble = g_strdup(trouble);
}

/* An editor may empty the file before it writes it, so unless `at_once` a limit counts when two looks agree. */
static bool reload_settings(Supervisor *self, bool at_once, GError **error)
{
    Settings *settings = settings_load(self->home, error);
    if (!settings)
        return false;
    g_clear_pointer(&self->settings, settings_free);
    self->settings = settings;
    bool steady = at_once || settings->all_sinks_rate == self->rate_read;
    self->rate_read = settings->all_sinks_rate;
    g_autofree char *path = home_file(self->home, SHARED_RATE_FILE);
    return !steady || shared_rate_set(path, settings->all_sinks_rate, error);
}

static void review_settings(Supervisor *self, bool at_once)
{
    g_autoptr(GError) cause = NULL;
    const char *trouble = reload_settings(self, at_once, &cause) ? NULL : cause->message;
    if (trouble && self->settings && g_strcmp0(trouble, self->settings_trouble) != 0)
        say(self, "%s; the earlier settings hold", trouble);
    g_free(self->settings_trouble);
    self->settings_trouble = g_strdup(trouble);
}

static void publish(Supervisor *self)
{
    Report *report = &self->report;
    if (self->chain) {
        monitor_fill(self->monitor, report, now_ms());
        g_autoptr(GError) failure = chain_failure(self->chain);
        if (failure || !report->trouble)
            set_trouble(report, failure ? failure->message : self->settings_trouble);
    }
    report->supervisor = getpid();
    /* If this fails the report grows old, which its readers tell. */
    report_save(self->home, self->definition->name, report, NULL);
    self->report_due = g_get_monotonic_time() + REPORT_US;
}

static void back_off(Supervisor *self, const GError *failure)
{
    int64_t now = g_get_monotonic_time();
    self->failures = now - self->started_at >= SOUND_RUN_US ? 1 : self->failures + 1;
    int64_t seconds = back_off_seconds(error_status(failure), self->failures);
    self->start_due = now + seconds * G_TIME_SPAN_SECOND;

    Report *report = &self->report;
    set_trouble(report, failure->message);
    report->fault = error_status(failure);
    report->retry_ms = now_ms() + seconds * 1000;
    say(self, "failed, and starts again in %" PRId64 " s: %s", seconds, failure->message);
}

static void take_status(guint stage, const char *json, void *context)
{
    Supervisor *self = context;
    bool new_error = monitor_take(self->monitor, stage, json, now_ms());
    if (new_error && !self->report.trouble)
        self->report_due = 0;
}

static void take_message(const char *line, void *self)
{
    say(self, "%s", line);
}

static bool begin_run(Supervisor *self, GError **error)
{
    review_settings(self, true);
    if (!self->settings)
        return fail(error, PIPE_ERROR_USAGE, "%s", self->settings_trouble);
    self->plan = plan_new(self->home, self->settings, self->definition, error);
    if (!self->plan)
        return false;
    definition_sweep(self->home, self->definition);
    self->monitor = monitor_new(self->plan, &self->report, now_ms());
    self->chain = chain_start(self->plan, (ChainListener){ take_status, take_message, self }, error);
    return self->chain;
}

static void start_run(Supervisor *self)
{
    self->started_at = g_get_monotonic_time();
    self->report.restarts += self->report.fault != 0;
    self->report.fault = self->report.retry_ms = 0;
    g_autoptr(GError) failure = NULL;
    if (begin_run(self, &failure)) {
        say(self, "started");
    } else {
        forget_run(self);
        back_off(self, failure);
    }
    publish(self);
}

static void end_run(Supervisor *self)
{
    Report *report = &self->report;
    monitor_fill(self->monitor, report, now_ms());
    g_autoptr(GError) failure = chain_failure(self->chain);
    self->finished =
        self->plan->snapshot && (chain_succeeded(self->chain) || monitor_ended_with_rejects(self->monitor));
    report->caught_up = report->stalled_ms = 0;
    report->remaining_points = report->remaining_ms = self->finished ? 0 : -1;
    if (self->finished || self->stopping) {
        set_trouble(report, NULL);
    } else {
        if (!failure)
            failure = g_error_new_literal(PIPE_ERROR, PIPE_ERROR_IO, "its stages ended without a reason");
        back_off(self, failure);
    }
    forget_run(self);
    publish(self);
}

/* A change is a reason to try at once. Without one, a new supervisor must not hurry a login that was refused. */
static void take_up_definition(Supervisor *self)
{
    Report *report = &self->report;
    report_load(self->home, self->definition, report);
    int64_t wait_ms = MIN(report->retry_ms - now_ms(), back_off_seconds(PIPE_ERROR_DENIED, 1) * 1000);
    bool held = report->revision == self->definition->revision && report->fault == PIPE_ERROR_DENIED && wait_ms > 0;
    self->start_due = held ? g_get_monotonic_time() + wait_ms * 1000 : 0;
    self->failures = 0;
    self->finished = false;
    report->revision = self->definition->revision;
    if (!held) {
        set_trouble(report, NULL);
        report->fault = 0;
    }
}

static void reload_definition(Supervisor *self)
{
    g_autoptr(GError) cause = NULL;
    Definition *stored = definition_load(self->home, self->definition->name, &cause);
    if (stored) {
        definition_free(self->definition);
        self->definition = stored;
    } else if (self->wanted) {
        say(self, "%s", cause->message);
    }
    self->wanted = stored && stored->state == PIPE_RUNNING && stop_check(NULL);
    self->look_due = g_get_monotonic_time() + TICK_MS * G_TIME_SPAN_MILLISECOND / 2;
}

/* Whoever has the lock may be waiting for us, so we must not wait for it. */
static void try_to_drop(Supervisor *self)
{
    g_autoptr(EditLock) lock = edit_lock_take(self->home, self->definition->name, false, NULL);
    g_autoptr(Definition) stored = lock ? definition_load(self->home, self->definition->name, NULL) : NULL;
    if (!stored || stored->revision != self->report.revision)
        return;
    stored->finished = true;
    g_autoptr(GError) cause = NULL;
    if (!definition_save_dropped(self->home, stored, &cause)) {
        set_trouble(&self->report, cause->message);
        return;
    }
    say(self, "finished, and dropped: the snapshot of %" PRId64 " points is delivered", self->report.points);
    if (self->report.rejected)
        say(self, "the target refused %" PRId64 " more, which are in the rejects file", self->report.rejected);
    reload_definition(self);
}

/* False when the work is over. */
static bool step(Supervisor *self)
{
    if (g_get_monotonic_time() >= self->look_due)
        reload_definition(self);
    bool changed = self->definition->revision != self->report.revision;
    if (self->chain) {
        self->stopping |= !self->wanted || changed;
        if (self->stopping)
            chain_stop(self->chain);
        if (!chain_poll(self->chain, TICK_MS))
            end_run(self);
    } else if (!self->wanted) {
        return false;
    } else if (changed) {
        take_up_definition(self);
    } else if (!self->finished && g_get_monotonic_time() >= self->start_due) {
        start_run(self);
    } else {
        if (self->finished)
            try_to_drop(self);
        g_usleep(self->wanted ? TICK_MS * 1000 : 0);
    }
    return true;
}

bool supervise(const Home *home, const char *name, GError **error)
{
    g_auto(Supervisor) self = { home, definition_load(home, name, error), .wanted = true };
    g_autofree char *lock = home_pipe_file(home, name, SUPERVISOR_LOCK);
    if (!self.definition || !presence_claim(lock, error))
        return false;

    take_up_definition(&self);
    while (step(&self))
        if (g_get_monotonic_time() >= self.report_due) {
            review_settings(&self, false);
            publish(&self);
        }
    definition_sweep(home, self.definition);
    if (!self.definition->finished)
        say(&self, self.definition->state == PIPE_RUNNING ? "the supervisor ends, and the pipe with it" : "stopped");
    return true;
}
