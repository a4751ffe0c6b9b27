#include "model/rename_options.h"

#include "model/rename.h"

const Option rename_options[] = {
    { "rename", OPTION_LIST, offsetof(RenameArguments, paths), "OLD=NEW",
      .help = "The selected series at or below the path OLD go to NEW. Repeats; the longest OLD that holds a series "
              "applies." },
    { "rename-database", OPTION_LIST, offsetof(RenameArguments, databases), "OLD=NEW",
      .help = "The selected tables of the database OLD go to NEW; with =NEW, those that name no database. Repeats." },
    { "rename-table", OPTION_LIST, offsetof(RenameArguments, tables), "OLD=NEW",
      .help = "The table OLD of each selected database is named NEW. Repeats." },
    { 0 },
};

GPtrArray *renames_from_arguments(const RenameArguments *arguments, GError **error)
{
    g_autoptr(GPtrArray) renames = renames_parse(arguments->paths, error);
    bool sound = renames && renames_add_tables(renames, arguments->databases, arguments->tables, error);
    return sound ? g_steal_pointer(&renames) : NULL;
}
