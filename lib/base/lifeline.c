#include "base/lifeline.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

/* A pipe that only we hold. When either end closes, the other's owner gets its I/O signal. */
struct Lifeline {
    int ends[2];
};

static bool arm(int fd, pid_t group)
{
    return fcntl(fd, F_SETOWN, -group) == 0 && fcntl(fd, F_SETSIG, SIGKILL) == 0 && fcntl(fd, F_SETFL, O_ASYNC) == 0;
}

Lifeline *lifeline_new(pid_t group, GError **error)
{
    g_autoptr(Lifeline) lifeline = g_new(Lifeline, 1);
    *lifeline = (Lifeline){ { -1, -1 } };
    bool armed =
        pipe2(lifeline->ends, O_CLOEXEC) == 0 && arm(lifeline->ends[0], group) && arm(lifeline->ends[1], group);
    return armed || fail_errno(error, "pipe") ? g_steal_pointer(&lifeline) : NULL;
}

void lifeline_cut(Lifeline *lifeline)
{
    if (lifeline->ends[0] >= 0) {
        close(lifeline->ends[0]);
        close(lifeline->ends[1]);
    }
    g_free(lifeline);
}

void lifeline_free(Lifeline *lifeline)
{
    if (lifeline->ends[0] >= 0) {
        fcntl(lifeline->ends[0], F_SETFL, 0);
        fcntl(lifeline->ends[1], F_SETFL, 0);
    }
    lifeline_cut(lifeline);
}
