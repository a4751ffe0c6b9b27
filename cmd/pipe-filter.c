#include "cli/tool.h"
#include "model/rename_options.h"
#include "model/selection_options.h"
#include "stage/match.h"
#include "stage/processors.h"
#include "stream/std_streams.h"

static SelectionArguments selected = SELECTION_ARGUMENTS_DEFAULT;
static RenameArguments renamed;
static ProcessorArguments processed = PROCESSOR_ARGUMENTS_DEFAULT;

static const Command command = {
    .operands = "<STREAM >STREAM",
    .description = "Select, rename, convert, sample and aggregate the points of a stream. Selecting and renaming copy "
                   "pages, and decode only those across an end of the time range.",
    .groups = (const OptionGroup[]){ { "Selection", selection_options, &selected },
                                     { "Renaming", rename_options, &renamed },
                                     { "Renaming by regular expression", substitute_options, &processed },
                                     { "Values and times", value_options, &processed },
                                     { "Sampling and aggregating", reduce_options, &processed },
                                     { 0 } },
};

static bool run(StdStreams *streams, GError **error)
{
    g_autoptr(Selection) selection = selection_from_arguments(&selected, error);
    g_autoptr(GPtrArray) renames = selection ? renames_from_arguments(&renamed, error) : NULL;
    g_autoptr(Stage) stage = renames ? processors_new(&processed, selection, renames, error) : NULL;
    if (!stage || !std_streams_check(streams, error))
        return false;

    std_streams_watch_output(streams);
    return stage_run_matching(stage, selection, streams->in, streams->out, error);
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
