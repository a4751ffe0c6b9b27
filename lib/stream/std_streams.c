#include "stream/std_streams.h"

#include "cli/status.h"
#include "cli/tool.h"

#include <sys/stat.h>
#include <unistd.h>

void std_streams_open_input(StdStreams *streams)
{
    streams->in = stream_reader_new(STDIN_FILENO, "stdin");
}

void std_streams_open_output(StdStreams *streams)
{
    streams->out = stream_writer_new(STDOUT_FILENO, "stdout");
}

bool std_streams_check(const StdStreams *streams, GError **error)
{
    return (!streams->in || tool_check_stream_input(error)) && (!streams->out || tool_check_stream_output(error));
}

static void sample_output(Status *status, void *writer)
{
    status->points = stream_writer_points(writer);
    status->bytes = stream_writer_bytes(writer);
}

bool stdout_is_last_stage(void)
{
    struct stat out;
    return fstat(STDOUT_FILENO, &out) == 0 && !S_ISFIFO(out.st_mode) && !S_ISSOCK(out.st_mode) &&
           !isatty(STDOUT_FILENO);
}

void std_streams_watch_output(StdStreams *streams)
{
    status_watch(sample_output, streams->out, stdout_is_last_stage());
}

int std_streams_finish(StdStreams *streams, const GError *failure)
{
    g_autofree char *origin =
        streams->in ? g_strdup(stream_reader_failed_tool(streams->in)) : g_steal_pointer(&streams->origin);
    bool shown = streams->in ? stream_reader_failure_was_shown(streams->in) : streams->shown;
    if (failure && streams->out && !isatty(STDOUT_FILENO)) {
        bool printed_here = origin || error_status(failure) < PIPE_ERROR_SIGNAL;
        stream_write_failure(streams->out, origin ? origin : tool_name(), failure, printed_here);
    }
    status_unwatch();
    g_clear_pointer(&streams->in, stream_reader_free);
    g_clear_pointer(&streams->out, stream_writer_free);
    return tool_finish(failure, origin, shown);
}
