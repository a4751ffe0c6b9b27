#include "base/limits.h"
#include "codec/codec.h"
#include "control/parameters.h"
#include "sink/sink.h"
#include "text/csv/options.h"

#include <float.h>
#include <math.h>

#define ANY (ROLE_SERVER | ROLE_OTHER | ROLE_FILTER | ROLE_NOTHING | ROLE_CUSTOM | TEXT_SINK | ROLE_LISTENER)
#define POLLED (ANY & ~ROLE_LISTENER)
#define TEXT_SINK (ROLE_HTTP | ROLE_COMMAND)
#define SAMPLER (ROLE_TUMBLING | ROLE_CHANGING | ROLE_SDT)
#define BUILT_IN (ROLE_SERVER | ROLE_OTHER)

// clang-format off
#define TEXT(key) { key, .type = OPTION_TEXT }
#define BOOLEAN(key) { key, OPTION_BOOLEAN, .value = "true|false" }
#define CHOICE(key, words) { key, OPTION_CHOICE, .value = (words) }
#define RANGE(key, type, from, to) { key, type, .least = (from), .most = (to) }

#define TABLES(roles) \
    { TEXT("database-name"), roles, VALUE_NAME_PATTERN, "--database-name", .aliases = "database" }, \
    { TEXT("table-name"), roles, VALUE_NAME_PATTERN, "--table-name", .aliases = "table" }

#define LOGIN(file_roles) \
    { TEXT("user"), ROLE_SERVER | ROLE_LISTENER, .aliases = "username" }, \
    { TEXT("password"), ROLE_SERVER | ROLE_LISTENER, .kind = VALUE_SECRET }, \
    { TEXT("password-file"), (file_roles) | ROLE_LISTENER, VALUE_FILE, "--password-file", .rival = "password" }, \
    { TEXT("ssl.trust-store-path"), file_roles, VALUE_FILE, .option = "--trust-store" }, \
    { TEXT("ssl.trust-store-pwd"), file_roles, .kind = VALUE_SECRET }
// clang-format on

static const Parameter source[] = {
    { TEXT("source"), ANY, .aliases = "extractor" },
    { TEXT("url"), ANY, .kind = VALUE_SOURCE_URL },
    LOGIN(ROLE_SERVER),
    { TEXT("data-dir"), ROLE_SERVER, VALUE_FILE, .option = "--data-dir" },
    { CHOICE("regions", "all|led"), ROLE_SERVER, .option = "--regions" },
    { CHOICE("precision", "ms|us|ns"), ROLE_OTHER | ROLE_LISTENER, .option = "--precision" },
    { TEXT("inclusion"), ANY, VALUE_SCOPES, .option = "--inclusion" },
    { TEXT("inclusion.exclusion"), ANY, .kind = VALUE_SCOPES },
    { TEXT("path"), ANY, VALUE_PATTERNS, .option = "--path" },
    { TEXT("pattern"), ANY, VALUE_PREFIX, .rival = "path" },
    { CHOICE("pattern.format", "prefix|iotdb"), .roles = ANY },
    { TEXT("path.exclusion"), ANY, VALUE_PATTERNS, "--exclude-path", .aliases = "exclude-path" },
    TABLES(ANY),
    { BOOLEAN("capture.tree"), .roles = ANY },
    { BOOLEAN("capture.table"), .roles = ANY },
    { TEXT("default-database"), ROLE_OTHER, VALUE_DATABASE, .option = "--database" },
    { TEXT("shard"), ANY, VALUE_SHARD, .option = "--shard" },
    { TEXT("start-time"), ANY, VALUE_START, "--start-time", .aliases = "history.start-time" },
    { TEXT("end-time"), ANY, VALUE_END, "--end-time", .aliases = "history.end-time" },
    { TEXT("time-zone"), ANY, .kind = VALUE_ZONE },
    { BOOLEAN("history.enable"), .roles = POLLED },
    { BOOLEAN("mode.snapshot"), .roles = POLLED },
    { BOOLEAN("realtime.enable"), .roles = POLLED },
    { CHOICE("mode", "live|subscribe|snapshot|query"), POLLED, .rival = "mode.snapshot" },
    { BOOLEAN("mode.streaming"), .roles = POLLED },
    { CHOICE("realtime.mode", "stream|hybrid|log|forced-log|batch|file"), POLLED, .rival = "mode.streaming" },
    { BOOLEAN("mode.strict"), POLLED, .option = "--strict" },
    { BOOLEAN("forwarding-pipe-requests"), POLLED, .option = "--forwarding-pipe-requests" },
    { RANGE("poll-seconds", OPTION_NUMBER, 0.05, 86400), POLLED, .option = "--poll-seconds" },
    { RANGE("sweep-seconds", OPTION_NUMBER, 1, 1e8), POLLED, .option = "--sweep-seconds" },
    { RANGE("sweep-budget", OPTION_NUMBER, 1, 100), POLLED, .option = "--sweep-budget" },
    { RANGE("reread-percent", OPTION_NUMBER, 0, 100), POLLED, .option = "--reread-percent" },
    { RANGE("spool-bytes", OPTION_BYTES, 64 * KIB, 1e18), ROLE_LISTENER, .option = "--spool-bytes" },
    { TEXT("ssl.key-store-path"), ROLE_LISTENER, VALUE_FILE, .option = "--key-store" },
    { TEXT("ssl.key-store-pwd"), ROLE_LISTENER, .kind = VALUE_SECRET },
    { TEXT("csv.device"), .roles = ROLE_OTHER },
    { TEXT("csv.device-column"), .roles = ROLE_OTHER },
    { BOOLEAN("csv.aligned"), .roles = ROLE_OTHER },
    { TEXT("csv.table"), .roles = ROLE_OTHER },
    { TEXT("csv.tag"), .roles = ROLE_OTHER },
    { TEXT("csv.attribute"), .roles = ROLE_OTHER },
    { TEXT("csv.ignore-column"), .roles = ROLE_OTHER },
    { TEXT("csv.type"), .roles = ROLE_OTHER },
    { TEXT("csv.null"), .roles = ROLE_OTHER },
    { TEXT("csv.time-column"), .roles = ROLE_OTHER },
    { CHOICE("csv.time-unit", TIME_UNIT_WORDS), .roles = ROLE_OTHER },
    { TEXT("csv.time-format"), .roles = ROLE_OTHER },
    { CHOICE("csv.date-order", DATE_ORDER_WORDS), .roles = ROLE_OTHER },
    { CHOICE("csv.ambiguous-time", TWICE_WORDS), .roles = ROLE_OTHER },
    { TEXT("csv.delimiter"), .roles = ROLE_OTHER },
    { CHOICE("csv.decimal", DECIMAL_WORDS), .roles = ROLE_OTHER },
    { CHOICE("csv.quoting", CSV_QUOTING_WORDS), .roles = ROLE_OTHER },
    { TEXT("csv.encoding"), .roles = ROLE_OTHER },
    { .roles = 0 },
};

static const Parameter processor[] = {
    { TEXT("processor"), .roles = ANY },
    { TEXT("path"), ROLE_FILTER, VALUE_PATTERNS, .option = "--path" },
    { TEXT("path.exclusion"), ROLE_FILTER, VALUE_PATTERNS, "--exclude-path", .aliases = "exclude-path" },
    { TEXT("shard"), ROLE_FILTER, VALUE_SHARD, .option = "--shard" },
    { TEXT("rename"), ROLE_FILTER, VALUE_RENAMES, .option = "--rename" },
    TABLES(ROLE_FILTER),
    { TEXT("rename-database"), ROLE_FILTER, VALUE_RENAMES, .option = "--rename-database" },
    { TEXT("rename-table"), ROLE_FILTER, VALUE_RENAMES, .option = "--rename-table" },
    { TEXT("rename-file"), ROLE_FILTER, .kind = VALUE_FILE },
    { TEXT("rename-file.encoding"), .roles = ROLE_FILTER },
    { TEXT("rename-regex"), .roles = ROLE_FILTER },
    { TEXT("rename-table-regex"), .roles = ROLE_FILTER },
    { TEXT("where"), .roles = ROLE_FILTER },
    { TEXT("cast"), .roles = ROLE_FILTER },
    { BOOLEAN("cast.round"), .roles = ROLE_FILTER },
    { TEXT("shift"), .roles = ROLE_FILTER },
    { RANGE("tumbling-time.interval-seconds", OPTION_NUMBER, 0, 1e9), .roles = ROLE_TUMBLING },
    { RANGE("changing-value.compression-deviation", OPTION_NUMBER, 0, DBL_MAX), .roles = ROLE_CHANGING },
    { TEXT("changing-value.min-time-interval"), .roles = ROLE_CHANGING },
    { TEXT("changing-value.max-time-interval"), .roles = ROLE_CHANGING },
    { RANGE("sdt.compression-deviation", OPTION_NUMBER, 0, DBL_MAX), .roles = ROLE_SDT },
    { TEXT("sdt.min-time-interval"), .roles = ROLE_SDT },
    { TEXT("sdt.max-time-interval"), .roles = ROLE_SDT },
    { RANGE("interval-seconds", OPTION_NUMBER, 0, 1e9), .roles = ROLE_CHANGING | ROLE_SDT },
    { TEXT("operators"), .roles = ROLE_AGGREGATE },
    { RANGE("sliding.seconds", OPTION_NUMBER, 0, 1e9), .roles = ROLE_AGGREGATE },
    { TEXT("sliding.boundary-time"), SAMPLER | ROLE_AGGREGATE, .kind = VALUE_START },
    { CHOICE("windowing-strategy", "tumbling"), .roles = ROLE_AGGREGATE },
    { TEXT("output.measurements"), .roles = ROLE_AGGREGATE },
    { TEXT("output.database"), ROLE_AGGREGATE, .rival = "rename-regex" },
    { RANGE("output.max-delay-seconds", OPTION_NUMBER, -INFINITY, 86400), .roles = ROLE_AGGREGATE },
    { CHOICE("late", "fail|skip"), SAMPLER | ROLE_AGGREGATE, .option = "--late" },
    /* IoTDB's, for which there is nothing to set here. */
    { BOOLEAN("down-sampling.split-file"), .roles = SAMPLER },
    { RANGE("down-sampling.memory-limit-in-bytes", OPTION_BYTES, 1, INFINITY), .roles = SAMPLER },
    { RANGE("output.min-report-interval-seconds", OPTION_NUMBER, 0, INFINITY), .roles = ROLE_AGGREGATE },
    { .roles = 0 },
};

static const Parameter sink[] = {
    { TEXT("sink"), ANY, .aliases = "connector" },
    { TEXT("node-urls"), ROLE_SERVER, .kind = VALUE_NODES },
    { TEXT("ip"), ROLE_SERVER, VALUE_NODES, .aliases = "host", .rival = "node-urls" },
    { RANGE("port", OPTION_INTEGER, 1, UINT16_MAX), ROLE_SERVER, .rival = "node-urls" },
    { TEXT("url"), BUILT_IN | TEXT_SINK, VALUE_SINK_URL, .rival = "node-urls" },
    LOGIN(ROLE_SERVER | ROLE_HTTP),
    { BOOLEAN("ssl.enable"), .roles = ROLE_SERVER },
    { BOOLEAN("batch.enable"), ANY, .option = "--batch" },
    { RANGE("batch.max-delay-seconds", OPTION_NUMBER, 0, 86400), .roles = ANY },
    { RANGE("batch.max-delay-ms", OPTION_NUMBER, 0, 86400000), ANY, .rival = "batch.max-delay-seconds" },
    { RANGE("batch.size-bytes", OPTION_BYTES, 1, 1024 * MIB), ANY, .option = "--batch-size-bytes" },
    { TEXT("compressor"), BUILT_IN | ROLE_HTTP, VALUE_CODECS, .option = "--compressor" },
    { RANGE("compressor.zstd.level", OPTION_INTEGER, CODEC_ZSTD_MIN_LEVEL, CODEC_ZSTD_MAX_LEVEL), BUILT_IN,
      .option = "--zstd-level" },
    { RANGE("rate-limit-bytes-per-second", OPTION_BYTES, -INFINITY, INFINITY), ROLE_SERVER | ROLE_CUSTOM | TEXT_SINK,
      .option = "--rate-limit-bytes-per-second" },
    { CHOICE("load-tsfile-strategy", "sync|async"), ROLE_SERVER, .option = "--load-tsfile-strategy" },
    { CHOICE("format", SEND_FORMAT_WORDS), ROLE_SERVER | TEXT_SINK, .option = "--format" },
    { RANGE("connections", OPTION_INTEGER, 1, 64), ROLE_SERVER, .aliases = "parallel.tasks" },
    { BOOLEAN("allow-same-server"), .roles = ROLE_SERVER },
    { TEXT("rejects"), ROLE_SERVER, VALUE_FILE, .option = "--rejects" },
    { RANGE("tsfile-version", OPTION_INTEGER, 3, 4), BUILT_IN, .option = "--tsfile-version" },
    { TEXT("header-file"), ROLE_HTTP, VALUE_FILE, .option = "--header-file" },
    { TEXT("token-file"), ROLE_HTTP, VALUE_FILE, .option = "--token-file" },
    { TEXT("proxy"), ROLE_HTTP, .option = "--proxy" },
    { TEXT("proxy.password-file"), ROLE_HTTP, VALUE_FILE, .option = "--proxy-password-file" },
    { TEXT("time-format"), TEXT_SINK, .option = "--time-format" },
    { TEXT("time-zone"), TEXT_SINK, VALUE_ZONE, .option = "--time-zone" },
    { CHOICE("csv.layout", "device|series"), TEXT_SINK, .option = "--layout" },
    { CHOICE("csv.quoting", CSV_QUOTING_WORDS), TEXT_SINK, .option = "--quoting" },
    { CHOICE("csv.header-types", "false|true"), TEXT_SINK, .option = "--header-types" },
    { BOOLEAN("skip-unfit"), .roles = TEXT_SINK },
    { .roles = 0 },
};

const Parameter *parameters_of(Part part)
{
    return part == PART_SOURCE ? source : part == PART_PROCESSOR ? processor : sink;
}
