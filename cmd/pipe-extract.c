#include "cli/status.h"
#include "cli/tilde.h"
#include "cli/tool.h"
#include "iotdb/connect_options.h"
#include "model/rename.h"
#include "model/selection_options.h"
#include "source/extract/extract.h"
#include "source/extract/outage.h"
#include "source/listen/listen.h"
#include "stage/from_jsonl.h"
#include "stream/std_streams.h"

#include <math.h>

#define STREAMING_POLL_SECONDS 0.5
#define BATCH_POLL_SECONDS 5.0

typedef struct {
    const char *data_dir, *database;
    bool sealed_only, forwarding;
    int regions;
    int precision;

    const char *checkpoint, *inclusion, *exclusion;
    double reread_percent;
    Intervals intervals;

    bool follow, streaming;
    double poll_seconds, sweep_seconds, sweep_percent;
} Arguments;

static Arguments given = {
    .forwarding = true,
    .precision = -1,
    .reread_percent = 2,
    .streaming = true,
    .sweep_seconds = 60,
    .sweep_percent = 30,
};
static SelectionArguments selected = SELECTION_ARGUMENTS_DEFAULT;
static CsvOptions csv = CSV_OPTIONS_DEFAULT;
static ConnectArguments connection = CONNECT_ARGUMENTS_DEFAULT;
static ListenArguments listening = LISTEN_ARGUMENTS_DEFAULT;

static const Option source_options[] = {
    { "data-dir", OPTION_TEXT, offsetof(Arguments, data_dir), "DIR",
      .help = "Flush the server and copy pages from its files in DIR, the folder that holds datanode. This is the "
              "fastest way." },
    { "regions", OPTION_CHOICE, offsetof(Arguments, regions), "all|led",
      .help = "With led, --data-dir reads only the regions that its DataNode leads, for one pipe on each DataNode. "
              "Default: all." },
    { "sealed-only", OPTION_FLAG, offsetof(Arguments, sealed_only),
      .help = "Read a running server's sealed files as they are, without the rows that it has not flushed." },
    { "precision", OPTION_CHOICE, offsetof(Arguments, precision), "ms|us|ns",
      .help = "The unit of the times in TsFiles, which do not record it, or in text that does not say." },
    { "database", OPTION_TEXT, offsetof(Arguments, database), "NAME",
      .help =
          "The database of the tables in CSV files, or in TsFiles outside a data directory, which do not record it." },
    { "forwarding-pipe-requests", OPTION_BOOLEAN, offsetof(Arguments, forwarding), "true|false",
      .help = "With false, leave out the sealed files that hold only what pipes wrote. Needs --data-dir. Default: "
              "true." },
    { 0 },
};

static const Option change_options[] = {
    { "checkpoint", OPTION_TEXT, offsetof(Arguments, checkpoint), "FILE",
      .help = "Write only what is new, late or overwritten since pipe-send --checkpoint FILE last recorded." },
    { "inclusion", OPTION_TEXT, offsetof(Arguments, inclusion), "LIST",
      .help = "What to carry: all, data, data.insert, data.delete, schema, schema.database, schema.timeseries, "
              "schema.ttl or auth, parted by commas. Default: data.insert, but all for listen://." },
    { "exclusion", OPTION_TEXT, offsetof(Arguments, exclusion), "LIST",
      .help = "Scopes to leave out of the inclusion." },
    { "interval", OPTION_TEXT, offsetof(Arguments, intervals.length), "LENGTH",
      .help = "Write each change as the whole interval that holds it, for pipe-filter --sample or --aggregate with the "
              "same --interval. The selected times are widened to whole intervals." },
    { "interval-origin", OPTION_TEXT, offsetof(Arguments, intervals.origin), "TIME",
      .help = "A time at which an interval starts. Default: 1970-01-01T00:00Z." },
    { "reread-percent", OPTION_NUMBER, offsetof(Arguments, reread_percent), "N", .most = 100,
      .help = "By query, read this share of the numbers again in turn, though their statistics are unchanged; at "
              "least 2 million points, unless N is 0. Default: 2." },
    { 0 },
};

static const Option follow_options[] = {
    { "follow", OPTION_FLAG, offsetof(Arguments, follow), .letter = 'f',
      .help = "After the history, go on writing what changes, until stopped." },
    { "streaming", OPTION_BOOLEAN, offsetof(Arguments, streaming), "true|false",
      .help = "With false, poll seldom, for large batches, and with --data-dir follow only sealed files. Default: "
              "true." },
    { "poll-seconds", OPTION_NUMBER, offsetof(Arguments, poll_seconds), "N", .least = 0.05, .most = 86400,
      .help = "Look for new rows this often, down to 0.05. Default: 0.5, or 5 with --streaming=false." },
    { "sweep-seconds", OPTION_NUMBER, offsetof(Arguments, sweep_seconds), "N", .least = 1, .most = 1e8,
      .help = "Look for changes in old rows this often, as far as the budget allows. Default: 60." },
    { "sweep-budget", OPTION_NUMBER, offsetof(Arguments, sweep_percent), "PERCENT", .least = 1, .most = 100,
      .help = "The share of the time in which sweeps may keep a query running. Default: 30." },
    { 0 },
};

static const Command command = {
    .operands = "SOURCE... >STREAM",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .description = "Write the points of SOURCE as a stream. SOURCE is a server, iotdb://[USER@]HOST[:PORT][,HOST:PORT]"
                   "... or iotdbs:// for TLS; or TsFiles, folders of them, and data directories of stopped servers; or "
                   "listen://[USER@]HOST:PORT for what a server's own pipe pushes; or "
                   "csv:FILE or csv:DIR; or jsonl:FILE for JSON lines, where - is stdin.",
    .groups = (const OptionGroup[]){ { "Source", source_options, &given },
                                     { "Selection", selection_options, &selected },
                                     { "Changes", change_options, &given },
                                     { "Following", follow_options, &given },
                                     { "CSV", csv_options, &csv },
                                     { "Connection", connect_options, &connection },
                                     { "Listening", listen_options, &listening },
                                     { 0 } },
};

static bool read_inclusion(ExtractOptions *options, GError **error)
{
    if (!scopes_parse(given.inclusion, given.exclusion, &options->scopes, error))
        return false;
    bool served = address_is_server(options->addresses[0]), tracked = given.checkpoint || given.follow;
    if ((options->scopes & SCOPE_CATALOG) && !served)
        return fail(error, PIPE_ERROR_USAGE,
                    "schema and auth need a running server as the source: files hold only points");
    if (options->scopes == SCOPE_DELETE)
        return fail(error, PIPE_ERROR_USAGE,
                    "data.delete alone carries nothing: deletes apply only to points that were sent");
    if (!(options->scopes & SCOPE_DELETE))
        return true;

    if (!tracked && scopes_list_names(given.inclusion, SCOPE_DELETE))
        return fail(error, PIPE_ERROR_USAGE,
                    "deletes need --checkpoint or --follow: they are found by comparing with what was sent");
    options->deletes = tracked && (options->scopes & SCOPE_INSERT);
    return !options->deletes || served ||
           fail(
               error, PIPE_ERROR_USAGE,
               "deletes need a running server as the source: files cannot tell a delete from expiry or a removed file");
}

static void prepare_following(ExtractOptions *options)
{
    SourceOptions *source = &options->source;
    double asked = source->connect.retry_seconds;
    options->patience_seconds = asked == RETRY_DEFAULT ? INFINITY : asked;
    source->connect.retry_seconds = MIN(options->patience_seconds, OUTAGE_INNER_RETRY_SECONDS);

    /* Only sealed files say where their rows came from, and which region has them; and a follower never flushes. */
    options->streaming = given.streaming && !source->local_only && !source->led_only && !source->sealed_only;
    source->sealed_only |= source->data_dir != NULL;
    options->poll_seconds = given.poll_seconds ? given.poll_seconds
                            : given.streaming  ? STREAMING_POLL_SECONDS
                                               : BATCH_POLL_SECONDS;
    options->sweep_seconds = given.sweep_seconds;
    options->sweep_budget = given.sweep_percent / 100;
    status_print_retries();
}

static bool run_jsonl(const char *const *addresses, StdStreams *streams, GError **error)
{
    if (addresses[1])
        return fail(error, PIPE_ERROR_USAGE, "jsonl: must be the only source; join several with cat into jsonl:-");
    for (const OptionGroup *group = command.groups; group->title; group++) {
        const Option *unfit = group->values == &selected ? NULL : options_first_given(group->options, "precision");
        if (unfit)
            return fail(error, PIPE_ERROR_USAGE,
                        "--%s does not apply to jsonl:, which is a stream already; give it to the first pipe-extract",
                        unfit->name);
    }
    g_autoptr(Selection) selection = selection_from_arguments(&selected, error);
    if (!selection || !std_streams_check(streams, error))
        return false;
    std_streams_watch_output(streams);
    return jsonl_extract(addresses[0], selection, (Precision)(PRECISION_MS + given.precision), streams, error);
}

static bool run_listener(const char *const *addresses, StdStreams *streams, GError **error)
{
    static const char *const taken[] = { "precision", "checkpoint",    "inclusion", "exclusion",
                                         "follow",    "password-file", NULL };
    if (addresses[1])
        return fail(error, PIPE_ERROR_USAGE, LISTEN_SCHEME " must be the only source");
    for (const OptionGroup *group = command.groups; group->title; group++)
        for (const Option *option = group->options;
             group->values != &selected && group->values != &listening && option->name; option++)
            if (options_first_given(option, NULL) == option && !g_strv_contains(taken, option->name))
                return fail(error, PIPE_ERROR_USAGE, "--%s does not apply to " LISTEN_SCHEME, option->name);

    selected.strict = true; /* deletes go by the times that were sent */
    g_autoptr(Selection) selection = selection_from_arguments(&selected, error);
    ListenOptions options = { addresses[0],     &listening, connection.password_file,
                              given.checkpoint, selection,  .precision = (Precision)(PRECISION_MS + given.precision) };
    if (!selection ||
        !scopes_parse(given.inclusion ? given.inclusion : "all", given.exclusion, &options.scopes, error) ||
        !std_streams_check(streams, error))
        return false;
    std_streams_watch_output(streams);
    return listen_run(&options, streams->out, error);
}

static bool run_source(const char *const *addresses, StdStreams *streams, GError **error)
{
    selected.strict |= given.checkpoint || given.follow; /* the record of what was sent must be exact */
    g_autoptr(Selection) selection = selection_from_arguments(&selected, error);
    g_autofree char *database = selection && given.database ? database_name_parse(given.database, error) : NULL;
    if (given.database && !database)
        return false;
    ExtractOptions options = {
        .addresses = addresses,
        .source = {
            .selection = selection,
            .data_dir = given.data_dir,
            .database = database,
            .csv = &csv,
            .led_only = given.regions != 0,
            .sealed_only = given.sealed_only,
            .local_only = !given.forwarding,
            .following = given.follow,
            .one_pass = !given.follow && !given.checkpoint,
            .precision = (Precision)(PRECISION_MS + given.precision),
        },
        .checkpoint = given.checkpoint,
        .reread = given.reread_percent / 100,
    };
    if (!selection || !read_inclusion(&options, error) ||
        !connect_options_from_arguments(&connection, &options.source.connect, error) ||
        !std_streams_check(streams, error))
        return false;
    if ((given.intervals.length || given.intervals.origin) &&
        !intervals_resolve(&given.intervals, selection->zone, PRECISION_NS, &(Partitioning){ 0 }, error))
        return false;
    selection->intervals = given.intervals;
    if (given.follow)
        prepare_following(&options);
    std_streams_watch_output(streams);
    return extract_run(&options, streams->out, error);
}

static bool run(const char *const *operands, StdStreams *streams, GError **error)
{
    g_autofree const char **addresses = g_new0(const char *, g_strv_length((GStrv)operands) + 1);
    bool listens = false, reads_jsonl = false;
    for (size_t i = 0; operands[i]; i++) {
        addresses[i] = tilde_expand_address(operands[i]);
        listens |= address_is_listener(operands[i]);
        reads_jsonl |= address_is_jsonl(operands[i]);
    }
    const Option *unfit = listens ? NULL : options_first_given(listen_options, NULL);
    if (unfit)
        return fail(error, PIPE_ERROR_USAGE, "--%s goes with " LISTEN_SCHEME, unfit->name);
    return (listens ? run_listener : reads_jsonl ? run_jsonl : run_source)(addresses, streams, error);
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
