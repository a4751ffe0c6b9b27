#include "base/io.h"
#include "base/limits.h"
#include "cli/tilde.h"
#include "cli/tool.h"
#include "iotdb/connect_options.h"
#include "sink/delivery/delivery.h"
#include "stream/std_streams.h"

#include <math.h>
#include <unistd.h>

typedef struct {
    const char *checkpoint, *rejects, *shared_rate;
    bool acks, dry_run, allow_same_server;
    int precision;

    int format, load_strategy;
    bool batch;
    double batch_seconds, batch_bytes, rate_limit;
    int64_t connections, tsfile_version;
} Arguments;

static Arguments given = {
    .precision = -1,
    .batch = true,
    .batch_seconds = 1,
    .batch_bytes = 16 * MIB,
    .rate_limit = -1,
    .connections = 2,
};
static CodecArguments codecs = CODEC_ARGUMENTS_DEFAULT;
static ConnectArguments connection = CONNECT_ARGUMENTS_DEFAULT;
static DumpOptions text = DUMP_OPTIONS_DEFAULT;
static HttpOptions http;

static const Option delivery_options[] = {
    { "checkpoint", OPTION_TEXT, offsetof(Arguments, checkpoint), "FILE",
      .help = "Record in FILE what has become durable at the target, for pipe-extract --checkpoint to go on from." },
    { "acks", OPTION_FLAG, offsetof(Arguments, acks),
      .help = "Write that record to stdout, for 'pipe-send acks: --checkpoint FILE' on another machine." },
    { "rejects", OPTION_TEXT, offsetof(Arguments, rejects), "FILE",
      .help =
          "Append the points that the target refuses to FILE, as a stream, and go on. The exit status is still 65." },
    { "dry-run", OPTION_FLAG, offsetof(Arguments, dry_run), .letter = 'n',
      .help = "Say what would be sent and what would clash, and change nothing." },
    { "precision", OPTION_CHOICE, offsetof(Arguments, precision), "ms|us|ns",
      .help = "The unit of the times in a stream that does not say, as one from bare TsFiles may not." },
    { "allow-same-server", OPTION_FLAG, offsetof(Arguments, allow_same_server),
      .help = "Send a stream to the server that it came from, as when restoring a backup." },
    { 0 },
};

static const Option sending_options[] = {
    { "format", OPTION_CHOICE, offsetof(Arguments, format), SEND_FORMAT_WORDS,
      .help = "What a server is sent. hybrid, the default, and tsfile send files. tablet sends rows and flushes them, "
              "which needs the SYSTEM privilege. A URL or a command takes jsonl, its default, csv or line." },
    { "batch", OPTION_BOOLEAN, offsetof(Arguments, batch), "true|false",
      .help = "With false, send as soon as a connection is free. Default: true." },
    { "batch-max-delay-seconds", OPTION_NUMBER, offsetof(Arguments, batch_seconds), "N", .most = 86400,
      .help = "The longest that a point waits for its batch to fill. Default: 1." },
    { "batch-size-bytes", OPTION_BYTES, offsetof(Arguments, batch_bytes), "N", .least = 1, .most = 1024 * MIB,
      .help = "The size of a full batch; K, M or G may follow. Default: 16M." },
    { "load-tsfile-strategy", OPTION_CHOICE, offsetof(Arguments, load_strategy), "sync|async",
      .help = "With async, the server answers before it loads a file and never reports a failed load, so exit status 0 "
              "promises only that it has the files. Default: sync." },
    { "rate-limit-bytes-per-second", OPTION_BYTES, offsetof(Arguments, rate_limit), "N", .least = -INFINITY,
      .most = INFINITY, .help = "Send at most this much, counted after compression. Default: -1, no limit." },
    { "shared-rate-file", OPTION_TEXT, offsetof(Arguments, shared_rate), "FILE",
      .help =
          "Also keep to the limit in FILE, together with all others that name it. pipectl keeps one for its pipes." },
    { "connections", OPTION_INTEGER, offsetof(Arguments, connections), "N", .least = 1, .most = 64,
      .help = "Send over this many connections, spread over the nodes. Each device keeps to one. Default: 2." },
    { "tsfile-version", OPTION_INTEGER, offsetof(Arguments, tsfile_version), "N", .least = 3, .most = 4,
      .help = "Write TsFiles of version 3 or 4. Default: 4, but 3 for a 1.x server." },
    { 0 },
};

static const Option http_options[] = {
    { "header-file", OPTION_TEXT, offsetof(HttpOptions, header_file), "FILE",
      .help = "Send the headers in FILE, a 'Name: value' a line. A line ?KEY=VALUE adds to the URL's query." },
    { "token-file", OPTION_TEXT, offsetof(HttpOptions, token_file), "FILE",
      .help = "Send the first line of FILE as a bearer token, or as it is if it starts with a scheme such as Token." },
    { "proxy", OPTION_TEXT, offsetof(HttpOptions, proxy), "URL",
      .help = "Go through this HTTP or SOCKS proxy; if it is empty, through none. Default: as http_proxy, https_proxy "
              "and no_proxy say." },
    { "proxy-password-file", OPTION_TEXT, offsetof(HttpOptions, proxy_password_file), "FILE",
      .help = "Read the password of the user in --proxy from FILE." },
    { 0 },
};

static const Command command = {
    .operands = "TARGET <STREAM",
    .least_operands = 1,
    .most_operands = 1,
    .description = "Deliver a stream to TARGET: iotdb://[USER@]HOST[:PORT][,HOST:PORT]..., iotdbs:// for TLS, "
                   "http://URL, https://URL, tsfile:DIR, file:FILE, exec:COMMAND, acks: or null:. Exit status 0 means "
                   "that every point is durable there, unchanged.",
    .groups =
        (const OptionGroup[]){ { "Delivery", delivery_options, &given },
                               { "Sending", sending_options, &given },
                               { "Compression on the wire (default: as the stream's)", codec_options, &codecs },
                               { "Connection", connect_options, &connection },
                               { "HTTP", http_options, &http },
                               { "Text (csv has types and rfc4180 quoting by default here)", dump_options, &text },
                               { 0 } },
};

static bool rehearse(const DeliveryOptions *options, StreamReader *in, GError **error)
{
    g_autoptr(GString) report = g_string_new(NULL);
    bool sound = delivery_rehearse(options, in, report, error);
    return io_write(STDOUT_FILENO, "stdout", bytes_of_string(report->str), sound ? error : NULL) && sound;
}

static bool run(const char *target, const StdStreams *streams, GError **error)
{
    if (!http_options_read_files(&http, error))
        return false;
    if (given.acks && given.dry_run)
        return fail(error, PIPE_ERROR_USAGE, "--dry-run delivers nothing, so it has no --acks");
    DeliveryOptions options = {
        .target = target,
        .sink = {
            .format = (SendFormat)given.format,
            .batch = given.batch,
            .batch_seconds = given.batch_seconds,
            .batch_bytes = (size_t)given.batch_bytes,
            .load_async = given.load_strategy == 1,
            .rate_limit = given.rate_limit,
            .shared_rate = given.shared_rate,
            .connections = (unsigned)given.connections,
            .tsfile_version = (unsigned)given.tsfile_version,
            .allow_same_server = given.allow_same_server,
            .resumable = given.checkpoint || given.acks,
            .stdout_taken = given.acks,
            .rejects = given.rejects,
            .text = &text,
            .http = http,
        },
        .codecs = codecs,
        .precision = (Precision)(PRECISION_MS + given.precision),
        .checkpoint = given.checkpoint,
        .acks = streams->out,
    };
    if (!connect_options_from_arguments(&connection, &options.sink.connect, error))
        return false;
    /* The password in the environment is IoTDB's, and no web server's. */
    options.sink.http.password = connection.password_file ? connection.password : NULL;
    if (!delivery_check_usage(&options, error) || !std_streams_check(streams, error))
        return false;
    return given.dry_run ? rehearse(&options, streams->in, error)
                         : delivery_run(&options, streams->in, STDIN_FILENO, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    StdStreams streams = { 0 };
    const char *const *operands = tool_start("pipe-send", &command, argc, argv, &error);
    std_streams_open_input(&streams);
    if (given.acks)
        std_streams_open_output(&streams);
    if (operands)
        run(tilde_expand_address(operands[0]), &streams, &error);
    return std_streams_finish(&streams, error);
}
