#include "cli/status.h"
#include "cli/tool.h"
#include "stream/std_streams.h"
#include "text/dump.h"

#include <unistd.h>

static int format;
static const char *const formats[] = { "points", "csv", "line", "jsonl", "summary" };
static DumpOptions text = DUMP_OPTIONS_DEFAULT;

static const Option options[] = {
    { "format", OPTION_CHOICE, 0, "points|csv|line|jsonl|summary",
      .help =
          "points: a line of series,time,type,value for each point. csv: rows for IoTDB's ImportData and "
          "for spreadsheets. line: InfluxDB's line protocol. jsonl: the whole stream as JSON lines, which "
          "pipe-extract jsonl:- reads back. summary: what the stream holds, without decoding it. Default: points." },
    { 0 },
};

static const Command command = {
    .operands = "<STREAM",
    .description = "Write a stream as text.",
    .groups = (const OptionGroup[]){ { "Output", options, &format }, { "Text", dump_options, &text }, { 0 } },
};

static void sample(Status *status, void *context)
{
    const Dump *dump = context;
    status->points = dump->points;
    status->bytes = dump->bytes;
}

static bool run(const StdStreams *streams, GError **error)
{
    g_autoptr(Dump) dump = dump_new(formats[format], &text, error);
    if (!dump || !std_streams_check(streams, error))
        return false;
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
