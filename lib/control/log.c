#include "control/log.h"

#include "base/io.h"
#include "base/limits.h"
#include "base/stop.h"
#include "base/strings.h"
#include "control/pairs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOG_FILE_BYTES MIB
#define FOLLOW_PAUSE_US (200 * G_TIME_SPAN_MILLISECOND)

char *moment_text(gint64 unix_ms)
{
    g_autoptr(GDateTime) clock = g_date_time_new_from_unix_local(unix_ms / 1000);
    g_autofree char *seconds = clock ? g_date_time_format(clock, "%Y-%m-%dT%H:%M:%S") : g_strdup("?");
    return g_strdup_printf("%s.%03d", seconds, (int)(unix_ms % 1000));
}

void log_append(const Home *home, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *now = moment_text(g_get_real_time() / 1000), *safe = printable(message);
    g_autofree char *line = g_strconcat(now, " ", safe, "\n", NULL);

    g_autofree char *path = home_pipe_file(home, name, LOG_FILE), *old = home_pipe_file(home, name, OLD_LOG_FILE);
    struct stat file;
    if (stat(path, &file) == 0 && (size_t)file.st_size + strlen(line) > LOG_FILE_BYTES)
        rename(path, old);
    int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return;
    io_write(fd, path, bytes_of_string(line), NULL);
    close(fd);
}

static bool copy_rest(int fd, const char *path, int out, GError **error)
{
    uint8_t buffer[16 * KIB];
    for (size_t got = sizeof buffer; got == sizeof buffer;)
        if (!io_read(fd, path, buffer, sizeof buffer, &got, error) ||
            !io_write(out, "stdout", (Bytes){ buffer, got }, error))
            return false;
    return true;
}

static bool is_still_at(int fd, const char *path)
{
    struct stat open_file, named;
    return fstat(fd, &open_file) == 0 && stat(path, &named) == 0 && open_file.st_ino == named.st_ino;
}

/* If it `follows`, until another file has taken the name. */
static bool copy_file(const char *path, int out, bool follows, GError **error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT ? stop_sleep(follows ? FOLLOW_PAUSE_US : 0, error) : fail_errno(error, path);
    bool sound = true;
    for (bool more = true; sound && more;) {
        more = follows && is_still_at(fd, path);
        sound = copy_rest(fd, path, out, error) && stop_sleep(more ? FOLLOW_PAUSE_US : 0, error);
    }
    close(fd);
    return sound;
}

bool log_copy(const Home *home, const char *name, int out, bool follows, GError **error)
{
    g_autofree char *path = home_pipe_file(home, name, LOG_FILE), *old = home_pipe_file(home, name, OLD_LOG_FILE);
    bool sound = copy_file(old, out, false, error);
    do
        sound = sound && copy_file(path, out, follows, error);
    while (sound && follows);
    return sound;
}
