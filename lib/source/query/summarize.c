/* Summaries from the aggregates that a server answers from its statistics. */
#include "source/query/statement.h"

#include <xxhash.h>

typedef enum {
    COUNT,
    MIN_TIME,
    MAX_TIME,
    SUM, /* this and the rest only for numbers */
    MIN_VALUE,
    MAX_VALUE,
    AGGREGATES
} Aggregate;

static const char *const functions[AGGREGATES] = { "count", "min_time", "max_time", "sum", "min_value", "max_value" };

typedef struct {
    const Server *server;
    const Term *terms; /* all with one range */
    size_t count;
} Question;

static size_t aggregates_of(const Series *series)
{
    return type_is_number(series->type) ? AGGREGATES : SUM;
}

static Summary read_summary(const Query *query, const ResultBlock *block, const Term *term, size_t *hint)
{
    Cell answers[AGGREGATES + 1] = { [AGGREGATES] = term->series->type };
    for (Aggregate aggregate = COUNT; aggregate < aggregates_of(term->series); aggregate++) {
        int column = statement_find_column(query, functions[aggregate], term, hint);
        if (column < 0)
            return (Summary){ .times = TIME_RANGE_EMPTY };
        if (block)
            answers[aggregate] = block->columns[column].cells[0];
    }

    TimeRange times = { (int64_t)answers[MIN_TIME], (int64_t)answers[MAX_TIME] };
    bool exact = answers[COUNT] == 0 || range_covers(term->range, times);
    times = range_intersect(times, term->range);
    bool any = answers[COUNT] > 0 && !range_is_empty(times);
    return (Summary){
        .times = any ? times : TIME_RANGE_EMPTY,
        .count = any ? answers[COUNT] : 0,
        .exact = exact || !any,
        .summed = exact && type_is_number(term->series->type),
        .sum = cell_double(answers[SUM]),
        .stamp = XXH3_64bits(answers, sizeof answers) | 1,
    };
}

static bool ask(Connection *connection, void *context, GError **error)
{
    const Question *question = context;
    g_autoptr(GString) sql = g_string_new("SELECT "), path = g_string_new(NULL);
    for (const Term *term = question->terms; term < question->terms + question->count; term++) {
        statement_append_series(g_string_truncate(path, 0), term->entry->device, term->series->name);
        for (Aggregate aggregate = COUNT; aggregate < aggregates_of(term->series); aggregate++)
            g_string_append_printf(sql, "%s(%s),", functions[aggregate], path->str);
    }
    statement_append_range(g_string_truncate(sql, sql->len - 1), question->server, question->terms->range);

    g_autoptr(Query) query = query_open(connection, sql->str, error);
    const ResultBlock *block = NULL;
    if (!query || !query_next(query, &block, error))
        return false;
    size_t hint = 0;
    for (const Term *term = question->terms; term < question->terms + question->count; term++)
        term->series->summary = read_summary(query, block, term, &hint);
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
            if (first[count].slot != first->slot || first[count].range.first != first->range.first ||
                first[count].range.last != first->range.last)
                break;
        if (!server_run(asker->server, ask, &(Question){ asker->server, first, count }, error))
            return false;
    }
    return true;
}
