#include "control/launch.h"

#include "base/notice.h"
#include "base/stop.h"
#include "control/chain.h"
#include "control/presence.h"
#include "control/report.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define RUNNER_LOCK "run.lock"
#define LOOK_US (20 * G_TIME_SPAN_MILLISECOND)
#define RUNNER_LOOK_US (500 * G_TIME_SPAN_MILLISECOND)
#define SPAWN_GAP_US (2 * G_TIME_SPAN_SECOND)
/* A supervisor that takes longer than its stages may take is frozen. */
#define PATIENCE_US ((CHAIN_KILL_SECONDS + 5) * G_TIME_SPAN_SECOND)

static void enter_supervisor(void *tied)
{
    setsid();
    signal(SIGTERM, SIG_DFL); /* one that is ignored stays so */
    if (tied)
        prctl(PR_SET_PDEATHSIG, SIGTERM);
}

/* With `child` it stays ours, shares our stderr and ends with us. Without, it is detached. */
static bool spawn_supervisor(const Home *home, const char *name, GPid *child, GError **error)
{
    const char *argv[] = { home->program, "supervise", "--home", home->path, "--", name, NULL };
    g_auto(GStrv) environment = environment_without_secrets();
    GSpawnFlags flags = G_SPAWN_STDOUT_TO_DEV_NULL | (child ? G_SPAWN_DO_NOT_REAP_CHILD : G_SPAWN_STDERR_TO_DEV_NULL);
    return g_spawn_async("/", (char **)argv, environment, flags, enter_supervisor, child, child, error);
}

static bool is_settled(const Home *home, const Definition *definition, bool supervised, pid_t supervisor)
{
    if (definition->state != PIPE_RUNNING || !supervised)
        return definition->state != PIPE_RUNNING && !supervised;
    g_auto(Report) report = { 0 };
    report_load(home, definition, &report);
    return report.revision == definition->revision && (!supervisor || report.supervisor == supervisor);
}

bool launch_settle(const Home *home, const Definition *definition, GError **error)
{
    g_autofree char *lock = home_pipe_file(home, definition->name, SUPERVISOR_LOCK);
    g_autofree char *runner = home_file(home, RUNNER_LOCK);
    bool killed = false;
    for (int64_t began = g_get_monotonic_time(), spawn_due = began;;) {
        pid_t supervisor = 0;
        bool supervised = presence_is_held(lock, &supervisor);
        if (is_settled(home, definition, supervised, supervisor))
            return true;

        int64_t now = g_get_monotonic_time();
        if (now - began > 2 * PATIENCE_US)
            return fail(error, PIPE_ERROR_IO,
                        "pipe %s is stored as %s, but its supervisor does not follow; see its log", definition->name,
                        pipe_state_name(definition->state));
        if (now - began > PATIENCE_US && !killed) {
            presence_kill(lock);
            killed = true;
        }
        /* Under `pipectl run`, a pipe belongs to that service and not to our login. */
        if (!supervised && now >= spawn_due && !presence_is_held(runner, NULL)) {
            if (!spawn_supervisor(home, definition->name, NULL, error))
                return false;
            spawn_due = now + PATIENCE_US / 3;
        }
        if (!stop_sleep(LOOK_US, error))
            return false;
    }
}

typedef struct {
    GPid pid; /* 0 once reaped */
    int64_t spawn_due;
} Ward;

/* Reaps all children, which as a container's first process includes strangers. False if none is left. */
static bool reap(GHashTable *wards)
{
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        GHashTableIter each;
        g_hash_table_iter_init(&each, wards);
        for (void *name, *ward; g_hash_table_iter_next(&each, &name, &ward);) {
            if (((Ward *)ward)->pid != pid)
                continue;
            ((Ward *)ward)->pid = 0;
            if (WIFSIGNALED(status) && stop_check(NULL))
                notice(NOTICE_WARNING, "%s: its supervisor was killed", (char *)name);
        }
    }
    return pid == 0;
}

/* Whether the pipe is RUNNING. */
static bool tend(const Home *home, GHashTable *wards, const char *name)
{
    g_autoptr(Definition) definition = definition_load(home, name, NULL);
    Ward *ward = g_hash_table_lookup(wards, name);
    if (!definition || definition->state != PIPE_RUNNING) {
        if (ward && !ward->pid)
            g_hash_table_remove(wards, name);
        return false;
    }
    if (!ward)
        g_hash_table_insert(wards, g_strdup(name), ward = g_new0(Ward, 1));
    g_autofree char *lock = home_pipe_file(home, name, SUPERVISOR_LOCK);
    if (ward->pid || g_get_monotonic_time() < ward->spawn_due || presence_is_held(lock, NULL))
        return true;
    ward->spawn_due = g_get_monotonic_time() + SPAWN_GAP_US;
    g_autoptr(GError) cause = NULL;
    if (!spawn_supervisor(home, name, &ward->pid, &cause))
        notice(NOTICE_WARNING, "%s: %s", name, cause->message);
    return true;
}

static void end_wards(GHashTable *wards, bool by_signal)
{
    g_autoptr(GList) all = g_hash_table_get_values(wards);
    for (const GList *each = all; by_signal && each; each = each->next)
        if (((Ward *)each->data)->pid)
            kill(((Ward *)each->data)->pid, SIGTERM);
    for (int64_t end = g_get_monotonic_time() + PATIENCE_US; reap(wards) && g_get_monotonic_time() < end;)
        g_usleep(LOOK_US);
    for (const GList *each = all; each; each = each->next)
        if (((Ward *)each->data)->pid)
            kill(((Ward *)each->data)->pid, SIGKILL);
}

static bool prepare_run(const Home *home, const char *const *names, GError **error)
{
    g_autofree char *lock = home_file(home, RUNNER_LOCK);
    if (!*names)
        return make_private_folder(home->path, error) && presence_claim(lock, error);
    for (; *names; names++) {
        g_autoptr(Definition) definition = definition_load(home, *names, error);
        if (!definition)
            return false;
        if (definition->state != PIPE_RUNNING && !definition->finished)
            return fail(error, PIPE_ERROR_USAGE, "pipe %s is %s", *names, pipe_state_name(definition->state));
    }
    return true;
}

bool launch_run(const Home *home, const char *const *names, GError **error)
{
    if (!prepare_run(home, names, error))
        return false;
    g_autoptr(GHashTable) wards = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    bool sound = true;
    for (bool more = true; sound && more;) {
        reap(wards);
        g_autoptr(GPtrArray) all = *names ? NULL : home_list(home, error);
        sound = *names || all;
        for (guint i = 0; all && i < all->len; i++)
            tend(home, wards, all->pdata[i]);
        more = !*names;
        for (const char *const *name = names; *name; name++)
            more |= tend(home, wards, *name);
        more = more && stop_sleep(RUNNER_LOOK_US, NULL);
    }
    end_wards(wards, !sound || !stop_check(NULL));
    return sound;
}
