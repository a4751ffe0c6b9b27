#include "text/csv/options.h"

#include "model/path.h"
#include "model/types.h"

const Option csv_options[] = {
    { "device", OPTION_TEXT, offsetof(CsvOptions, device), "PATH",
      .help = "The device whose series the columns are; or, with a device column, the path that its names are below." },
    { "device-column", OPTION_TEXT, offsetof(CsvOptions, device_column), "COLUMN",
      .help = "The column that names each row's device. Default: one named Device." },
    { "aligned", OPTION_FLAG, offsetof(CsvOptions, aligned), .help = "Make new devices aligned." },
    { "table", OPTION_TEXT, offsetof(CsvOptions, table), "NAME",
      .help = "The table, in --database, that the rows belong to." },
    { "tag", OPTION_LIST, offsetof(CsvOptions, tags), "COLUMN", .help = "A TAG column of that table. Repeats." },
    { "attribute", OPTION_LIST, offsetof(CsvOptions, attributes), "COLUMN",
      .help = "An ATTRIBUTE column of that table. Repeats." },
    { "ignore-column", OPTION_LIST, offsetof(CsvOptions, ignored), "COLUMN",
      .help = "Leave this column out. Repeats." },
    { "type", OPTION_LIST, offsetof(CsvOptions, types), "[COLUMN=]TYPE",
      .help = "The type of a column, such as temp=FLOAT; or of all whose type would be guessed. Repeats." },
    { "null", OPTION_LIST, offsetof(CsvOptions, nulls), "WORD",
      .help = "A cell that stands for no value, such as -9999. Repeats." },
    { "time-column", OPTION_TEXT, offsetof(CsvOptions, time_column), "COLUMN",
      .help = "The column of times. Default: one with a name such as time, timestamp or date." },
    { "time-unit", OPTION_CHOICE, offsetof(CsvOptions, time_unit), TIME_UNIT_WORDS,
      .help = "The unit of times that are numbers; excel is a spreadsheet's days. Default: --precision, else the one "
              "that puts them all between 1990 and 2100." },
    { "time-format", OPTION_TEXT, offsetof(CsvOptions, time_format), "PATTERN",
      .help = "Read times by a pattern of strptime(3), in which %f is a fraction of a second." },
    { "date-order", OPTION_CHOICE, offsetof(CsvOptions, date_order), DATE_ORDER_WORDS,
      .help = "The order of year, month and day in dates such as 01/02/2024." },
    { "ambiguous-time", OPTION_CHOICE, offsetof(CsvOptions, twice), TWICE_WORDS,
      .help = "Which instant a local time means that clocks show twice. in-order takes the earlier, until the times "
              "go back." },
    { "delimiter", OPTION_TEXT, offsetof(CsvOptions, delimiter), "CHARACTER",
      .help = "What parts the cells; the words tab and space stand for those. Default: a comma, semicolon, tab or "
              "bar, as in the header." },
    { "decimal", OPTION_CHOICE, offsetof(CsvOptions, decimal), DECIMAL_WORDS,
      .help = "The decimal mark. Default: as the numbers show." },
    { "quoting", OPTION_CHOICE, offsetof(CsvOptions, quoting), CSV_QUOTING_WORDS,
      .help = "Whether text is escaped with backslashes, as by IoTDB, or by doubling quotes. Default: as the text "
              "shows." },
    { "encoding", OPTION_TEXT, offsetof(CsvOptions, encoding), "NAME",
      .help = "The text encoding, as iconv(1) names it, such as GB18030, CP1252 or UTF-16. Default: UTF-8." },
    { 0 },
};

char csv_delimiter_parse(const char *text)
{
    if (g_ascii_strcasecmp(text, "tab") == 0 || g_str_equal(text, "\\t") || g_str_equal(text, "\t"))
        return '\t';
    if (g_ascii_strcasecmp(text, "space") == 0 || g_str_equal(text, " "))
        return ' ';
    return g_ascii_ispunct(text[0]) && !text[1] && !strchr("\"`\\", text[0]) ? text[0] : '\0';
}

static bool check_device(const char *device, GError **error)
{
    g_autofree char *path = path_parse(device, error);
    return path || fail_within(error, "--device");
}

bool csv_options_check(const CsvOptions *options, GError **error)
{
    if (options->table && (options->device || options->device_column))
        return fail(error, PIPE_ERROR_USAGE, "--table and --device are for different data models; give one");
    if (options->table && !(*options->table && g_utf8_validate(options->table, -1, NULL)))
        return fail(error, PIPE_ERROR_USAGE, "--table takes a name in UTF-8");
    if (options->delimiter && !csv_delimiter_parse(options->delimiter))
        return fail(error, PIPE_ERROR_USAGE, "--delimiter takes one sign other than a quote, or tab or space, not '%s'",
                    options->delimiter);
    if (options->time_format && !strchr(options->time_format, '%'))
        return fail(error, PIPE_ERROR_USAGE,
                    "--time-format takes a pattern such as '%%Y%%m%%d%%H%%M'; the unit of numbers is --time-unit");
    for (const char **rule = options->types; rule && *rule; rule++) {
        DataType type;
        if (!type_parse(strrchr(*rule, '=') ? strrchr(*rule, '=') + 1 : *rule, &type))
            return fail(error, PIPE_ERROR_USAGE,
                        "--type %s: the types are BOOLEAN, INT32, INT64, FLOAT, DOUBLE, TEXT, STRING, TIMESTAMP, DATE "
                        "and BLOB",
                        *rule);
    }
    return !options->device || check_device(options->device, error);
}
