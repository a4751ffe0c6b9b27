#include "base/io.h"
#include "cli/status.h"
#include "cli/tilde.h"
#include "cli/tool.h"
#include "diff/diff.h"
#include "diff/report_text.h"
#include "iotdb/connect_options.h"
#include "model/rename_options.h"
#include "model/selection_options.h"
#include "stream/std_streams.h"

#include <inttypes.h>
#include <unistd.h>

#define EXIT_DIFFERENT 1
#define UNMENDED_NAMED 10

typedef enum {
    FORMAT_TEXT,
    FORMAT_JSON
} Format;

typedef struct {
    const char *inclusion, *exclusion;
    bool quick, repair, deletes;
    int format;
    int64_t most_ranges;
} Arguments;

typedef struct {
    const char *data_dir;
    bool sealed_only;
    int precision;
    ConnectArguments connection;
    SourceOptions options; /* once it is open */
} SideArguments;

static Arguments given = { .format = FORMAT_TEXT, .most_ranges = 10 };
static SideArguments given_for[SIDES] = { { .precision = -1 }, { .precision = -1 } };
static SelectionArguments selected = SELECTION_ARGUMENTS_DEFAULT;
static RenameArguments renamed;
static ConnectArguments connection = CONNECT_ARGUMENTS_DEFAULT;
static DiffProgress progress = { .fraction = -1 };
static atomic_bool differs;

static const Option comparison_options[] = {
    { "inclusion", OPTION_TEXT, offsetof(Arguments, inclusion), "LIST",
      .help = "What to compare: all, data, schema, schema.database, schema.timeseries, schema.ttl or auth, parted by "
              "commas. Default: data." },
    { "exclusion", OPTION_TEXT, offsetof(Arguments, exclusion), "LIST",
      .help = "Scopes to leave out of the inclusion." },
    { "quick", OPTION_FLAG, offsetof(Arguments, quick),
      .help = "Compare only counts, first and last times, and sums. This misses changed text and booleans, swapped "
              "values, moved times and changes within rounding." },
    { "format", OPTION_CHOICE, offsetof(Arguments, format), "text|json",
      .help = "Report for people, or as one JSON line for each series or item that differs. Default: text." },
    { "max-ranges", OPTION_INTEGER, offsetof(Arguments, most_ranges), "N", .least = 1, .most = INT32_MAX,
      .help = "List at most N ranges for each series; its counts still cover all. Default: 10." },
    { "repair", OPTION_FLAG, offsetof(Arguments, repair),
      .help = "Write the missing and different points and items as a stream for pipe-send, and exit with 0." },
    { "delete", OPTION_FLAG, offsetof(Arguments, deletes),
      .help = "With --repair, make the stream delete the extra points and items too." },
    { 0 },
};

/* clang-format off */
#define SIDE_OPTIONS(side, SIDE) {                                                                                     \
    { side "-data-dir", OPTION_TEXT, offsetof(SideArguments, data_dir), "DIR",                                         \
      .help = "Flush the server " SIDE " and read its files in DIR, the folder that holds datanode." },                \
    { side "-sealed-only", OPTION_FLAG, offsetof(SideArguments, sealed_only),                                          \
      .help = "Read the sealed files of " SIDE " as they are, without the rows that it has not flushed." },            \
    { side "-precision", OPTION_CHOICE, offsetof(SideArguments, precision), "ms|us|ns",                                \
      .help = "The unit of the times in the TsFiles of " SIDE ", which do not record it." },                           \
    { side "-password-file", OPTION_TEXT, offsetof(SideArguments, connection.password_file), "FILE",                   \
      .help = "As --password-file, for " SIDE " alone." },                                                             \
    { side "-trust-store", OPTION_TEXT, offsetof(SideArguments, connection.trust_store), "FILE",                       \
      .help = "As --trust-store, for " SIDE " alone." },                                                               \
    { side "-trust-store-password-file", OPTION_TEXT, offsetof(SideArguments, connection.trust_store_password_file),   \
      "FILE", .help = "As --trust-store-password-file, for " SIDE " alone." },                                         \
    { 0 },                                                                                                             \
}
/* clang-format on */

static const Option source_options[] = SIDE_OPTIONS("source", "SOURCE");
static const Option target_options[] = SIDE_OPTIONS("target", "TARGET");

static const Command command = {
    .operands = "SOURCE TARGET",
    .least_operands = 2,
    .most_operands = 2,
    .description =
        "Compare the points of SOURCE and TARGET by value, and exit with 1 if they differ. Each is a server, "
        "iotdb://[USER@]HOST[:PORT] or iotdbs:// for TLS; or a TsFile, a folder of them, or the data "
        "directory of a stopped server; or csv:FILE in one of IoTDB's layouts.",
    .groups = (const OptionGroup[]){ { "Comparison", comparison_options, &given },
                                     { "Selection", selection_options, &selected },
                                     { "Renames on the way from SOURCE to TARGET", rename_options, &renamed },
                                     { "Source", source_options, &given_for[SIDE_SOURCE] },
                                     { "Target", target_options, &given_for[SIDE_TARGET] },
                                     { "Connection", connect_options, &connection },
                                     { 0 } },
};

static bool check_arguments(GError **error)
{
    if (given.quick && given.repair)
        return fail(error, PIPE_ERROR_USAGE,
                    "--quick does not go with --repair: statistics do not tell which points differ");
    if (given.deletes && !given.repair)
        return fail(error, PIPE_ERROR_USAGE, "--delete needs --repair");
    if (given.deletes && given_for[SIDE_SOURCE].sealed_only)
        return fail(error, PIPE_ERROR_USAGE,
                    "--delete with --source-sealed-only would delete the rows that the source has not flushed");
    return selected.strict ||
           fail(error, PIPE_ERROR_USAGE, "--strict=false would compare points that are not selected");
}

static bool read_inclusion(const char *const *addresses, Scopes *scopes, GError **error)
{
    if (!scopes_parse(given.inclusion, given.exclusion, scopes, error))
        return false;
    if (*scopes == SCOPE_DELETE)
        return fail(error, PIPE_ERROR_USAGE, "data.delete alone leaves nothing to compare");
    return !(*scopes & SCOPE_CATALOG) || (address_is_server(addresses[0]) && address_is_server(addresses[1])) ||
           fail(error, PIPE_ERROR_USAGE, "schema and auth need a running server on each side: files hold only points");
}

static const char *either(const char *own, const char *shared)
{
    return own ? own : shared;
}

static Source *open_side(SideId id, const char *address, const Selection *selection, GError **error)
{
    SideArguments *side = &given_for[id];
    ConnectArguments own = side->connection;
    side->connection = connection;
    side->connection.password_file = either(own.password_file, connection.password_file);
    side->connection.trust_store = either(own.trust_store, connection.trust_store);
    side->connection.trust_store_password_file =
        either(own.trust_store_password_file, connection.trust_store_password_file);
    side->options = (SourceOptions){
        .selection = selection,
        .data_dir = side->data_dir,
        .sealed_only = side->sealed_only,
        .precision = (Precision)(PRECISION_MS + side->precision),
    };
    Source *source = connect_options_from_arguments(&side->connection, &side->options.connect, error)
                         ? source_open((const char *const[]){ address, NULL }, &side->options, error)
                         : NULL;
    if (!source)
        g_prefix_error(error, "%s: ", id == SIDE_SOURCE ? "source" : "target");
    return source;
}

static void sample(Status *status, G_GNUC_UNUSED void *context)
{
    status->points = progress.points;
    status->fraction = progress.fraction;
    status->exit_status = differs ? EXIT_DIFFERENT : 0;
}

static bool print_text(const GString *text, GError **error)
{
    return io_write(given.repair ? STDERR_FILENO : STDOUT_FILENO, given.repair ? "stderr" : "stdout",
                    bytes_of_string(text->str), error);
}

static bool print_findings(const GPtrArray *items, const Report *report, const GPtrArray *list, GError **error)
{
    if (given.repair && !tool_is_verbose())
        return true;
    bool json = given.format == FORMAT_JSON;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < items->len; i++) {
        (json ? item_report_append_json : item_report_append_text)(items->pdata[i], g_string_truncate(text, 0));
        if (!print_text(text, error))
            return false;
    }
    for (size_t i = 0; i < list->len; i++) {
        (json ? report_append_json : report_append_text)(report, list->pdata[i], g_string_truncate(text, 0));
        if (!print_text(text, error))
            return false;
    }
    return true;
}

static void print_verdict(const GPtrArray *items, const Report *report, size_t differing)
{
    uint64_t totals[FINDING_KINDS];
    for (FindingKind kind = 0; kind < FINDING_KINDS; kind++)
        totals[kind] = report_total(report, kind);
    g_autofree char *counts = report_describe_counts(totals);
    guint hidden = g_hash_table_size(report->outliving[SIDE_SOURCE]);
    guint expired = g_hash_table_size(report->outliving[SIDE_TARGET]);
    bool talks = tool_is_verbose() || (!given.repair && isatty(STDERR_FILENO));

    if (hidden)
        status_print("not compared: the points of %u series that the target's TTL hides", hidden);
    if (expired && talks)
        status_print("not compared: the points of %u series that have expired at the source", expired);
    if (talks && items->len)
        status_print("differences in %u items of the catalogue", items->len);
    if (talks && differing)
        status_print("differences in %zu series: %s", differing, counts);
    else if (talks && items->len == 0)
        status_print(given.quick ? "equal in counts, first and last times, and sums" : "equal");
    if (given.repair && !given.deletes && totals[FINDING_EXTRA])
        status_print("extra points remain in the target: %" PRIu64 "; --delete removes them", totals[FINDING_EXTRA]);
}

static int compare_changes(gconstpointer a, gconstpointer b)
{
    return change_compare(*(Change *const *)a, *(Change *const *)b);
}

static GPtrArray *plan_mends(const GPtrArray *items)
{
    GPtrArray *changes = change_list_new();
    size_t unmended = 0;
    for (size_t i = 0; i < items->len; i++) {
        const ItemReport *item = items->pdata[i];
        if (item_report_mend(item, given.deletes, changes) || ++unmended > UNMENDED_NAMED)
            continue;
        g_autofree char *name = change_describe(item_report_subject(item));
        status_print("not mended: the %s %s", name,
                     item->hidden                  ? "may only be hidden from the source's login"
                     : item->kind == FINDING_EXTRA ? "is extra; --delete removes it"
                                                   : "will still differ");
    }
    if (unmended > UNMENDED_NAMED)
        status_print("not mended: %zu more items", unmended - UNMENDED_NAMED);
    g_ptr_array_sort(changes, compare_changes);
    return changes;
}

/* Returns the items of the catalogue that differ. */
static GPtrArray *compare(const char *const *addresses, Scopes scopes, DiffOptions options, Report *report,
                          GError **error)
{
    g_autoptr(Selection) images = scope_target_selection(options.selection, options.renames, error);
    g_autoptr(Source) source = images ? open_side(SIDE_SOURCE, addresses[0], options.selection, error) : NULL;
    g_autoptr(Source) target = source ? open_side(SIDE_TARGET, addresses[1], images, error) : NULL;
    CatalogOptions catalogs = { { addresses[0], addresses[1] },
                                { &given_for[SIDE_SOURCE].options, &given_for[SIDE_TARGET].options },
                                options.renames,
                                scopes };
    g_autoptr(GPtrArray) items = target ? catalog_compare(&catalogs, &options.matched, error) : NULL;
    if (!items)
        return NULL;
    g_autoptr(GPtrArray) mends = given.repair ? plan_mends(items) : NULL;
    options.mends = mends;
    options.skips_points = !(scopes & SCOPE_INSERT);
    options.matched |= !(scopes & (SCOPE_INSERT | SCOPE_DATABASE | SCOPE_TIMESERIES)); /* whatever the paths hold */

    status_watch(sample, NULL, !given.repair || stdout_is_last_stage());
    bool compared = diff_run(source, target, &options, report, error);
    differs = !given.repair && (items->len > 0 || !report_is_clean(report));
    status_unwatch();
    return compared ? g_steal_pointer(&items) : NULL;
}

static bool run(const char *const *addresses, StdStreams *streams, GError **error)
{
    g_autoptr(Selection) selection = check_arguments(error) ? selection_from_arguments(&selected, error) : NULL;
    g_autoptr(GPtrArray) renames = selection ? renames_from_arguments(&renamed, error) : NULL;
    Scopes scopes;
    if (!renames || !read_inclusion(addresses, &scopes, error) || !std_streams_check(streams, error))
        return false;

    DiffOptions options = {
        .selection = selection,
        .renames = renames,
        .quick = given.quick,
        .repair = streams->out,
        .deletes = given.deletes,
        .window_points = DIFF_WINDOW_POINTS,
        .held_bytes = DIFF_HELD_BYTES,
        .progress = &progress,
    };
    g_autoptr(Report) report = report_new((size_t)given.most_ranges);
    g_autoptr(GPtrArray) items = compare(addresses, scopes, options, report, error);
    if (!items)
        return false;
    g_autoptr(GPtrArray) list = report_list(report);
    if (!print_findings(items, report, list, error))
        return false;
    print_verdict(items, report, list->len);
    return true;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    StdStreams streams = { 0 };
    const char *const *operands = tool_start("pipe-diff", &command, argc, argv, &error);
    if (given.repair)
        std_streams_open_output(&streams);
    if (operands)
        run((const char *[]){ tilde_expand_address(operands[0]), tilde_expand_address(operands[1]) }, &streams, &error);
    int status = std_streams_finish(&streams, error);
    return status == 0 && differs ? EXIT_DIFFERENT : status;
}
