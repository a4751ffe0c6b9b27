/* exec: gives each batch, as JSON lines, to a new run of a command. */
#include "base/notice.h"
#include "base/stop.h"
#include "sink/child.h"
#include "sink/iotdb/rate.h"
#include "sink/kinds.h"
#include "text/jsonl/writer.h"

#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

#define DEFAULT_RETRY_SECONDS 60
#define FIRST_PAUSE_MICROSECONDS 100000
#define LONGEST_PAUSE_MICROSECONDS ((int64_t)5 * G_USEC_PER_SEC)

typedef struct {
    Sink sink;
    const SinkOptions *options;
    GStrv words;
    Rate rate;
    SharedRate *shared_rate; /* or NULL */
    bool broken;             /* a batch was lost, so no later one may go */

    JsonlWriter writer; /* its text is the header's line, then the batch */
    size_t header_size;
    uint64_t points, deletes;
    int64_t begun_at;
    uint64_t written, durable; /* tickets; all lines of the first are in this batch or an earlier one */
} ExecSink;

static bool has_batch(const ExecSink *exec)
{
    return exec->writer.text->len > exec->header_size;
}

static bool pace(ExecSink *exec, size_t size, GError **error)
{
    int64_t pause = rate_book(&exec->rate, size, g_get_monotonic_time());
    for (;;) {
        if (pause > 0 && !stop_sleep(pause, error))
            return false;
        if (!exec->shared_rate || size == 0)
            return true;
        pause = shared_rate_book(exec->shared_rate, &size, g_get_monotonic_time());
    }
}

/* PIPE_ERROR_BUSY asks for another try. */
static bool run_once(ExecSink *exec, const Child *child, GError **error)
{
    size_t size = child->input.size + child->last_input.size;
    ChildOutcome outcome;
    if (!pace(exec, size, error) || !child_run(child, &outcome, error))
        return false;
    exec->sink.totals.bytes += size;

    const char *name = child->name;
    if (WIFSIGNALED(outcome.status))
        return fail(error, PIPE_ERROR_DATA, "%s: the command was killed by signal %d (%s)", name,
                    WTERMSIG(outcome.status), g_strsignal(WTERMSIG(outcome.status)));
    int status = WEXITSTATUS(outcome.status);
    if (status != 0)
        return fail(error, status == EX_TEMPFAIL ? PIPE_ERROR_BUSY : PIPE_ERROR_DATA,
                    "%s: the command exited with status %d", name, status);
    return outcome.read_all || fail(error, PIPE_ERROR_DATA,
                                    "%s: the command exited with status 0 before it had read its whole batch", name);
}

static bool run_patiently(ExecSink *exec, const Child *child, GError **error)
{
    double asked = exec->options->connect.retry_seconds;
    double patience = (asked == RETRY_DEFAULT ? DEFAULT_RETRY_SECONDS : asked) * G_USEC_PER_SEC;
    int64_t since = 0;
    for (int64_t pause = FIRST_PAUSE_MICROSECONDS;; pause = MIN(2 * pause, LONGEST_PAUSE_MICROSECONDS)) {
        g_autoptr(GError) fault = NULL;
        if (run_once(exec, child, &fault))
            return true;
        since = since ? since : g_get_monotonic_time();
        double left = patience - (double)(g_get_monotonic_time() - since);
        if (fault->code != PIPE_ERROR_BUSY)
            return fail(error, fault->code, "%s", fault->message);
        if (left <= 0)
            return fail(error, PIPE_ERROR_UNREACHABLE, "%s, and the time for retries is over", fault->message);

        notice(NOTICE_RETRY, "%s", fault->message);
        exec->sink.totals.retrying = 1;
        if (!stop_sleep((int64_t)MIN((double)pause, left), error))
            return false;
    }
}

static bool send_batch(ExecSink *exec, GError **error)
{
    GString *text = exec->writer.text;
    if (has_batch(exec)) {
        size_t size = text->len;
        jsonl_write_end(&exec->writer, false);
        Child child = {
            .name = exec->sink.name,
            .words = exec->words,
            .input = { (const uint8_t *)text->str, size },
            .last_input = bytes_of_string(text->str + size),
            .output = exec->options->stdout_taken ? STDERR_FILENO : STDOUT_FILENO,
            .timeout_ms = exec->options->connect.timeout_ms,
        };
        exec->broken = !run_patiently(exec, &child, error);
        exec->sink.totals.retrying = 0;
        if (exec->broken)
            return false;
        exec->sink.totals.points += exec->points;
        exec->sink.totals.requests++;
    }
    g_string_truncate(text, exec->header_size);
    exec->sink.totals.deletes += exec->deletes;
    exec->points = exec->deletes = 0;
    exec->begun_at = 0;
    exec->durable = exec->written;
    return true;
}

static bool after_line(void *context, uint64_t points, GError **error)
{
    ExecSink *exec = context;
    exec->points += points;
    if (!exec->begun_at)
        exec->begun_at = g_get_monotonic_time();
    return exec->writer.text->len < exec->options->batch_bytes || (send_batch(exec, error) && stop_check(error));
}

/* Each batch is a stream of its own that ends, and has no marks for a checkpoint to rest on. */
static void set_header(ExecSink *exec, const Header *header)
{
    Header plain = *header;
    plain.run = plain.generation = NULL;
    plain.following = false;
    g_string_truncate(exec->writer.text, 0);
    jsonl_write_header(&exec->writer, &plain);
    exec->header_size = exec->writer.text->len;
}

static bool exec_write(Sink *self, Frame *frame, uint64_t ticket, GError **error)
{
    ExecSink *exec = (ExecSink *)self;
    if (frame->header) {
        if (!send_batch(exec, error))
            return false;
        set_header(exec, frame->header);
    }
    if ((frame->points || frame->kind == FRAME_CHANGE) && !jsonl_write_frame(&exec->writer, frame, error))
        return false;
    exec->deletes += frame->deletion != NULL;
    exec->written = ticket;
    return true;
}

static bool exec_poll(Sink *self, uint64_t *durable, GError **error)
{
    ExecSink *exec = (ExecSink *)self;
    const SinkOptions *options = exec->options;
    bool due = !has_batch(exec) || !options->batch ||
               (double)(g_get_monotonic_time() - exec->begun_at) >= options->batch_seconds * G_USEC_PER_SEC;
    bool sound = exec->broken || !due || send_batch(exec, error);
    *durable = exec->durable;
    return sound;
}

static bool exec_finish(Sink *self, G_GNUC_UNUSED bool whole, GError **error)
{
    ExecSink *exec = (ExecSink *)self;
    return exec->broken ? fail(error, PIPE_ERROR_DATA, "%s: an earlier batch failed", self->name)
                        : send_batch(exec, error);
}

static void exec_free(Sink *self)
{
    ExecSink *exec = (ExecSink *)self;
    g_string_free(exec->writer.text, true);
    g_strfreev(exec->words);
    g_clear_pointer(&exec->shared_rate, shared_rate_free);
    g_free(exec);
}

/* Messages name only the program, since its arguments may hold a token. */
static GStrv split_command(const char *command, GError **error)
{
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(command, NULL, &words, NULL)) {
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_USAGE, "exec: the command is empty, or its quotes do not pair up");
        return NULL;
    }
    g_autofree char *program = g_find_program_in_path(words[0]);
    if (program)
        return g_steal_pointer(&words);
    g_set_error(error, PIPE_ERROR, PIPE_ERROR_USAGE, "exec:%s: no such program, or it is not executable", words[0]);
    return NULL;
}

bool exec_sink_check_usage(const char *command, const SinkOptions *options, GError **error)
{
    if (options->rejects)
        return fail(error, PIPE_ERROR_USAGE, "exec: a command takes or refuses whole batches, so it has no --rejects");
    g_auto(GStrv) words = split_command(command, error);
    return words;
}

static char *make_identity(const char *name, GStrv words)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    for (char **word = words; *word; word++)
        g_checksum_update(sum, (const guchar *)*word, (gssize)strlen(*word) + 1);
    return words[1] ? g_strdup_printf("%s with the arguments #%.12s", name, g_checksum_get_string(sum))
                    : g_strdup(name);
}

Sink *exec_sink_open(const char *command, const SinkOptions *options, GError **error)
{
    static const SinkOps OPS = { .write = exec_write, .poll = exec_poll, .finish = exec_finish, .free = exec_free };
    GStrv words = split_command(command, error);
    if (!words)
        return NULL;
    ExecSink *exec = g_new0(ExecSink, 1);
    exec->sink = (Sink){ .ops = &OPS, .name = g_strconcat("exec:", words[0], NULL) };
    exec->sink.identity = make_identity(exec->sink.name, words);
    exec->options = options;
    exec->words = words;
    exec->rate.bytes_per_second = options->rate_limit;
    exec->writer = (JsonlWriter){ .text = g_string_new(NULL), .after_line = after_line, .context = exec };

    g_autoptr(Sink) sink = &exec->sink;
    if (options->shared_rate && !(exec->shared_rate = shared_rate_open(options->shared_rate, error)))
        return NULL;
    return g_steal_pointer(&sink);
}
