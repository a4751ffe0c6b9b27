/* Summaries from the aggregates that a server answers from its statistics. */
#include "source/query/aggregates.h"
#include "source/query/statement.h"

#include <math.h>
#include <xxhash.h>

static const char *const functions[AGGREGATES] = { "count", "min_time", "max_time", "sum", "min_value", "max_value" };

typedef struct {
    const Asker *asker;
    const Term *terms; /* all with one range */
    size_t count;
} Question;

static size_t aggregates_of(const Asker *asker, const Series *series)
{
    return type_is_number(series->type) && !asker->rough ? AGGREGATES : SUM;
}

/* A range that cuts a file makes the server decode a page at each end of each series. */
static TimeRange range_to_ask(const Asker *asker, TimeRange range)
{
    Partitioning partitioning = server_facts(asker->server)->partitioning;
    if (!asker->rough || range_is_empty(range))
        return range;
    return (TimeRange){ partition_of(partitioning, range.first).first, partition_of(partitioning, range.last).last };
}

/* As if the points were spread evenly. */
static uint64_t share_of(uint64_t count, TimeRange all, TimeRange part)
{
    return (uint64_t)ceil((double)count * (((double)range_span(part) + 1) / ((double)range_span(all) + 1)));
}

Summary summary_of_aggregates(const Cell answers[AGGREGATES], DataType type, TimeRange range, bool summed)
{
    TimeRange all = { (int64_t)answers[MIN_TIME], (int64_t)answers[MAX_TIME] }, times = range_intersect(all, range);
    bool exact = answers[COUNT] == 0 || range_covers(range, all);
    bool any = answers[COUNT] > 0 && !range_is_empty(times);
    return (Summary){
        .times = any ? times : TIME_RANGE_EMPTY,
        .count = any ? answers[COUNT] : 0,
        .exact = exact || !any,
        .summed = exact && summed,
        .sum = cell_double(answers[SUM]),
        .stamp = XXH3_64bits_withSeed(answers, AGGREGATES * sizeof(Cell), type) | 1,
    };
}

static Summary read_summary(const Asker *asker, const Query *query, const ResultBlock *block, const Term *term,
                            size_t *hint)
{
    Cell answers[AGGREGATES] = { 0 };
    for (Aggregate aggregate = COUNT; aggregate < aggregates_of(asker, term->series); aggregate++) {
        int column = statement_find_column(query, functions[aggregate], term, hint);
        if (column < 0)
            return (Summary){ .times = TIME_RANGE_EMPTY };
        if (block)
            answers[aggregate] = block->columns[column].cells[0];
    }

    Summary summary =
        summary_of_aggregates(answers, term->series->type, term->range, aggregates_of(asker, term->series) > SUM);
    TimeRange all = { (int64_t)answers[MIN_TIME], (int64_t)answers[MAX_TIME] };
    if (asker->rough && summary.count > 0)
        summary.count = share_of(summary.count, all, summary.times);
    return summary;
}

static bool ask(Connection *connection, void *context, GError **error)
{
    const Question *question = context;
    const Asker *asker = question->asker;
    g_autoptr(GString) sql = g_string_new("SELECT "), path = g_string_new(NULL);
    for (const Term *term = question->terms; term < question->terms + question->count; term++) {
        statement_append_series(g_string_truncate(path, 0), term->entry->device, term->series->name);
        for (Aggregate aggregate = COUNT; aggregate < aggregates_of(asker, term->series); aggregate++)
            g_string_append_printf(sql, "%s(%s),", functions[aggregate], path->str);
    }
    statement_append_range(g_string_truncate(sql, sql->len - 1), asker->server,
                           range_to_ask(asker, question->terms->range));

    g_autoptr(Query) query = query_open(connection, sql->str, error);
    const ResultBlock *block = NULL;
    if (!query || !query_next(query, &block, error))
        return false;
    size_t hint = 0;
    for (const Term *term = question->terms; term < question->terms + question->count; term++)
        term->series->summary = read_summary(asker, query, block, term, &hint);
    return true;
}

bool summarize_series(const Asker *asker, const GPtrArray *devices, GError **error)
{
    g_autoptr(GArray) terms = g_array_new(false, false, sizeof(Term));
    for (size_t d = 0; d < devices->len; d++) {
        const DeviceSeries *entry = devices->pdata[d];
        for (size_t i = 0; i < entry->series->len; i++) {
            Term term = term_new(asker, entry, i, series_at(entry, i)->wanted);
            g_array_append_val(terms, term);
        }
    }
    terms_sort(terms);

    for (size_t start = 0, count; start < terms->len; start += count) {
        const Term *first = &g_array_index(terms, Term, start);
        for (count = 1; count < STATEMENT_SERIES && start + count < terms->len; count++)
            if (first[count].slot != first->slot || range_compare(first[count].range, first->range) != 0)
                break;
        if (!server_run(asker->server, ask, &(Question){ asker, first, count }, error))
            return false;
    }
    return true;
}
