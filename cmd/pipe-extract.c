#include "cli/tool.h"
#include "iotdb/connect_options.h"
#include "model/selection_options.h"
#include "source/extract/extract.h"
#include "stream/std_streams.h"

typedef struct {
    const char *data_dir;
    bool sealed_only;
    int precision;
} Arguments;

static Arguments given = { .precision = -1 };
static SelectionArguments selected = SELECTION_ARGUMENTS_DEFAULT;
static ConnectArguments connection = CONNECT_ARGUMENTS_DEFAULT;

static const Option source_options[] = {
    { "data-dir", OPTION_TEXT, offsetof(Arguments, data_dir), "DIR",
      .help = "Flush the server and copy pages from its files in DIR, the folder that holds datanode. This is the "
              "fastest way." },
    { "sealed-only", OPTION_FLAG, offsetof(Arguments, sealed_only),
      .help = "Read a running server's sealed files as they are, without the rows that it has not flushed." },
    { "precision", OPTION_CHOICE, offsetof(Arguments, precision), "ms|us|ns",
      .help = "The unit of the times in TsFiles, which do not record it." },
    { 0 },
};

static const Command command = {
    .operands = "SOURCE... >STREAM",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .description = "Write the points of SOURCE as a stream. SOURCE is a server, iotdb://[USER@]HOST[:PORT][,HOST:PORT]"
                   "... or iotdbs:// for TLS; or TsFiles, folders of them, and data directories of stopped servers.",
    .groups = (const OptionGroup[]){ { "Source", source_options, &given },
                                     { "Selection", selection_options, &selected },
                                     { "Connection", connect_options, &connection },
                                     { 0 } },
};

static bool run(const char *const *addresses, StdStreams *streams, GError **error)
{
    g_autoptr(Selection) selection = selection_from_arguments(&selected, error);
    ExtractOptions options = {
        .addresses = addresses,
        .source = {
            .selection = selection,
            .data_dir = given.data_dir,
            .sealed_only = given.sealed_only,
            .precision = (Precision)(PRECISION_MS + given.precision),
        },
    };
    if (!selection || !connect_options_from_arguments(&connection, &options.source.connect, error) ||
        !std_streams_check(streams, error))
        return false;
    std_streams_watch_output(streams);
    return extract_run(&options, streams->out, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    StdStreams streams = { 0 };
    std_streams_open_output(&streams);
    const char *const *operands = tool_start("pipe-extract", &command, argc, argv, &error);
    if (operands)
        run(operands, &streams, &error);
    return std_streams_finish(&streams, error);
}
