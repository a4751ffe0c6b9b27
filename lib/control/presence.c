#include "control/presence.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

bool presence_claim(const char *path, GError **error)
{
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return fail_errno(error, path);
    if (fcntl(fd, F_SETLK, &(struct flock){ .l_type = F_WRLCK }) == 0)
        return true;
    if (errno == EAGAIN || errno == EACCES)
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_BUSY, "%s: another process is at this work already", path);
    else
        error_set_errno(error, path);
    close(fd);
    return false;
}

bool presence_is_held(const char *path, pid_t *holder)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    struct flock lock = { .l_type = F_WRLCK };
    bool held = fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(fd);
    if (holder)
        *holder = held ? lock.l_pid : 0;
    return held;
}

void presence_kill(const char *path)
{
    pid_t before = 0, after = 0;
    int process = presence_is_held(path, &before) && before > 0 ? (int)syscall(SYS_pidfd_open, before, 0) : -1;
    if (process < 0)
        return;
    /* It held the lock before and after the descriptor was made, so the descriptor is of no other process. */
    if (presence_is_held(path, &after) && after == before)
        syscall(SYS_pidfd_send_signal, process, SIGKILL, NULL, 0);
    close(process);
}
