#include "iotdb/overlap.h"

#include "base/stop.h"
#include "iotdb/query.h"

#define FRAGMENT_COUNT "Fragment Instances Count: "

typedef struct {
    uint64_t fragments, ordered;

    /* Of the fragment at hand. A report leaves out the counts that are 0. */
    uint64_t layers;      /* its files of late rows, and one for all others, which do not overlap each other */
    uint64_t late_pieces; /* for each device, how many of those late files hold it */
    uint64_t counted;     /* the fragments that told of their files */
    bool merges_three;
} Findings;

/* The sum of the numbers that follow a colon. */
static uint64_t sum_counts(const char *line)
{
    uint64_t sum = 0;
    while ((line = strchr(line, ':')))
        sum += g_ascii_strtoull(++line, NULL, 10);
    return sum;
}

static void read_layers(Findings *findings, const char *line)
{
    if (g_str_has_prefix(line, "Seq File(")) {
        findings->layers = sum_counts(line) > 0;
        findings->late_pieces = 0;
    } else if (g_str_has_prefix(line, "UnSeq File(")) {
        findings->layers += sum_counts(line);
        findings->counted++;
    } else if (g_str_has_prefix(line, "loadTimeSeriesMetadata") && strstr(line, "UnSeqCount:")) {
        findings->late_pieces += sum_counts(line);
    } else if (g_str_has_prefix(line, "pageReaderMaxUsedMemorySize:")) { /* the memory of merging pages */
        findings->merges_three |= sum_counts(line) > 0 && findings->layers >= 3 && findings->late_pieces >= 2;
    }
}

static void read_line(Findings *findings, const char *line)
{
    if (g_str_has_prefix(line, FRAGMENT_COUNT))
        findings->fragments = g_ascii_strtoull(line + strlen(FRAGMENT_COUNT), NULL, 10);
    findings->ordered += g_str_equal(line, "UnSeq File(unclosed): 0, UnSeq File(closed): 0");
    read_layers(findings, line);
}

static bool read_report(Connection *connection, const char *manner, const char *sql, Findings *findings, GError **error)
{
    g_autofree char *explained = g_strconcat("EXPLAIN ANALYZE ", manner, sql, NULL);
    g_autoptr(Query) query = query_open(connection, explained, error);
    for (const ResultBlock *block; query && query_next(query, &block, error);) {
        if (!block)
            return true;
        for (size_t row = 0; query_width(query) == 1 && row < block->rows; row++) {
            g_autofree char *line = result_string(block, 0, row);
            read_line(findings, line ? g_strstrip(line) : "");
        }
    }
    return false;
}

/* Leaves `findings` zeroed unless the server gives a whole report. It draws one up after the last row, so the counts
 * are final even for a fragment that it still calls RUNNING. */
static bool explain(Connection *connection, const char *manner, const char *sql, Findings *findings, GError **error)
{
    g_autoptr(GError) fault = NULL;
    if (!read_report(connection, manner, sql, findings, &fault))
        *findings = (Findings){ 0 };
    if (!g_error_matches(fault, PIPE_ERROR, PIPE_ERROR_UNREACHABLE))
        return stop_check(error);
    g_propagate_error(error, g_steal_pointer(&fault));
    return false;
}

bool query_finds_order(Connection *connection, const char *sql, bool *ordered, GError **error)
{
    Findings findings = { 0 };
    bool asked = explain(connection, "", sql, &findings, error);
    *ordered = findings.fragments > 0 && findings.ordered == findings.fragments;
    return asked;
}

bool query_may_merge_three(Connection *connection, const char *sql, bool *may, GError **error)
{
    Findings findings = { 0 };
    bool asked = explain(connection, "VERBOSE ", sql, &findings, error);
    *may = findings.fragments == 0 || findings.counted != findings.fragments || findings.merges_three;
    return asked;
}
