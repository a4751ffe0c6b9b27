/* Compares one series point by point. The source's points are held a stretch at a time, and the target's are read
 * past each stretch, so neither side's density matters. */
#include "diff/comparison.h"
#include "model/cast.h"

#include <math.h>

typedef struct {
    Receiver from_source, from_target;
    Comparison *comparison;
    const Pair *pair;
    const Side *source, *target;
    SeriesReport *report;
    GError *failure; /* kept from the source, which would retry it as one of its own */

    Span rest;
    Rows *held; /* one column, without nulls */
    size_t next;
    Instant alive;
    Rows *mended; /* NULL without a repair */
    Span extra;   /* from the stretch's first extra point to its last */
} Join;

static void join_clear(Join *join)
{
    rows_free(join->held);
    rows_free(join->mended);
    g_clear_error(&join->failure);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Join, join_clear)

static const Vector *values_of(const Rows *rows)
{
    return &rows_column(rows, 0)->values;
}

static bool is_nan(const Vector *values, size_t row)
{
    return type_is_floating(values->type) && isnan(cell_number(values->type, values->cells[row]));
}

static bool same_value(const Vector *a, size_t a_row, const Vector *b, size_t b_row)
{
    if (type_is_text(a->type) && type_is_text(b->type)) {
        Bytes left = vector_text(a, a_row), right = vector_text(b, b_row);
        return left.size == right.size && memcmp(left.data, right.data, left.size) == 0;
    }
    Cell cell;
    return (cast_cell(a->cells[a_row], a->type, b->type, &cell) && cell == b->cells[b_row]) ||
           (is_nan(a, a_row) && is_nan(b, b_row));
}

/* The next held point is not at the target as it should be. */
static Finding *note_held(Join *join, FindingKind kind)
{
    int64_t time = rows_times(join->held)[join->next];
    if (join->mended)
        rows_append(join->mended, join->held, join->next, 1);
    return series_report_add(join->report, kind, (TimeRange){ time, time }, 1);
}

/* Returns the instant of the first held point that is not before `end`. */
static Instant pass_missing(Join *join, Instant end)
{
    for (; join->next < rows_count(join->held); join->next++) {
        Instant instant = side_instant(join->source, rows_times(join->held)[join->next]);
        if (instant >= end)
            return instant;
        if (instant >= join->alive)
            note_held(join, FINDING_MISSING);
    }
    return INSTANT_LIMIT;
}

static void match_point(Join *join, int64_t time, const Vector *values, size_t row)
{
    Instant instant = side_instant(join->target, time);
    if (pass_missing(join, instant) > instant) {
        if (instant < join->alive)
            return;
        series_report_add(join->report, FINDING_EXTRA, (TimeRange){ time, time }, 1);
        join->extra = span_join(join->extra, (Span){ instant, instant });
        return;
    }

    Finding *finding = NULL;
    if (same_value(values_of(join->held), join->next, values, row))
        series_report_interrupt(join->report);
    else
        finding = note_held(join, FINDING_DIFFERENT);
    if (finding) {
        finding_set_value(finding, SIDE_SOURCE, values_of(join->held), join->next);
        finding_set_value(finding, SIDE_TARGET, values, row);
    }
    join->next++;
}

static bool take_target_rows(Receiver *self, const Rows *rows, GError **error)
{
    Join *join = (Join *)(void *)((char *)self - offsetof(Join, from_target));
    join->alive = pair_first_alive(join->pair, join->comparison->sides);
    const Vector *values = values_of(rows);
    for (size_t row = 0; row < rows_count(rows); row++)
        if (values->present[row])
            match_point(join, rows_times(rows)[row], values, row);
    return side_check(join->target, error);
}

static bool read_alone(Join *join, SideId id, Span span, Receiver *receiver, GError **error)
{
    g_auto(Request) request = request_begin(&join->comparison->sides[id]);
    request_add(&request, join->pair, span, join);
    return side_read(request.side, request.devices, receiver, error);
}

static bool mend_stretch(Join *join, GError **error)
{
    Repair *repair = join->comparison->repair;
    if (!receiver_take_rows(repair_receiver(repair), join->mended, error))
        return false;
    rows_reset(join->mended);
    if (!join->comparison->options->deletes || span_is_empty(join->extra))
        return true;

    const int64_t *times = rows_times(join->held);
    TimeRange among = side_range(join->source, join->extra);
    size_t end = times_first_after(times, rows_count(join->held), among.last);
    size_t start = times_first_from(times, end, among.first);
    return repair_delete(repair, join->pair, join->extra, times + start, end - start, error);
}

/* All of the source's points up to `last` are held. */
static bool compare_stretch(Join *join, Instant last, GError **error)
{
    join->next = 0;
    join->extra = SPAN_EMPTY;
    if (!side_check(join->source, error) ||
        !read_alone(join, SIDE_TARGET, (Span){ join->rest.first, last }, &join->from_target, error))
        return false;
    join->alive = pair_first_alive(join->pair, join->comparison->sides);
    pass_missing(join, INSTANT_LIMIT);
    if (join->mended && !mend_stretch(join, error))
        return false;
    rows_reset(join->held);
    join->rest.first = last + 1;
    return true;
}

static bool take_source_rows(Receiver *self, const Rows *rows, GError **error)
{
    Join *join = (Join *)self;
    const uint8_t *present = values_of(rows)->present;
    for (size_t start = 0, end; start < rows_count(rows); start = end + 1) {
        for (end = start; end < rows_count(rows) && present[end];)
            end++;
        if (end > start)
            rows_append(join->held, rows, start, end - start);
    }
    return rows_size(join->held) < join->comparison->options->held_bytes ||
           compare_stretch(join, side_instant(join->source, rows_range(rows).last), &join->failure) ||
           fail(error, PIPE_ERROR_IO, "the comparison has failed");
}

bool compare_points(Comparison *comparison, const Pair *pair, Span span, GError **error)
{
    const Half *half = &pair->halves[SIDE_SOURCE];
    g_auto(Join) join = {
        .from_source = { .take_rows = take_source_rows },
        .from_target = { .take_rows = take_target_rows },
        .comparison = comparison,
        .pair = pair,
        .source = &comparison->sides[SIDE_SOURCE],
        .target = &comparison->sides[SIDE_TARGET],
        .report = report_series(comparison->report, pair),
        .rest = span,
        .held = rows_new(half->entry->device, half->entry->aligned),
    };
    rows_add_column(join.held, half->series->name, half->series->type);
    join.mended = comparison->repair ? rows_new_like(join.held) : NULL;

    g_autoptr(GError) cause = NULL;
    if (read_alone(&join, SIDE_SOURCE, span, &join.from_source, &cause))
        return compare_stretch(&join, span.last, error);
    g_propagate_error(error, g_error_copy(join.failure ? join.failure : cause));
    return false;
}
