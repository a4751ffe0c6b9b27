#include "control/chain.h"

#include "base/lifeline.h"
#include "base/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define STATUS_FD 3
#define LONGEST_MESSAGE (4 * KIB)
#define LONGEST_STATUS (256 * KIB)
/* After a stage has failed, the others get this long to end by themselves, and deliver what they hold. */
#define WIND_DOWN_US (2 * G_TIME_SPAN_SECOND)

typedef struct {
    int fd; /* -1 after its end */
    GString *line;
} Tap;

typedef struct {
    const Invocation *invocation;
    pid_t pid; /* 0 once reaped, so it is never stale */
    int wait_status;
    bool told_to_end;
    Tap status, messages;
    char *last_message;
} Child;

struct Chain {
    Child *children;
    guint count;
    ChainListener listener;
    pid_t supervisor, group;
    Lifeline *lifeline;
    int64_t stop_at, kill_at; /* monotonic; 0 while not due */
};

static void close_fd(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static void enter_child(void *context)
{
    const Chain *chain = context;
    setpgid(0, chain->group);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != chain->supervisor)
        _exit(1);
    for (int number = 1; number <= SIGSYS; number++)
        signal(number, SIG_DFL);
}

static GStrv environment_of(const Invocation *invocation)
{
    GStrv environment = environment_without_secrets();
    for (guint i = 0; i < invocation->environment->len; i++) {
        g_auto(GStrv) setting = g_strsplit(invocation->environment->pdata[i], "=", 2);
        environment = g_environ_setenv(environment, setting[0], setting[1], true);
    }
    return environment;
}

static GStrv arguments_of(const Invocation *invocation)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (guint i = 0; i < invocation->argv->len; i++)
        g_strv_builder_add(words, invocation->argv->pdata[i]);
    if (!invocation->is_plugin)
        g_strv_builder_add_many(words, "--status-fd", G_STRINGIFY(STATUS_FD), NULL);
    return g_strv_builder_end(words);
}

/* `input` is -1 for the first stage, and `output` NULL for the last. */
static bool spawn(Chain *chain, Child *child, int input, int *output, GError **error)
{
    int status[2];
    if (!g_unix_open_pipe(status, FD_CLOEXEC, error))
        return false;
    child->status.fd = status[0];
    g_auto(GStrv) argv = arguments_of(child->invocation), environment = environment_of(child->invocation);
    const int theirs = STATUS_FD;
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES | (output ? 0 : G_SPAWN_STDOUT_TO_DEV_NULL);
    bool spawned = g_spawn_async_with_pipes_and_fds(
        "/", (const char *const *)argv, (const char *const *)environment, flags, enter_child, chain, input, -1, -1,
        &status[1], &theirs, !child->invocation->is_plugin, &child->pid, NULL, output, &child->messages.fd, error);
    close(status[1]);
    if (!spawned || chain->group)
        return spawned;
    chain->group = child->pid;
    chain->lifeline = lifeline_new(chain->group, error);
    return chain->lifeline;
}

Chain *chain_start(const Plan *plan, ChainListener listener, GError **error)
{
    g_autoptr(Chain) chain = g_new(Chain, 1);
    *chain = (Chain){ g_new(Child, plan->stages->len), plan->stages->len, listener, .supervisor = getpid() };
    for (guint i = 0; i < chain->count; i++)
        chain->children[i] = (Child){ plan->stages->pdata[i], .status = { -1, g_string_new(NULL) },
                                      .messages = { -1, g_string_new(NULL) } };
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    bool sound = true;
    int input = -1;
    for (guint i = 0; sound && i < chain->count; i++) {
        int output = -1;
        sound = spawn(chain, &chain->children[i], input, i + 1 < chain->count ? &output : NULL, error);
        close_fd(&input);
        input = output;
    }
    close_fd(&input);
    return sound ? g_steal_pointer(&chain) : NULL;
}

/* As a subreaper we inherit the orphans, also those that left the group. */
static void kill_all_children(void)
{
    for (;;) {
        g_autofree char *list = NULL;
        if (!g_file_get_contents("/proc/thread-self/children", &list, NULL, NULL) || !*g_strstrip(list))
            return;
        g_auto(GStrv) pids = g_strsplit(list, " ", 0);
        for (char **text = pids; *text; text++) {
            pid_t pid = (pid_t)g_ascii_strtoll(*text, NULL, 10);
            if (pid <= 0 || kill(pid, SIGKILL) != 0)
                return;
            waitpid(pid, NULL, 0);
        }
    }
}

void chain_free(Chain *chain)
{
    g_clear_pointer(&chain->lifeline, lifeline_cut);
    kill_all_children();
    for (Child *child = chain->children; child < chain->children + chain->count; child++) {
        close_fd(&child->status.fd);
        close_fd(&child->messages.fd);
        g_string_free(child->status.line, true);
        g_string_free(child->messages.line, true);
        g_free(child->last_message);
    }
    g_free(chain->children);
    g_free(chain);
}

static void end_line(Chain *chain, Child *child, Tap *tap)
{
    const char *line = tap->line->str;
    if (tap == &child->status && *line) {
        chain->listener.status((guint)(child - chain->children), line, chain->listener.context);
    } else if (*line) {
        g_autofree char *prefix = g_strconcat(child->invocation->label, ": ", NULL);
        g_free(child->last_message);
        child->last_message = g_strconcat(g_str_has_prefix(line, prefix) ? "" : prefix, line, NULL);
        chain->listener.message(child->last_message, chain->listener.context);
    }
    g_string_truncate(tap->line, 0);
}

/* False if there was nothing to read. */
static bool read_tap(Chain *chain, Child *child, Tap *tap)
{
    if (tap->fd < 0 || poll(&(struct pollfd){ .fd = tap->fd, .events = POLLIN }, 1, 0) <= 0)
        return false;
    char buffer[16 * KIB];
    ssize_t got = read(tap->fd, buffer, sizeof buffer);
    for (ssize_t i = 0; i < got; i++) {
        if (buffer[i] == '\n')
            end_line(chain, child, tap);
        else if (tap->line->len < (tap == &child->status ? LONGEST_STATUS : LONGEST_MESSAGE))
            g_string_append_c(tap->line, buffer[i]);
    }
    if (got == 0 || (got < 0 && errno != EINTR)) {
        end_line(chain, child, tap);
        close_fd(&tap->fd);
    }
    return got > 0;
}

static void await_lines(const Chain *chain, int timeout_ms)
{
    g_autofree struct pollfd *fds = g_new(struct pollfd, 2 * chain->count);
    for (guint i = 0; i < chain->count; i++) {
        const Child *child = &chain->children[i];
        fds[2 * i] = (struct pollfd){ .fd = child->status.fd, .events = POLLIN };
        fds[2 * i + 1] = (struct pollfd){ .fd = child->messages.fd, .events = POLLIN };
        if (child->pid && child->messages.fd < 0) /* it is about to end */
            timeout_ms = MIN(timeout_ms, 20);
    }
    poll(fds, 2 * chain->count, timeout_ms);
}

static void note_end(Chain *chain, Child *child, int wait_status)
{
    child->pid = 0;
    child->wait_status = wait_status;
    /* What it wrote last; but no more than a pipe holds, since a child of its own may still be writing. */
    for (int i = 0; i < 8; i++) {
        read_tap(chain, child, &child->status);
        read_tap(chain, child, &child->messages);
    }
    if (!chain->stop_at && (wait_status != 0 || child == &chain->children[chain->count - 1]))
        chain->stop_at = g_get_monotonic_time() + WIND_DOWN_US;
}

static void signal_all(Chain *chain, int number)
{
    for (Child *child = chain->children; child < chain->children + chain->count; child++)
        if (child->pid) {
            child->told_to_end = true;
            kill(child->pid, number);
        }
}

void chain_stop(Chain *chain)
{
    if (chain->kill_at)
        return;
    chain->kill_at = g_get_monotonic_time() + CHAIN_KILL_SECONDS * G_TIME_SPAN_SECOND;
    signal_all(chain, SIGTERM);
    signal_all(chain, SIGCONT);
}

bool chain_poll(Chain *chain, int timeout_ms)
{
    await_lines(chain, timeout_ms);
    for (Child *child = chain->children; child < chain->children + chain->count; child++) {
        read_tap(chain, child, &child->status);
        read_tap(chain, child, &child->messages);
    }
    int wait_status;
    for (pid_t pid; (pid = waitpid(-1, &wait_status, WNOHANG)) > 0;)
        for (guint i = 0; i < chain->count; i++)
            if (chain->children[i].pid == pid)
                note_end(chain, &chain->children[i], wait_status);

    int64_t now = g_get_monotonic_time();
    if (chain->stop_at && now >= chain->stop_at)
        chain_stop(chain);
    if (chain->kill_at && now >= chain->kill_at)
        signal_all(chain, SIGKILL);
    for (guint i = 0; i < chain->count; i++)
        if (chain->children[i].pid)
            return true;
    return false;
}

bool chain_succeeded(const Chain *chain)
{
    const Child *last = &chain->children[chain->count - 1];
    return !last->pid && last->wait_status == 0;
}

/* A stage that lost its reader, or that we ended, only followed another's failure. */
static bool failed_by_itself(const Child *child)
{
    int status = child->wait_status;
    int signal_number = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - PIPE_ERROR_SIGNAL;
    return !child->pid && status != 0 && !child->told_to_end && signal_number != SIGPIPE;
}

static GError *describe_failure(const Child *child)
{
    const char *label = child->invocation->label, *said = child->last_message;
    if (WIFSIGNALED(child->wait_status)) {
        const char *name = sigabbrev_np(WTERMSIG(child->wait_status));
        return g_error_new(PIPE_ERROR, PIPE_ERROR_IO, "%s was killed by SIG%s", label, name ? name : "RT");
    }
    int status = WEXITSTATUS(child->wait_status);
    if (said && !child->invocation->is_plugin && status < PIPE_ERROR_SIGNAL)
        return g_error_new_literal(PIPE_ERROR, status, said);
    return g_error_new(PIPE_ERROR, PIPE_ERROR_IO, "%s ended with status %d%s%s", label, status, said ? "; " : "",
                       said ? said : "");
}

/* A failure travels down the chain in the stream, so the first stage that has one knows the cause. */
GError *chain_failure(const Chain *chain)
{
    for (guint i = 0; i < chain->count; i++)
        if (failed_by_itself(&chain->children[i]))
            return describe_failure(&chain->children[i]);
    return NULL;
}
