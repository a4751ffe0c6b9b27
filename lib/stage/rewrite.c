#include "stage/rewrite.h"

#include "base/notice.h"
#include "model/encoding/encoding.h"

#include <math.h>

static bool touches(const Rewrite *rewrite, const Points *points, size_t column)
{
    return !rewrite->touches || rewrite->touches(points, points_column(points, column), rewrite->context);
}

/* An aligned device's row without any value would still be a row at the target. */
static Rows *without_empty_rows(const Rows *rows)
{
    size_t count = rows_count(rows);
    g_autofree uint8_t *any = g_malloc0(count + 1);
    for (size_t i = 0; i < rows->columns->len; i++)
        for (size_t row = 0; row < count; row++)
            any[row] |= rows_column(rows, i)->values.present[row];

    Rows *kept = rows_new_like(rows);
    for (size_t start = 0, end; start < count; start = end + 1) {
        end = start + strlen((const char *)any + start);
        if (end > start)
            rows_append(kept, rows, start, end - start);
    }
    return kept;
}

static bool rewrite_aligned(const Points *points, const Rewrite *rewrite, Points *result, GError **error)
{
    for (size_t page = 0; page < points->time_pages->len; page++) {
        g_autoptr(Rows) rows = points_decode_row(points, page, error);
        if (!rows || !rewrite->change(rows, rewrite->context, error))
            return false;
        for (size_t i = 0; page == 0 && i < rows->columns->len; i++)
            points_add_column(result, rows_column(rows, i)->name, rows_column(rows, i)->values.type);
        g_autoptr(Rows) kept = without_empty_rows(rows);
        points_encode(result, kept, 0, rows_count(kept));
    }
    return true;
}

static bool rewrite_column(const Points *points, size_t index, const Rewrite *rewrite, Points *result, GError **error)
{
    const Column *column = points_column(points, index);
    if (!touches(rewrite, points, index)) {
        Column *copy = points_add_column(result, column->name, column->type);
        for (size_t page = 0; page < column->pages->len; page++)
            page_append_copy(copy->pages, page_at(column->pages, page));
        return true;
    }
    for (size_t page = 0; page < column->pages->len; page++) {
        g_autoptr(Rows) rows = points_decode_page(points, index, page, error);
        if (!rows || !rewrite->change(rows, rewrite->context, error))
            return false;
        points_encode(result, rows, 0, rows_count(rows));
    }
    return true;
}

bool rewrite_points(const Frame *frame, const Rewrite *rewrite, StreamWriter *out, GError **error)
{
    const Points *points = frame->points;
    bool any = false;
    for (size_t i = 0; !any && i < points->columns->len; i++)
        any = touches(rewrite, points, i);
    if (!any)
        return stream_write_frame(out, frame, error);

    g_autoptr(Points) result = points_new(points->device, points->time_pages != NULL);
    result->renamed = points->renamed;
    if (points->time_pages && !rewrite_aligned(points, rewrite, result, error))
        return false;
    for (size_t i = 0; !points->time_pages && i < points->columns->len; i++)
        if (!rewrite_column(points, i, rewrite, result, error))
            return false;
    points_prune(result);
    return result->columns->len == 0 || stream_write_points(out, result, error);
}

static bool write_part(Points *taken, void *out, GError **error)
{
    g_autoptr(Points) part = taken;
    return stream_write_points(out, part, error);
}

bool write_partitioned(const Points *points, Precision precision, StreamWriter *out, GError **error)
{
    return points_split(points, partitioning_default(precision), write_part, out, error);
}

void step_add_each(GString *step, const char *option, const char *const *values)
{
    for (; values && *values; values++) {
        g_autofree char *quoted = g_shell_quote(*values);
        g_string_append_printf(step, " --%s %s", option, quoted);
    }
}

bool check_unit_known(const Points *points, Precision precision, const char *option, GError **error)
{
    return precision != PRECISION_UNKNOWN || range_looks_like_ms(points_range(points)) ||
           fail(error, PIPE_ERROR_DATA,
                "%s: the times do not look like milliseconds and the stream has no precision, so %s cannot be "
                "applied; give pipe-extract --precision",
                points->device->name, option);
}

void tell_not_carried(const Change *change, const char *why)
{
    g_autofree char *item = change_describe(change);
    if (!change->drop)
        notice(NOTICE_WARNING, "the %s is not carried: %s", item, why);
}

void change_retype(Change *series, DataType type)
{
    if (series->form.type != type)
        series->form = (Form){ type, encoding_default(type), series->form.compression };
    for (size_t i = 0; i < change_sent_count(series); i++)
        g_array_index(series->sent, Sent, i).sum = NAN;
}
