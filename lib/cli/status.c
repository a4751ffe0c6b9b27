#include "cli/status.h"

#include "base/io.h"
#include "base/notice.h"
#include "base/strings.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define TICK_US (G_USEC_PER_SEC / 2)
#define RETRY_PRINT_GAP_US (30 * G_TIME_SPAN_SECOND)

static struct {
    GMutex lock;
    GCond woken;
    StatusOptions options;
    int64_t started_at;

    GThread *thread;
    StatusSampler sample;
    void *context;
    bool watched, progress, progress_drawn;
    Status last;

    char *last_error;
    _Atomic int64_t last_error_at_ms;
    bool print_retries;
    int64_t retry_printed_at;
} state = { .options = { .tool = "tspipe", .fd = -1 } };

static double elapsed_seconds(void)
{
    return (double)(g_get_monotonic_time() - state.started_at) / G_USEC_PER_SEC;
}

static void erase_progress(void)
{
    if (state.progress_drawn)
        fputs("\r\033[K", stderr);
    state.progress_drawn = false;
}

static void print_line(const char *message)
{
    g_autofree char *line = printable(message);
    erase_progress();
    fprintf(stderr, "%s: %s\n", state.options.tool, line);
}

void status_print(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&state.lock);
    print_line(message);
}

void status_set_last_error(const char *message)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&state.lock);
    g_free(state.last_error);
    state.last_error = g_strdup(message);
    state.last_error_at_ms = g_get_real_time() / 1000;
}

static void take_notice(NoticeKind kind, const char *message)
{
    if (kind == NOTICE_WARNING) {
        status_print("%s", message);
        return;
    }
    status_set_last_error(message);

    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&state.lock);
    int64_t now = g_get_monotonic_time();
    if (state.print_retries && (!state.retry_printed_at || now - state.retry_printed_at >= RETRY_PRINT_GAP_US)) {
        g_autofree char *line = g_strconcat("retrying: ", message, NULL);
        print_line(line);
        state.retry_printed_at = now;
    }
}

void status_print_retries(void)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&state.lock);
    state.print_retries = true;
}

void status_init(const StatusOptions *options)
{
    state.options = *options;
    state.started_at = g_get_monotonic_time();
    state.print_retries = options->verbose;
    state.last.fraction = -1;
    notice_set_handler(take_notice);
}

static double eta_seconds(const Status *status)
{
    return status->fraction > 0 ? elapsed_seconds() * (1 - status->fraction) / status->fraction : -1;
}

static json_t *json_known(double number)
{
    return number < 0 ? json_null() : json_real(round(number * 1000) / 1000);
}

static json_t *json_text(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

static void write_json(const char *run_state, const char *error_text, int exit_status)
{
    const Status *status = &state.last;
    if (state.options.fd < 0)
        return;
    json_t *line = json_pack("{ss ss so sI sI sI sI sI so so so}", "tool", state.options.tool, "state", run_state,
                             "seconds", json_known(elapsed_seconds()), "points", (json_int_t)status->points, "bytes",
                             (json_int_t)status->bytes, "deletes", (json_int_t)status->deletes, "rejected",
                             (json_int_t)status->rejected, "expired", (json_int_t)status->expired, "fraction",
                             json_known(status->fraction), "eta_seconds", json_known(eta_seconds(status)), "last_error",
                             json_text(error_text));
    if (state.last_error_at_ms)
        json_object_set_new(line, "last_error_at_ms", json_integer(state.last_error_at_ms));
    if (status->following) {
        json_object_set_new(line, "caught_up", json_boolean(status->caught_up && exit_status < 0));
        json_object_set_new(line, "lag_seconds", json_known(status->lag_seconds));
        json_object_set_new(line, "lag_points", json_integer((json_int_t)status->lag_points));
        json_object_set_new(line, "complete_at_ms",
                            status->complete_at ? json_integer(status->complete_at / 1000) : json_null());
    }
    if (exit_status >= 0)
        json_object_set_new(line, "exit_status", json_integer(exit_status));

    g_autofree char *text = json_dumps(line, JSON_COMPACT | JSON_REAL_PRECISION(12));
    g_autofree char *ended = g_strconcat(text, "\n", NULL);
    json_decref(line);
    /* A listener that has gone is no reason to stop the data. */
    if (!io_write(state.options.fd, "--status-fd", bytes_of_string(ended), NULL))
        state.options.fd = -1;
}

static void append_totals(GString *text, const Status *status)
{
    g_autofree char *size = g_format_size(status->bytes);
    double seconds = elapsed_seconds();
    g_string_append_printf(text, "%" PRIu64 " points", status->points);
    if (status->bytes)
        g_string_append_printf(text, ", %s", size);
    g_string_append_printf(text, " in %.1f s (%.0f points/s)", seconds, (double)status->points / MAX(seconds, 1e-3));
}

static void draw_progress(void)
{
    const Status *status = &state.last;
    g_autoptr(GString) line = g_string_new(NULL);
    append_totals(line, status);
    if (status->retrying)
        g_string_append(line, ", retrying");
    if (status->following && status->caught_up)
        g_string_append(line, ", caught up");
    else if (status->following && status->lag_seconds >= 0)
        g_string_append_printf(line, ", %.0f s behind", status->lag_seconds);
    else if (status->fraction > 0)
        g_string_append_printf(line, ", %.0f%%, ETA %.0f s", 100 * status->fraction, eta_seconds(status));
    /* With wrapping off, a narrow terminal cuts the line and does not scroll. */
    fprintf(stderr, "\r\033[?7l%s\033[K\033[?7h", line->str);
    state.progress_drawn = true;
}

/* The sampler runs without the lock, since it may wait for a thread that is printing. */
static void take_sample(void)
{
    Status status = { .fraction = -1, .lag_seconds = -1 };
    state.sample(&status, state.context);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&state.lock);
    state.last = status;
}

static bool await_tick(void)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&state.lock);
    int64_t due = g_get_monotonic_time() + TICK_US;
    while (state.watched && g_cond_wait_until(&state.woken, &state.lock, due))
        ;
    return state.watched;
}

static gpointer report(G_GNUC_UNUSED gpointer unused)
{
    while (await_tick()) {
        take_sample();
        g_mutex_lock(&state.lock);
        if (state.progress)
            draw_progress();
        g_autofree char *last_error = g_strdup(state.last_error);
        g_mutex_unlock(&state.lock);
        write_json(state.last.retrying ? "retrying" : "running", last_error, -1);
    }
    return NULL;
}

void status_watch(StatusSampler sample, void *context, bool progress)
{
    state.sample = sample;
    state.context = context;
    state.watched = true;
    state.progress = progress && isatty(STDERR_FILENO);
    if (state.progress)
        status_print_retries();
    if (state.progress || state.options.fd >= 0)
        state.thread = g_thread_new("status", report, NULL);
}

void status_unwatch(void)
{
    g_mutex_lock(&state.lock);
    bool watched = state.watched;
    state.watched = false;
    g_cond_signal(&state.woken);
    g_mutex_unlock(&state.lock);
    if (state.thread)
        g_thread_join(g_steal_pointer(&state.thread));
    if (watched)
        take_sample();
}

void status_finish(const GError *failure)
{
    status_unwatch();
    erase_progress();
    if (!failure)
        state.last.fraction = 1;
    if (state.sample && (state.options.verbose || state.progress) && (!failure || state.last.points > 0)) {
        g_autoptr(GString) summary = g_string_new(failure ? "stopped after " : "");
        append_totals(summary, &state.last);
        if (state.last.deletes)
            g_string_append_printf(summary, ", %" PRIu64 " deletes", state.last.deletes);
        status_print("%s", summary->str);
    }
    write_json(failure ? "failed" : "done", failure ? failure->message : state.last_error,
               failure ? error_status(failure) : state.last.exit_status);
}
