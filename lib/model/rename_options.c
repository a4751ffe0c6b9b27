#include "model/rename_options.h"

#include "model/rename.h"
#include "model/rename_map.h"

const Option rename_options[] = {
    { "rename", OPTION_LIST, offsetof(RenameArguments, paths), "OLD=NEW",
      .help = "The selected series at or below the path OLD go to NEW. Repeats; the longest OLD that holds a series "
              "applies." },
    { "rename-database", OPTION_LIST, offsetof(RenameArguments, databases), "OLD=NEW",
      .help = "The selected tables of the database OLD go to NEW; with =NEW, those that name no database. Repeats." },
    { "rename-table", OPTION_LIST, offsetof(RenameArguments, tables), "OLD=NEW",
      .help = "The table OLD of each selected database is named NEW. Repeats." },
    { "rename-file", OPTION_LIST, offsetof(RenameArguments, files), "FILE",
      .help = "Read renames from FILE, an old and a new path a line, as in CSV. Repeats." },
    { "rename-file-encoding", OPTION_TEXT, offsetof(RenameArguments, encoding), "NAME",
      .help = "The text encoding of those files, such as GBK or UTF-16. Default: UTF-8." },
    { 0 },
};

GPtrArray *renames_from_arguments(const RenameArguments *arguments, GError **error)
{
    g_autoptr(GPtrArray) renames = renames_parse(arguments->paths, error);
    bool sound = renames && renames_add_tables(renames, arguments->databases, arguments->tables, error);
    for (const char **file = arguments->files; sound && file && *file; file++)
        sound = rename_map_load(*file, arguments->encoding, renames, error);
    return sound ? g_steal_pointer(&renames) : NULL;
}
