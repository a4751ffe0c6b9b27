#include "iotdb/overlap.h"

#include "base/stop.h"
#include "iotdb/query.h"

#define FRAGMENT_COUNT "Fragment Instances Count: "

typedef struct {
    uint64_t fragments, finished, ordered;
} Findings;

static void read_line(Findings *findings, const char *line)
{
    if (g_str_has_prefix(line, FRAGMENT_COUNT))
        findings->fragments = g_ascii_strtoull(line + strlen(FRAGMENT_COUNT), NULL, 10);
    findings->finished += g_str_has_prefix(line, "FRAGMENT-INSTANCE[") && strstr(line, "[State: FINISHED]");
    findings->ordered += g_str_equal(line, "UnSeq File(unclosed): 0, UnSeq File(closed): 0");
}

static bool read_report(Connection *connection, const char *sql, Findings *findings, GError **error)
{
    g_autofree char *explained = g_strconcat("EXPLAIN ANALYZE ", sql, NULL);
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

bool query_finds_order(Connection *connection, const char *sql, bool *ordered, GError **error)
{
    Findings findings = { 0 };
    g_autoptr(GError) fault = NULL;
    *ordered = read_report(connection, sql, &findings, &fault) && findings.fragments > 0 &&
               findings.finished == findings.fragments && findings.ordered == findings.fragments;
    if (!g_error_matches(fault, PIPE_ERROR, PIPE_ERROR_UNREACHABLE))
        return stop_check(error);
    g_propagate_error(error, g_steal_pointer(&fault));
    return false;
}
