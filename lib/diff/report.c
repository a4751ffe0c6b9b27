#include "diff/report.h"

#include "text/value.h"

#define EXAMPLE_BYTES 60

static void clear_finding(gpointer data)
{
    Finding *finding = data;
    g_free(finding->values[SIDE_SOURCE]);
    g_free(finding->values[SIDE_TARGET]);
}

static void free_series(gpointer data)
{
    SeriesReport *series = data;
    g_free(series->names[SIDE_SOURCE]);
    g_free(series->names[SIDE_TARGET]);
    g_array_unref(series->findings);
    g_free(series);
}

Report *report_new(size_t most_findings)
{
    Report *report = g_new0(Report, 1);
    report->most_findings = most_findings;
    report->series = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_series);
    for (SideId id = 0; id < SIDES; id++)
        report->outliving[id] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return report;
}

void report_free(Report *report)
{
    if (!report)
        return;
    g_hash_table_unref(report->series);
    for (SideId id = 0; id < SIDES; id++)
        g_hash_table_unref(report->outliving[id]);
    g_free(report);
}

SeriesReport *report_series(Report *report, const Pair *pair)
{
    SeriesReport *series = g_hash_table_lookup(report->series, pair->key);
    if (series)
        return series;
    series = g_new(SeriesReport, 1);
    *series = (SeriesReport){
        .findings = g_array_new(false, false, sizeof(Finding)),
        .most_findings = report->most_findings,
        .running = FINDING_KINDS,
    };
    g_array_set_clear_func(series->findings, clear_finding);
    for (SideId id = 0; id < SIDES; id++)
        series->names[id] = device_series_label(pair->halves[id].name.device, pair->halves[id].name.name);
    g_hash_table_insert(report->series, g_strdup(pair->key), series);
    return series;
}

static Finding *last_finding(const SeriesReport *series)
{
    return &g_array_index(series->findings, Finding, series->findings->len - 1);
}

Finding *series_report_add(SeriesReport *series, FindingKind kind, TimeRange times, uint64_t count)
{
    bool goes_on = series->running == kind && kind != FINDING_UNEQUAL;
    series->running = kind;
    series->counts[kind] += count;
    if (goes_on && series->more_findings == 0) {
        last_finding(series)->times.last = times.last;
        last_finding(series)->count += count;
    } else if (!goes_on && series->findings->len < series->most_findings) {
        Finding finding = { .kind = kind, .times = times, .count = count };
        g_array_append_val(series->findings, finding);
        return last_finding(series);
    } else if (!goes_on) {
        series->more_findings++;
    }
    return NULL;
}

void finding_set_value(Finding *finding, SideId id, const Vector *values, size_t row)
{
    g_autoptr(GString) text = g_string_new(NULL);
    text_append_value(text, values, row);
    if (text->len > EXAMPLE_BYTES)
        g_string_append(g_string_truncate(text, EXAMPLE_BYTES), "...");
    finding->types[id] = values->type;
    finding->values[id] = g_utf8_make_valid(text->str, (gssize)text->len);
}

void report_interrupt(Report *report, const Pair *pair)
{
    SeriesReport *series = g_hash_table_lookup(report->series, pair->key);
    if (series)
        series_report_interrupt(series);
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp((*(SeriesReport *const *)a)->names[SIDE_SOURCE], (*(SeriesReport *const *)b)->names[SIDE_SOURCE]);
}

GPtrArray *report_list(const Report *report)
{
    GPtrArray *list = g_ptr_array_new();
    GHashTableIter all;
    g_hash_table_iter_init(&all, report->series);
    for (gpointer series; g_hash_table_iter_next(&all, NULL, &series);)
        if (((const SeriesReport *)series)->findings->len > 0)
            g_ptr_array_add(list, series);
    g_ptr_array_sort(list, compare_names);
    return list;
}

uint64_t report_total(const Report *report, FindingKind kind)
{
    uint64_t total = 0;
    GHashTableIter all;
    g_hash_table_iter_init(&all, report->series);
    for (gpointer series; g_hash_table_iter_next(&all, NULL, &series);)
        total += ((const SeriesReport *)series)->counts[kind];
    return total;
}

bool report_is_clean(const Report *report)
{
    for (FindingKind kind = 0; kind < FINDING_KINDS; kind++)
        if (report_total(report, kind) > 0)
            return false;
    return true;
}
