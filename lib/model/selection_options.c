#include "model/selection_options.h"

const Option selection_options[] = {
    { "path", OPTION_LIST, offsetof(SelectionArguments, paths), "PATTERN",
      .help = "Select the series that match, such as 'root.plant.**'. Repeats. Default: all of both models." },
    { "exclude-path", OPTION_LIST, offsetof(SelectionArguments, excluded), "PATTERN",
      .help = "Leave out the series that match. Repeats." },
    { "database-name", OPTION_LIST, offsetof(SelectionArguments, databases), "REGEX",
      .help = "Select the databases of the table model whose whole name matches, such as 'plant.*'. Repeats." },
    { "table-name", OPTION_LIST, offsetof(SelectionArguments, tables), "REGEX",
      .help = "Select the tables whose whole name matches. Repeats." },
    { "shard", OPTION_TEXT, offsetof(SelectionArguments, shard), "I/N",
      .help = "Select only the devices of part I, from 0, of N disjoint parts. A device never changes its part." },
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
    g_autoptr(Selection) selection =
        selection_new(arguments->paths, arguments->excluded, arguments->start, arguments->end, arguments->zone, error);
    if (!selection || !selection_add_tables(selection, arguments->databases, arguments->tables, error) ||
        (arguments->shard && !shard_parse(&selection->shard, arguments->shard, error)))
        return NULL;
    selection->strict = arguments->strict;
    return g_steal_pointer(&selection);
}
