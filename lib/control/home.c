#include "control/home.h"

#include "base/io.h"
#include "base/stop.h"
#include "base/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#define LOCK_RETRY_US (10 * G_TIME_SPAN_MILLISECOND)

Home *home_new(const char *path, GError **error)
{
    char *program = g_file_read_link("/proc/self/exe", error);
    if (!program)
        return NULL;
    g_autofree char *standard = g_build_filename(g_get_user_state_dir(), "pipectl", NULL);
    path = path ? path : g_getenv("PIPECTL_HOME");
    Home *home = g_new(Home, 1);
    *home = (Home){ g_canonicalize_filename(path && *path ? path : standard, NULL), program };
    return home;
}

void home_free(Home *home)
{
    g_free(home->path);
    g_free(home->program);
    g_free(home);
}

bool pipe_name_check(const char *name, GError **error)
{
    if (!*name || strlen(name) > LIMIT_PIPE_NAME_BYTES)
        return fail(error, PIPE_ERROR_USAGE, "a pipe's name takes 1 to %d bytes", LIMIT_PIPE_NAME_BYTES);
    return (g_utf8_validate(name, -1, NULL) && !g_regex_match_simple("\\p{Cc}", name, 0, 0)) ||
           fail(error, PIPE_ERROR_USAGE, "a pipe's name must be UTF-8 without control characters");
}

char *home_file(const Home *home, const char *file)
{
    return g_build_filename(home->path, file, NULL);
}

char *home_tool(const Home *home, const char *tool)
{
    g_autofree char *folder = g_path_get_dirname(home->program);
    return g_build_filename(folder, tool, NULL);
}

char *home_pipe_file(const Home *home, const char *name, const char *file)
{
    g_autoptr(GString) folder = g_string_new(NULL);
    for (; *name; name++)
        g_string_append_printf(folder, g_ascii_isalnum(*name) || strchr("_-", *name) ? "%c" : "%%%02X", (guchar)*name);
    return g_build_filename(home->path, "pipes", folder->str, file, NULL);
}

GPtrArray *home_list(const Home *home, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *path = home_file(home, "pipes");
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return g_steal_pointer(&names);
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    if (!folder)
        return NULL;
    for (const char *entry; (entry = g_dir_read_name(folder));) {
        g_autofree char *name = g_uri_unescape_string(entry, NULL);
        if (name && pipe_name_check(name, NULL))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    g_ptr_array_sort(names, strings_compare);
    return g_steal_pointer(&names);
}

void home_remove_files(const Home *home, const char *name, const char *prefix, const char *kept)
{
    g_autofree char *path = home_pipe_file(home, name, NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *entry; folder && (entry = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, entry, NULL);
        if (g_str_has_prefix(entry, prefix) && !(kept && g_str_has_prefix(entry, kept)))
            unlink(file);
    }
}

bool make_private_folder(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return true;
    g_autofree char *parent = g_path_get_dirname(path);
    return make_private_folder(parent, error) && (g_mkdir_with_parents(path, 0700) == 0 || fail_errno(error, path)) &&
           io_sync_parent(path, error);
}

struct EditLock {
    int fd;
};

/* One byte of one file for each pipe: a file of its own could be removed under someone who waits for it. */
static bool take_byte(int fd, const char *name, bool waits, GError **error)
{
    struct flock range = { .l_type = F_WRLCK, .l_start = (off_t)(XXH3_64bits(name, strlen(name)) >> 2), .l_len = 1 };
    while (fcntl(fd, F_OFD_SETLK, &range) != 0) {
        if (errno != EAGAIN && errno != EACCES)
            return fail_errno(error, "edit.lock");
        if (!waits)
            return fail(error, PIPE_ERROR_BUSY, "pipe %s is being changed", name);
        if (!stop_sleep(LOCK_RETRY_US, error))
            return false;
    }
    return true;
}

EditLock *edit_lock_take(const Home *home, const char *name, bool waits, GError **error)
{
    if (!make_private_folder(home->path, error))
        return NULL;
    g_autofree char *path = home_file(home, "edit.lock");
    g_autoptr(EditLock) lock = g_new(EditLock, 1);
    lock->fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    bool taken = lock->fd >= 0 ? take_byte(lock->fd, name, waits, error) : fail_errno(error, path);
    return taken ? g_steal_pointer(&lock) : NULL;
}

void edit_lock_free(EditLock *lock)
{
    if (lock->fd >= 0)
        close(lock->fd);
    g_free(lock);
}
