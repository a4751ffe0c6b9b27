#include "cli/tool.h"
#include "model/rename_options.h"
#include "model/selection_options.h"
#include "stage/filter.h"
#include "stream/std_streams.h"

static SelectionArguments selected = SELECTION_ARGUMENTS_DEFAULT;
static RenameArguments renamed;

static const Command command = {
    .operands = "<STREAM >STREAM",
    .description = "Select and rename the points of a stream. Pages are copied; only those across an end of the time "
                   "range are decoded.",
    .groups = (const OptionGroup[]){ { "Selection", selection_options, &selected },
                                     { "Renaming", rename_options, &renamed },
                                     { 0 } },
};

static bool run(StdStreams *streams, GError **error)
{
    g_autoptr(Selection) selection = selection_from_arguments(&selected, error);
    g_autoptr(GPtrArray) renames = selection ? renames_from_arguments(&renamed, error) : NULL;
    if (!renames || !std_streams_check(streams, error))
        return false;

    g_autoptr(Filter) filter = filter_new(selection, renames);
    std_streams_watch_output(streams);
    return stage_run(filter_stage(filter), streams->in, streams->out, NULL, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    StdStreams streams = { 0 };
    std_streams_open_input(&streams);
    std_streams_open_output(&streams);
    if (tool_start("pipe-filter", &command, argc, argv, &error))
        run(&streams, &error);
    return std_streams_finish(&streams, error);
}
