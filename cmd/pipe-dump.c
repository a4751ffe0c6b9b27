#include "cli/status.h"
#include "cli/tool.h"
#include "stream/std_streams.h"
#include "text/dump.h"

#include <unistd.h>

static int format;
static Dump *(*const formats[])(void) = { dump_points_new, dump_summary_new, dump_jsonl_new };

static const Option options[] = {
    { "format", OPTION_CHOICE, 0, "points|summary|jsonl",
      .help = "points: a line of series,time,type,value for each point. summary: what the stream holds, without "
              "decoding it. jsonl: the whole stream as JSON lines, which pipe-extract jsonl:- reads back. Default: "
              "points." },
    { 0 },
};

static const Command command = {
    .operands = "<STREAM",
    .description = "Write a stream as text.",
    .groups = (const OptionGroup[]){ { "Output", options, &format }, { 0 } },
};

static void sample(Status *status, void *context)
{
    const Dump *dump = context;
    status->points = dump->points;
    status->bytes = dump->bytes;
}

static bool run(const StdStreams *streams, GError **error)
{
    if (!std_streams_check(streams, error))
        return false;
    g_autoptr(Dump) dump = formats[format]();
    status_watch(sample, dump, stdout_is_last_stage());
    bool whole = dump_run(dump, streams->in, STDOUT_FILENO, error);
    status_unwatch();
    return whole;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    StdStreams streams = { 0 };
    std_streams_open_input(&streams);
    if (tool_start("pipe-dump", &command, argc, argv, &error))
        run(&streams, &error);
    return std_streams_finish(&streams, error);
}
