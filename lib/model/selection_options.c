#include "model/selection_options.h"

const Option selection_options[] = {
    { "path", OPTION_LIST, offsetof(SelectionArguments, paths), "PATTERN",
      .help = "Select the series that match, such as 'root.plant.**'. Repeats. Default: all." },
    { "exclude-path", OPTION_LIST, offsetof(SelectionArguments, excluded), "PATTERN",
      .help = "Leave out the series that match. Repeats." },
    { "start-time", OPTION_TEXT, offsetof(SelectionArguments, start), "TIME",
      .help = "The first time to select: ISO 8601, an integer in the source's precision, or a form such as -7d or "
              "yesterday." },
    { "end-time", OPTION_TEXT, offsetof(SelectionArguments, end), "TIME",
      .help = "The last time to select. A date stands for that whole day." },
    { "time-zone", OPTION_TEXT, offsetof(SelectionArguments, zone), "ZONE",
      .help = "The zone of times that have no offset, such as Asia/Shanghai or +08:00. Default: the local one." },
    { "strict", OPTION_BOOLEAN, offsetof(SelectionArguments, strict), "true|false",
      .help = "With false, a page across an end of the time range passes whole and is not decoded. Default: true." },
    { 0 },
};

Selection *selection_from_arguments(const SelectionArguments *arguments, GError **error)
{
    Selection *selection =
        selection_new(arguments->paths, arguments->excluded, arguments->start, arguments->end, arguments->zone, error);
    if (selection)
        selection->strict = arguments->strict;
    return selection;
}
