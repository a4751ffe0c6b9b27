#include "control/script.h"

#include "base/io.h"
#include "base/notice.h"
#include "control/execute.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool run_all(const Home *home, const GPtrArray *statements, int out, GError **error)
{
    for (guint i = 0; i < statements->len; i++) {
        g_autoptr(GString) shown = g_string_new(NULL);
        if (!statement_execute(home, statements->pdata[i], shown, error))
            return statements->len > 1 && fail_within(error, "statement %u", i + 1);
        if (!io_write(out, "stdout", bytes_of_string(shown->str), error))
            return false;
    }
    return true;
}

bool script_run(const Home *home, const char *text, size_t size, int out, GError **error)
{
    g_autoptr(GPtrArray) statements = statements_parse(text, size, NULL, error);
    return statements && run_all(home, statements, out, error);
}

bool script_run_file(const Home *home, const char *path, int out, GError **error)
{
    int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
    if (fd < 0)
        return fail_errno(error, path);
    const char *name = path ? path : "stdin";
    g_autofree char *text = g_malloc(LIMIT_SCRIPT_BYTES + 1);
    size_t size = 0;
    bool got = io_read(fd, name, text, LIMIT_SCRIPT_BYTES + 1, &size, error);
    if (path)
        close(fd);
    return got && (script_run(home, text, size, out, error) || fail_within(error, "%s", name));
}

/* The line is empty at the end of the input. */
static bool read_line(GString *line, GError **error)
{
    for (char c = 0; c != '\n';) {
        size_t got;
        if (!io_read(STDIN_FILENO, "stdin", &c, 1, &got, error))
            return false;
        if (got == 0)
            break;
        g_string_append_c(line, c);
    }
    return true;
}

bool script_converse(const Home *home, int out, GError **error)
{
    g_autoptr(GString) pending = g_string_new(NULL);
    for (bool ended = false; !ended;) {
        g_autoptr(GString) line = g_string_new(NULL);
        if (!io_write(out, "stdout", bytes_of_string(pending->len ? "      -> " : "pipectl> "), error) ||
            !read_line(line, error))
            return false;
        ended = line->len == 0;
        if (!pending->len && g_regex_match_simple("^\\s*(quit|exit)\\s*;?\\s*$", line->str, G_REGEX_CASELESS, 0))
            return true;
        g_string_append_len(pending, line->str, (gssize)line->len);

        bool open_ended;
        g_autoptr(GError) cause = NULL;
        g_autoptr(GPtrArray) statements = statements_parse(pending->str, pending->len, &open_ended, &cause);
        /* An ALTER may go on in the next line, so it takes a semicolon or an empty line to end one. */
        if (open_ended && !ended && !(statements && line->len == 1))
            continue;
        if (!statements || !run_all(home, statements, out, &cause))
            notice(NOTICE_WARNING, "%s", cause->message);
        g_string_truncate(pending, 0);
    }
    return io_write(out, "stdout", bytes_of_string("\n"), error);
}
