#include "sink/child.h"

#include "base/lifeline.h"
#include "base/stop.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define LONGEST_PAUSE_MS 20
#define STOP_MICROSECONDS ((int64_t)3 * G_USEC_PER_SEC)
#define GRACE_MICROSECONDS G_USEC_PER_SEC

/* We keep the reading end too, to see afterwards what was left in the pipe. */
typedef struct {
    int reading, writing;
    Bytes now, later;
} Feed;

static void feed_clear(Feed *feed)
{
    if (feed->reading >= 0)
        close(feed->reading);
    if (feed->writing >= 0)
        close(feed->writing);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Feed, feed_clear)

static bool is_drained(const Feed *feed)
{
    int unread;
    return ioctl(feed->reading, FIONREAD, &unread) == 0 && unread == 0;
}

/* Writes what fits, and tells whether anything did. */
static bool feed_more(Feed *feed)
{
    if (feed->now.size == 0 && feed->later.size > 0 && is_drained(feed)) {
        feed->now = feed->later;
        feed->later.size = 0;
    }
    ssize_t written = feed->now.size > 0 ? write(feed->writing, feed->now.data, feed->now.size) : 0;
    if (written <= 0)
        return false;
    feed->now = (Bytes){ feed->now.data + written, feed->now.size - (size_t)written };
    if (feed->now.size == 0 && feed->later.size == 0) {
        close(feed->writing);
        feed->writing = -1;
    }
    return true;
}

static void prepare_child(G_GNUC_UNUSED gpointer nothing)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM); /* no signal to our group reaches it */
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
}

static GStrv environment_without_secrets(void)
{
    GStrv environment = g_get_environ();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "IOTDB_") && strstr(*name, "PASSWORD"))
            environment = g_environ_unsetenv(environment, *name);
    return environment;
}

static bool spawn(const Child *child, Feed *feed, GPid *pid, GError **error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_errno(error, child->name);
    feed->reading = ends[0];
    feed->writing = ends[1];
    if (fcntl(feed->writing, F_SETFL, O_NONBLOCK) != 0)
        return fail_errno(error, child->name);

    signal(SIGCHLD, SIG_DFL); /* if it came to us ignored, there would be no status to wait for */
    g_auto(GStrv) environment = environment_without_secrets();
    g_autoptr(GError) fault = NULL;
    return g_spawn_async_with_fds(NULL, child->words, environment, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                                  prepare_child, NULL, pid, feed->reading,
                                  child->output == STDOUT_FILENO ? -1 : child->output, -1, &fault) ||
           fail(error, PIPE_ERROR_IO, "%s: %s", child->name, fault->message);
}

/* Leaves it to be reaped, so that its number stays that of its group. */
static bool has_exited(GPid pid)
{
    siginfo_t info = { 0 };
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

static void end_group(GPid pid)
{
    kill(-pid, SIGTERM);
    for (int64_t until = g_get_monotonic_time() + GRACE_MICROSECONDS;
         !has_exited(pid) && g_get_monotonic_time() < until;)
        poll(NULL, 0, LONGEST_PAUSE_MS);
    kill(-pid, SIGKILL);
}

static bool feed_until_exit(const Child *child, Feed *feed, GPid pid, GError **error)
{
    int64_t deadline = g_get_monotonic_time() + child->timeout_ms * 1000;
    for (int pause_ms = 1; !has_exited(pid);) {
        int64_t now = g_get_monotonic_time();
        if (!stop_check(NULL))
            deadline = MIN(deadline, now + STOP_MICROSECONDS);
        if (now >= deadline)
            return stop_check(error) &&
                   fail(error, PIPE_ERROR_UNREACHABLE, "%s: the command did not finish within %" PRId64 " ms",
                        child->name, child->timeout_ms);

        /* No descriptor tells that a pipe is empty, so look again soon. */
        pause_ms = feed_more(feed) ? 1 : MIN(pause_ms + 1, LONGEST_PAUSE_MS);
        poll(&(struct pollfd){ .fd = feed->now.size > 0 ? feed->writing : -1, .events = POLLOUT }, 1, pause_ms);
    }
    return true;
}

bool child_run(const Child *child, ChildOutcome *outcome, GError **error)
{
    g_auto(Feed) feed = { -1, -1, child->input, child->last_input };
    GPid pid;
    if (!spawn(child, &feed, &pid, error))
        return false;
    g_autoptr(Lifeline) lifeline = lifeline_new(pid, error);
    bool exited = lifeline && feed_until_exit(child, &feed, pid, error);
    if (!exited)
        end_group(pid);
    if (TEMP_FAILURE_RETRY(waitpid(pid, &outcome->status, 0)) < 0)
        return exited && fail_errno(error, child->name);
    outcome->read_all = feed.writing < 0 && is_drained(&feed);
    return exited;
}
