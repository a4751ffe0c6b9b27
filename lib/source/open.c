/* Which kind of source an address names. */
#include "source/csv.h"
#include "source/data_dir.h"
#include "source/files.h"
#include "source/query/query_source.h"

static bool check_paths(const char *const *addresses, const SourceOptions *options, GError **error)
{
    for (const char *const *address = addresses; *address; address++) {
        if (address_is_server(*address))
            return fail(error, PIPE_ERROR_USAGE, "a server must be the only source; part its nodes with commas");
        g_autofree char *scheme = strstr(*address, "://") ? g_uri_parse_scheme(*address) : NULL;
        if (scheme && !g_file_test(*address, G_FILE_TEST_EXISTS))
            return fail(error, PIPE_ERROR_USAGE, "unknown kind of source %s://: use iotdb://, iotdbs:// or a path",
                        scheme);
        if (g_str_has_prefix(*address, "tsfile:") && !g_file_test(*address, G_FILE_TEST_EXISTS))
            return fail(error, PIPE_ERROR_USAGE, "%s: TsFiles are read by their path alone, without tsfile:", *address);
        if (g_regex_match_simple("\\.csv\\z", *address, G_REGEX_CASELESS, 0) &&
            g_file_test(*address, G_FILE_TEST_IS_REGULAR))
            return fail(error, PIPE_ERROR_USAGE, "a path is read as TsFiles; for CSV, give csv:%s", *address);
    }
    return !options->data_dir ||
           fail(error, PIPE_ERROR_USAGE, "--data-dir goes with the address of the server that runs in that directory");
}

static bool check_server(const SourceOptions *options, GError **error)
{
    if (options->database)
        return fail(error, PIPE_ERROR_USAGE,
                    "--database is for files that name none; --database-name selects among those of a server");
    if (options->local_only && !options->data_dir)
        return fail(error, PIPE_ERROR_USAGE,
                    "--forwarding-pipe-requests=false needs --data-dir: only a server's sealed files record that a "
                    "pipe wrote them");
    return options->data_dir || !options->sealed_only ||
           fail(error, PIPE_ERROR_USAGE, "--sealed-only needs --data-dir: a query cannot tell sealed rows from others");
}

Source *source_open(const char *const *addresses, const SourceOptions *options, GError **error)
{
    if (options->led_only && !options->data_dir) {
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_USAGE, "--regions led needs the --data-dir of a running DataNode");
        return NULL;
    }
    for (const char *const *address = addresses; *address; address++)
        if (address_is_csv(*address))
            return csv_source_open(addresses, options, error);
    const Option *unfit = options_first_given(csv_options, NULL);
    if (unfit && options->csv) {
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_USAGE, "--%s applies only to a source of the form csv:FILE",
                    unfit->name);
        return NULL;
    }
    if (addresses[1] || !address_is_server(addresses[0]))
        return check_paths(addresses, options, error) ? files_source_open(addresses, options, error) : NULL;

    g_autoptr(Address) address = check_server(options, error) ? address_parse(addresses[0], error) : NULL;
    if (!address)
        return NULL;
    return (options->data_dir ? data_dir_source_open : query_source_open)(address, options, error);
}
