#include "model/encoding/encoding.h"
#include "model/page_body.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

static void replace(Page *page, Page with)
{
    page_clear(page);
    *page = with;
}

static bool is_float_rlbe(const Page *page, DataType type)
{
    return page->encoding == ENCODING_RLBE && type_is_floating(type) && page->statistics.count > 0;
}

/* Statistics do not keep a NaN's payload. */
static bool is_near(double a, double b, double tolerance)
{
    return a == b || (isnan(a) && isnan(b)) || fabs(a - b) <= tolerance;
}

static bool statistics_are_near(const Statistics *a, const Statistics *b, DataType type, double tolerance)
{
    return is_near(cell_number(type, a->first), cell_number(type, b->first), 0) &&
           is_near(cell_number(type, a->last), cell_number(type, b->last), tolerance) &&
           is_near(cell_number(type, a->min), cell_number(type, b->min), tolerance) &&
           is_near(cell_number(type, a->max), cell_number(type, b->max), tolerance) &&
           is_near(cell_double(a->sum), cell_double(b->sum), tolerance * (double)a->count);
}

/* The older RLBE rounds at every step, so its values drift from those that the statistics describe. Once a step is
 * infinite or NaN they are lost for good, and its own reader gives no better. */
static bool fits_old_rlbe(const Statistics *decoded, const Statistics *written, DataType type)
{
    double min = cell_number(type, written->min), max = cell_number(type, written->max);
    bool finite_steps = isfinite(cell_double(written->sum)) && max - min <= (type == TYPE_FLOAT ? FLT_MAX : DBL_MAX);
    if (!finite_steps && !isfinite(cell_double(decoded->sum)))
        return is_near(cell_number(type, decoded->first), cell_number(type, written->first), 0);

    double step_error = 2 * (type == TYPE_FLOAT ? FLT_EPSILON : DBL_EPSILON) * MAX(fabs(min), fabs(max));
    return statistics_are_near(decoded, written, type, step_error * (double)written->count);
}

/* Appends the values in the meaning that the statistics bear out. The newer meaning is lossless, so it must match
 * them exactly. A page that fits neither, or both with different values, is refused: a guess could change data. */
static bool read_float_rlbe(const Page *page, Cursor in, const int64_t *times, Vector *values, GError **error)
{
    const Statistics *written = &page->statistics;
    DataType type = values->type;
    size_t count = written->count;
    g_auto(Vector) old;
    vector_init(&old, type);
    Cursor old_in = in;
    encoding_decode(ENCODING_RLBE, &in, type, vector_grow(values, count), count);
    if (in.broken)
        return fail(error, PIPE_ERROR_DATA, "the page from time %" PRId64 " is damaged: its RLBE values cannot be read",
                    written->times.first);

    bool may_be_old = encoding_decode_old_rlbe(&old_in, type, vector_grow(&old, count), count);
    g_auto(Statistics) as_new = statistics_compute(times, values, 0, count);
    g_auto(Statistics) as_old = statistics_compute(times, &old, 0, may_be_old ? count : 0);
    if (statistics_are_near(&as_new, written, type, 0)) {
        if (may_be_old && statistics_are_near(&as_old, written, type, 0) &&
            memcmp(values->cells, old.cells, count * sizeof(Cell)) != 0)
            return fail(error, PIPE_ERROR_DATA,
                        "the RLBE floats from time %" PRId64 " have two meanings, and their statistics fit both: "
                        "read this series by query from the server that wrote it",
                        written->times.first);
        return true;
    }
    if (!may_be_old || !fits_old_rlbe(&as_old, written, type))
        return fail(error, PIPE_ERROR_DATA,
                    "the page from time %" PRId64 " is damaged: its RLBE floats do not fit its statistics",
                    written->times.first);
    memcpy(values->cells, old.cells, count * sizeof(Cell));
    return true;
}

/* Looks only at the header of the first block. No other encoding of ascending times has the first of them there. */
static bool peek_for_ts2diff(const Page *page, bool *found, GError **error)
{
    uint8_t start[32];
    size_t size = sizeof start;
    if (!page_body_peek(page, start, &size, error))
        return false;

    Cursor in = cursor_over((Bytes){ start, size });
    uint64_t length = cursor_uvarint(&in);
    uint32_t deltas = (uint32_t)cursor_i32(&in), field_bits = (uint32_t)cursor_i32(&in);
    cursor_i64(&in);
    int64_t first = cursor_i64(&in);
    *found = !in.broken && length >= 24 && deltas < page->statistics.count && field_bits <= 64 &&
             first == page->statistics.times.first;
    return true;
}

static bool read_times_of_any_encoding(Bytes encoded, const Statistics *statistics, int64_t *times, GError **error)
{
    static const Encoding candidates[] = { ENCODING_TS_2DIFF, ENCODING_PLAIN, ENCODING_GORILLA, ENCODING_RLE,
                                           ENCODING_ZIGZAG,   ENCODING_CHIMP, ENCODING_SPRINTZ, ENCODING_RLBE };
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++)
        if (page_body_read_times(encoded, candidates[i], statistics, times))
            return true;
    return fail(error, PIPE_ERROR_DATA,
                "a page is damaged: in no encoding does it hold %" PRIu64 " ascending times from %" PRId64
                " to %" PRId64,
                statistics->count, statistics->times.first, statistics->times.last);
}

static bool recode(Page *page, DataType type, GError **error)
{
    g_autoptr(GBytes) body = page_body(page, type, error);
    if (!body)
        return false;
    size_t count = page->statistics.count;
    Cursor in = cursor_over(bytes_of(body));
    g_autofree int64_t *times = g_new(int64_t, count);
    if (!read_times_of_any_encoding(cursor_bytes(&in, cursor_uvarint(&in)), &page->statistics, times, error))
        return false;

    if (is_float_rlbe(page, type)) {
        g_auto(Vector) values;
        vector_init(&values, type);
        if (!read_float_rlbe(page, in, times, &values, error))
            return false;
        replace(page, page_encode(times, &values, 0, count));
        return true;
    }
    g_autoptr(GByteArray) mended = g_byte_array_new();
    page_body_put_times(mended, times, count);
    put_bytes(mended, cursor_bytes(&in, in.left));
    replace(page, page_of_body(mended, page->encoding, statistics_copy(&page->statistics)));
    return true;
}

bool page_mend(Page *page, DataType type, GError **error)
{
    if (!page_check(page, type, error))
        return false;
    if (page->statistics.count == 0)
        return true;

    bool sound = false;
    if (!is_float_rlbe(page, type) && !peek_for_ts2diff(page, &sound, error))
        return false;
    return sound || recode(page, type, error);
}

bool page_mend_times(Page *page, GError **error)
{
    if (page->encoding == ENCODING_TS_2DIFF || page->statistics.count == 0)
        return true;

    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(int64_t));
    if (!page_decode_times(page, times, error))
        return false;
    replace(page, page_encode_times(&g_array_index(times, int64_t, 0), 0, times->len));
    return true;
}

bool page_mend_values(Page *page, DataType type, const Page *time_page, GError **error)
{
    if (!is_float_rlbe(page, type))
        return true;

    g_autoptr(GArray) time_array = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GBytes) body = page_body(page, type, error);
    if (!body || !page_decode_times(time_page, time_array, error))
        return false;
    const int64_t *times = (const int64_t *)(void *)time_array->data;
    size_t rows = time_array->len;

    g_auto(Vector) values, present_values;
    vector_init(&values, type);
    vector_init(&present_values, type);
    vector_grow_null(&values, rows);
    Cursor in = cursor_over(bytes_of(body));
    if (!page_body_read_presence(&in, &page->statistics, times, rows, values.present, error) ||
        !read_float_rlbe(page, in, times, &present_values, error))
        return false;
    for (size_t row = 0, next = 0; row < rows; row++)
        if (values.present[row])
            values.cells[row] = present_values.cells[next++];
    replace(page, page_encode_values(times, &values, 0, rows));
    return true;
}
