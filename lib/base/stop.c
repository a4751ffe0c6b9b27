#include "base/stop.h"

#include <errno.h>
#include <glib-unix.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_int received;
static int wake[2] = { -1, -1 };

static void note_signal(int number)
{
    int saved = errno;
    received = number;
    ssize_t written = write(wake[1], "", 1);
    (void)written; /* the pipe is empty, so one byte always fits */
    errno = saved;
}

void stop_on_signals(void)
{
    if (!g_unix_open_pipe(wake, FD_CLOEXEC, NULL))
        return; /* the signals then kill, which loses no confirmed progress either */

    static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
    struct sigaction action = { .sa_handler = note_signal, .sa_flags = (int)SA_RESETHAND };
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction inherited;
        sigaction(numbers[i], NULL, &inherited);
        if (inherited.sa_handler != SIG_IGN) /* nohup and background jobs ask for that */
            sigaction(numbers[i], &action, NULL);
    }
}

bool stop_check(GError **error)
{
    int number = received;
    return !number || fail(error, PIPE_ERROR_SIGNAL + number, "stopped by SIG%s", sigabbrev_np(number));
}

int stop_fd(void)
{
    return wake[0];
}

bool stop_sleep(int64_t microseconds, GError **error)
{
    struct pollfd stop = { .fd = stop_fd(), .events = POLLIN };
    struct timespec pause = { microseconds / G_USEC_PER_SEC, microseconds % G_USEC_PER_SEC * 1000 };
    if (microseconds > 0)
        ppoll(&stop, 1, &pause, NULL);
    return stop_check(error);
}
