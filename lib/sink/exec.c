/* exec: gives each batch of text to a new run of a command. */
#include "sink/child.h"
#include "sink/kinds.h"
#include "sink/text_sink.h"

#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

typedef struct {
    Carrier carrier;
    char *name;
    GStrv words;
    const SinkOptions *options;
} Runner;

static bool run_once(Carrier *carrier, Bytes batch, Setback *setback, GError **error)
{
    const Runner *self = (Runner *)carrier;
    const uint8_t *line_end = memrchr(batch.data, '\n', batch.size - 1);
    size_t before_last = line_end ? (size_t)(line_end + 1 - batch.data) : 0;
    Child child = {
        .name = self->name,
        .words = self->words,
        .input = { batch.data, before_last },
        .last_input = { batch.data + before_last, batch.size - before_last },
        .output = self->options->stdout_taken ? STDERR_FILENO : STDOUT_FILENO,
        .timeout_ms = self->options->connect.timeout_ms,
    };
    ChildOutcome outcome;
    if (!child_run(&child, &outcome, error))
        return false;

    const char *name = self->name;
    if (WIFSIGNALED(outcome.status))
        return fail(error, PIPE_ERROR_DATA, "%s: the command was killed by signal %d (%s)", name,
                    WTERMSIG(outcome.status), g_strsignal(WTERMSIG(outcome.status)));
    int status = WEXITSTATUS(outcome.status);
    setback->passing = status == EX_TEMPFAIL;
    if (status != 0)
        return fail(error, PIPE_ERROR_DATA, "%s: the command exited with status %d", name, status);
    return outcome.read_all || fail(error, PIPE_ERROR_DATA,
                                    "%s: the command exited with status 0 before it had read its whole batch", name);
}

static void runner_free(Carrier *carrier)
{
    Runner *self = (Runner *)carrier;
    g_free(self->name);
    g_strfreev(self->words);
    g_free(self);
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
    if (!text_sink_check_usage(options, error))
        return fail_within(error, "exec");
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
    GStrv words = split_command(command, error);
    if (!words)
        return NULL;
    Runner *self = g_new(Runner, 1);
    *self = (Runner){ { run_once, runner_free, false }, g_strconcat("exec:", words[0], NULL), words, options };
    return text_sink_new(&self->carrier, g_strdup(self->name), make_identity(self->name, words), options, error);
}
