#include "cli/tool.h"

#include "base/limits.h"
#include "base/stop.h"
#include "cli/completion.h"
#include "cli/status.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    bool verbose, help, version;
    int64_t status_fd;
} Common;

static const Option common_options[] = {
    { "verbose", OPTION_FLAG, offsetof(Common, verbose), .letter = 'v',
      .help = "Print retries and a closing summary, also when stderr is no terminal." },
    { "status-fd", OPTION_INTEGER, offsetof(Common, status_fd), "N", .least = 1, .most = 1023,
      .help = "Write the status to descriptor N as JSON lines, twice a second and at the end." },
    { "help", OPTION_FLAG, offsetof(Common, help), .letter = 'h', .help = "Print the options." },
    { "version", OPTION_FLAG, offsetof(Common, version), .help = "Print the version." },
    { 0 },
};

static Common common = { .status_fd = -1 };
static const char *current_name;

static G_NORETURN void print_and_exit(const char *text)
{
    exit(fputs(text, stdout) < 0 || fflush(stdout) != 0 ? PIPE_ERROR_IO : 0);
}

/* Else a checkpoint or a socket would take the number, and get the messages. Each still fails as a closed one does. */
static void reserve_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

/* Before 2.76, GLib has an allocator of its own, which scatters objects more the longer a run lasts: at a million
 * series, pipe-send takes half as long again. It can only be turned off before GLib's constructor runs. */
static void allocate_with_malloc(void)
{
    G_GNUC_BEGIN_IGNORE_DEPRECATIONS
    g_slice_set_config(G_SLICE_CONFIG_ALWAYS_MALLOC, true);
    G_GNUC_END_IGNORE_DEPRECATIONS
}

__attribute__((section(".preinit_array"), used)) static void (*const before_constructors)(void) = allocate_with_malloc;

static void prepare_process(void)
{
    reserve_standard_descriptors();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* a size limit then fails the write, as a full disk does */
    stop_on_signals();

    /* Frames are a MiB or so. Reusing their memory saves a page fault for every 4 KiB that passes. */
    mallopt(M_MMAP_THRESHOLD, 4 * MIB);
    mallopt(M_TRIM_THRESHOLD, 16 * MIB);
}

static bool check_operands(const Command *command, const char *const *operands, GError **error)
{
    size_t count = g_strv_length((GStrv)operands);
    if (count < command->least_operands)
        return fail(error, PIPE_ERROR_USAGE, "missing operand; usage: %s [OPTION]... %s", current_name,
                    command->operands);
    if (count > command->most_operands)
        return fail(error, PIPE_ERROR_USAGE, "too many operands (%s); usage: %s [OPTION]... %s",
                    strstr(command->operands, "<STREAM") ? "a stream comes on stdin" : "a pattern with * needs quotes",
                    current_name, command->operands);
    return true;
}

const char *const *tool_start(const char *name, const Command *command, int argc, char **argv, GError **error)
{
    current_name = name;
    g_autoptr(GArray) groups = g_array_new(true, false, sizeof(OptionGroup));
    for (const OptionGroup *group = command->groups; group->title; group++)
        g_array_append_vals(groups, group, 1);
    OptionGroup shared = { "Messages", common_options, &common };
    g_array_append_val(groups, shared);
    Command whole = *command;
    whole.groups = &g_array_index(groups, OptionGroup, 0);

    if (argc == 2 && g_str_equal(argv[1], "--help=manual")) /* the build splices this into the man page */
        print_and_exit(options_manual(&whole));
    if (completion_is_asked(argc, argv))
        print_and_exit(completion_answer(&whole, argc, argv));
    const char *const *operands = options_parse(&whole, argc, argv, error);
    if (operands && common.help)
        print_and_exit(options_help(&whole, name));
    if (operands && common.version)
        print_and_exit(g_strdup_printf("%s (tspipe) %s\n", name, TSPIPE_VERSION));

    /* Before anything is opened, which could take that number. */
    bool status_open = common.status_fd < 0 || fcntl((int)common.status_fd, F_GETFD) >= 0;
    status_init(&(StatusOptions){ name, common.verbose, status_open ? (int)common.status_fd : -1 });
    prepare_process();
    if (operands && !status_open) {
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_USAGE, "--status-fd %d: that descriptor is not open",
                    (int)common.status_fd);
        return NULL;
    }
    return operands && check_operands(command, operands, error) ? operands : NULL;
}

const char *tool_name(void)
{
    return current_name;
}

bool tool_is_verbose(void)
{
    return common.verbose;
}

bool tool_check_stream_output(GError **error)
{
    return !isatty(STDOUT_FILENO) ||
           fail(error, PIPE_ERROR_USAGE,
                "stdout is a terminal: pipe the stream into pipe-send or pipe-dump, or to a file");
}

bool tool_check_stream_input(GError **error)
{
    return !isatty(STDIN_FILENO) ||
           fail(error, PIPE_ERROR_USAGE, "stdin is a terminal: give it a stream, from pipe-extract or a file");
}

int tool_finish(const GError *failure, const char *origin, bool shown)
{
    int status = failure ? error_status(failure) : 0;
    /* A reader that has gone has said why, or, like head(1), has had enough; and whoever sent a signal knows of it. */
    bool signalled = !origin && status > PIPE_ERROR_SIGNAL;
    if (failure && !shown && origin)
        status_print("the stream ends in a failure of %s: %s", origin, failure->message);
    else if (failure && !shown && !signalled)
        status_print("%s", failure->message);
    status_finish(failure);

    if (signalled) {
        signal(status - PIPE_ERROR_SIGNAL, SIG_DFL);
        raise(status - PIPE_ERROR_SIGNAL);
    }
    return status;
}
