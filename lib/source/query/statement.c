#include "source/query/statement.h"

Term term_new(const Asker *asker, const DeviceSeries *entry, size_t index, TimeRange range)
{
    Series *series = series_at(entry, index);
    bool apart = (entry->aligned || asker->alignment_unknown) && !series->fresh;
    return (Term){ .entry = entry, .series = series, .range = range, .slot = apart ? index + 1 : 0 };
}

static int compare_terms(gconstpointer a, gconstpointer b)
{
    const Term *left = a, *right = b;
    if (left->slot != right->slot)
        return left->slot < right->slot ? -1 : 1;
    return range_compare(left->range, right->range);
}

void terms_sort(GArray *terms)
{
    g_array_sort(terms, compare_terms);
}

int statement_find_column(const Query *query, const char *function, const Term *term, size_t *hint)
{
    const char *device = term->entry->device->name, *measurement = term->series->name;
    g_autofree char *name = function ? g_strconcat(function, "(", device, ".", measurement, ")", NULL)
                                     : g_strconcat(device, ".", measurement, NULL);
    bool next = *hint < query_width(query) && strcmp(query_column_name(query, *hint), name) == 0;
    int column = next ? (int)*hint : query_find_column(query, name);
    if (column >= 0)
        *hint = (size_t)column + 1;
    return column;
}
