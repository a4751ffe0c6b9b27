#include "stage/from_jsonl.h"

#include "stage/filter.h"
#include "stage/match.h"
#include "text/jsonl/reader.h"

#include <fcntl.h>
#include <unistd.h>

#define SCHEME "jsonl:"

bool address_is_jsonl(const char *address)
{
    return g_str_has_prefix(address, SCHEME);
}

/* Leaves the last stream's end to the caller. */
static bool pass_frames(Stage *stage, JsonlReader *in, StdStreams *streams, GError **error)
{
    for (bool end_due = false;;) {
        g_autoptr(Frame) frame = NULL;
        bool read = jsonl_read(in, &frame, error);
        if (read && !frame)
            return true;
        if (end_due && !stream_write_end_before_more(streams->out, read ? error : NULL) && read)
            return false;
        if (!read) {
            streams->origin = g_strdup(jsonl_reader_failed_tool(in));
            streams->shown = jsonl_reader_failure_was_shown(in);
            return false;
        }
        end_due = frame->kind == FRAME_END;
        if (!end_due && !stage->pass(stage, frame, streams->out, error))
            return false;
    }
}

bool jsonl_extract(const char *address, const Selection *selection, Precision precision, StdStreams *streams,
                   GError **error)
{
    const char *path = address + strlen(SCHEME);
    if (!*path)
        return fail(error, PIPE_ERROR_USAGE, SCHEME " takes a file, or - for stdin");
    bool from_stdin = g_str_equal(path, "-");
    int fd = from_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(error, path);

    const char *name = from_stdin ? "stdin" : path;
    g_autoptr(JsonlReader) in = jsonl_reader_new(fd, name, precision);
    g_autoptr(GPtrArray) no_renames = g_ptr_array_new();
    g_autoptr(Filter) filter = filter_new(selection, no_renames);
    Match match = match_around(filter_stage(filter), selection);
    bool whole = pass_frames(&match.stage, in, streams, error) && match_check(&match, name, error) &&
                 stream_write_end(streams->out, error);
    if (!from_stdin)
        close(fd);
    return whole;
}
