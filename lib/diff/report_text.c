#include "diff/report_text.h"

#include "base/strings.h"
#include "base/time_text.h"
#include "text/number.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>

static const char *const kind_names[FINDING_KINDS] = { "missing", "extra", "different", "unequal" };
static const char *const side_names[SIDES] = { "source", "target" };

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static Precision precision_of(const Report *report, const Finding *finding)
{
    return report->precisions[finding->kind == FINDING_EXTRA ? SIDE_TARGET : SIDE_SOURCE];
}

char *report_describe_counts(const uint64_t counts[FINDING_KINDS])
{
    GString *text = g_string_new(NULL);
    for (FindingKind kind = 0; kind < FINDING_KINDS; kind++) {
        if (counts[kind] == 0)
            continue;
        g_string_append_printf(text, "%s%" PRIu64 " %s", text->len ? ", " : "", counts[kind], kind_names[kind]);
        if (kind == FINDING_UNEQUAL)
            g_string_append_printf(text, " period%s", plural(counts[kind]));
    }
    return g_string_free(text, false);
}

static void append_printable(GString *text, const char *raw)
{
    g_autofree char *shown = printable(raw);
    g_string_append(text, shown);
}

static void append_points(GString *text, uint64_t count, TimeRange times, Precision precision)
{
    g_autofree char *first = time_text_format(times.first, precision), *last = time_text_format(times.last, precision);
    if (count == 1)
        g_string_append_printf(text, "1 point at %s", first);
    else
        g_string_append_printf(text, "%" PRIu64 " points from %s to %s", count, first, last);
}

static void append_type_if_changed(GString *text, const Finding *finding, SideId id)
{
    if (finding->types[SIDE_SOURCE] != finding->types[SIDE_TARGET])
        g_string_append_printf(text, " (%s)", type_name(finding->types[id]));
}

static void append_values(GString *text, const Finding *finding)
{
    g_string_append(text, finding->count == 1 ? ": " : ", the first: ");
    for (SideId id = 0; id < SIDES; id++) {
        const char *quote = type_is_text(finding->types[id]) && finding->types[id] != TYPE_BLOB ? "\"" : "";
        g_string_append_printf(text, "%s%s %s", id ? ", " : "", side_names[id], quote);
        append_printable(text, finding->values[id]);
        g_string_append(text, quote);
        append_type_if_changed(text, finding, id);
    }
}

static void append_tallies(GString *text, const Report *report, const Finding *finding)
{
    for (SideId id = 0; id < SIDES; id++) {
        const Tally *tally = &finding->tallies[id];
        g_string_append_printf(text, "%s%s ", id ? "; " : "", side_names[id]);
        append_points(text, tally->count, tally->times, report->precisions[id]);
        char sum[NUMBER_TEXT_SIZE];
        if (type_is_number(finding->types[id]))
            g_string_append_printf(text, ", sum %.*s", (int)number_format_double(tally->sum, sum), sum);
        append_type_if_changed(text, finding, id);
    }
}

void report_append_text(const Report *report, const SeriesReport *series, GString *text)
{
    append_printable(text, series->names[SIDE_SOURCE]);
    if (!g_str_equal(series->names[SIDE_SOURCE], series->names[SIDE_TARGET]))
        append_printable(g_string_append(text, " -> "), series->names[SIDE_TARGET]);
    g_autofree char *counts = report_describe_counts(series->counts);
    g_string_append_printf(text, ": %s\n", counts);

    for (size_t i = 0; i < series->findings->len; i++) {
        const Finding *finding = &g_array_index(series->findings, Finding, i);
        g_string_append_printf(text, "  %-9s  ", kind_names[finding->kind]);
        if (finding->kind == FINDING_UNEQUAL)
            append_tallies(text, report, finding);
        else
            append_points(text, finding->count, finding->times, precision_of(report, finding));
        if (finding->kind == FINDING_DIFFERENT)
            append_values(text, finding);
        g_string_append_c(text, '\n');
    }
    if (series->more_findings)
        g_string_append_printf(text, "  and %" PRIu64 " more range%s\n", series->more_findings,
                               plural(series->more_findings));
}

static json_t *json_name(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    return json_string(valid);
}

static json_t *json_points(uint64_t count, TimeRange times, Precision precision)
{
    return json_pack("{sI sI sI ss?}", "points", (json_int_t)count, "first", (json_int_t)times.first, "last",
                     (json_int_t)times.last, "precision", precision ? precision_name(precision) : NULL);
}

static json_t *json_side(const Report *report, const Finding *finding, SideId id)
{
    json_t *side = json_pack("{ss ss*}", "type", type_name(finding->types[id]), "value", finding->values[id]);
    const Tally *tally = &finding->tallies[id];
    if (finding->kind == FINDING_UNEQUAL) {
        json_object_update_new(side, json_points(tally->count, tally->times, report->precisions[id]));
        bool summed = type_is_number(finding->types[id]) && isfinite(tally->sum);
        json_object_set_new(side, "sum", summed ? json_real(tally->sum) : json_null());
    }
    return side;
}

static json_t *json_finding(const Report *report, const Finding *finding)
{
    json_t *range = json_pack("{ss}", "kind", kind_names[finding->kind]);
    if (finding->kind != FINDING_UNEQUAL)
        json_object_update_new(range, json_points(finding->count, finding->times, precision_of(report, finding)));
    for (SideId id = 0; finding->kind >= FINDING_DIFFERENT && id < SIDES; id++)
        json_object_set_new(range, side_names[id], json_side(report, finding, id));
    return range;
}

/* Takes `line` over. */
static void append_line(GString *text, json_t *line)
{
    g_autofree char *dumped = json_dumps(line, JSON_COMPACT);
    g_string_append_printf(text, "%s\n", dumped);
    json_decref(line);
}

void report_append_json(const Report *report, const SeriesReport *series, GString *text)
{
    json_t *line = json_pack("{so so}", "series", json_name(series->names[SIDE_SOURCE]), "target_series",
                             json_name(series->names[SIDE_TARGET]));
    for (FindingKind kind = 0; kind < FINDING_KINDS; kind++)
        json_object_set_new(line, kind_names[kind], json_integer((json_int_t)series->counts[kind]));
    json_t *ranges = json_array();
    for (size_t i = 0; i < series->findings->len; i++)
        json_array_append_new(ranges, json_finding(report, &g_array_index(series->findings, Finding, i)));
    json_object_set_new(line, "ranges", ranges);
    json_object_set_new(line, "more_ranges", json_integer((json_int_t)series->more_findings));
    append_line(text, line);
}

/* --- The catalogue --- */

void item_report_append_text(const ItemReport *item, GString *text)
{
    g_autofree char *name = change_describe(item_report_subject(item));
    append_printable(text, name);
    g_string_append_printf(text, ": %s\n", kind_names[item->kind]);
    for (size_t i = 0; item->aspects && i < item->aspects->len; i++) {
        const Aspect *aspect = &g_array_index(item->aspects, Aspect, i);
        g_string_append_printf(text, "  %s", aspect->what);
        if (aspect->key)
            append_printable(g_string_append_c(text, ' '), aspect->key);
        for (SideId id = 0; id < SIDES; id++) {
            g_string_append_printf(text, "%c %s %s", id ? ',' : ':', side_names[id],
                                   aspect->values[id] ? "\"" : "none");
            if (aspect->values[id]) {
                append_printable(text, aspect->values[id]);
                g_string_append_c(text, '"');
            }
        }
        g_string_append_c(text, '\n');
    }
}

void item_report_append_json(const ItemReport *item, GString *text)
{
    json_t *aspects = json_array();
    for (size_t i = 0; item->aspects && i < item->aspects->len; i++) {
        const Aspect *aspect = &g_array_index(item->aspects, Aspect, i);
        json_array_append_new(aspects, json_pack("{ss ss? ss? ss?}", "what", aspect->what, "key", aspect->key, "source",
                                                 aspect->values[SIDE_SOURCE], "target", aspect->values[SIDE_TARGET]));
    }
    const Change *subject = item_report_subject(item);
    g_autofree char *name = change_describe(subject);
    append_line(text, json_pack("{so ss ss so}", "item", json_name(name), "change", change_kind_name(subject->kind),
                                "kind", kind_names[item->kind], "aspects", aspects));
}
