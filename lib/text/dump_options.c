#include "text/dump_options.h"

const Option dump_options[] = {
    { "time-format", OPTION_TEXT, offsetof(DumpOptions, time_format), "FORMAT",
      .help = "iso; integer, in the stream's precision; s, ms, us or ns since 1970; or a pattern such as '%F %T'. "
              "Default: iso for csv, ns for line, integer for points." },
    { "time-zone", OPTION_TEXT, offsetof(DumpOptions, zone), "ZONE",
      .help = "The zone in which dates are written, such as Asia/Shanghai or +08:00. Default: UTC." },
    { "layout", OPTION_CHOICE, offsetof(DumpOptions, layout), "device|series",
      .help = "For csv: a row for each device and time, or a row for each time and a column for each series. Default: "
              "device, unless one name has two types." },
    { "quoting", OPTION_CHOICE, offsetof(DumpOptions, quoting), CSV_QUOTING_WORDS,
      .help = "For csv: write commas, quotes and line ends in text as IoTDB's ImportData reads them, or as other "
              "programs do. Default: iotdb." },
    { "header-types", OPTION_CHOICE, offsetof(DumpOptions, header_types), "false|true",
      .help = "For csv: whether the header gives each column's type. Default: true, but false for a single table, as "
              "ImportData needs it." },
    { "skip-unfit", OPTION_FLAG, offsetof(DumpOptions, skip_unfit),
      .help = "For line: leave out and count the points that line protocol cannot hold, such as NaN, and do not "
              "fail." },
    { 0 },
};

bool dump_options_check(const DumpOptions *options, const char *format, GError **error)
{
    bool csv = g_str_equal(format, "csv"), line = g_str_equal(format, "line"), points = g_str_equal(format, "points");
    const char *unfit = options->time_format && !(csv || line || points) ? "time-format"
                        : options->zone && !(csv || points)              ? "time-zone"
                        : options->layout >= 0 && !csv                   ? "layout"
                        : options->quoting >= 0 && !csv                  ? "quoting"
                        : options->header_types >= 0 && !csv             ? "header-types"
                        : options->skip_unfit && !line                   ? "skip-unfit"
                                                                         : NULL;
    return !unfit || fail(error, PIPE_ERROR_USAGE, "--%s does not apply to --format %s", unfit, format);
}
