#include "base/limits.h"
#include "model/encoding/encoding.h"
#include "model/page_body.h"

#include <inttypes.h>

bool page_body_read_times(Bytes encoded, Encoding encoding, const Statistics *statistics, int64_t *times)
{
    size_t count = statistics->count;
    if (count == 0)
        return encoded.size == 0;

    Cursor in = cursor_over(encoded);
    encoding_decode(encoding, &in, TYPE_TIME, (Cell *)times, count);
    /* IoTDB reads times until their bytes end. GORILLA and CHIMP may end in a spare one. */
    size_t spare = encoding == ENCODING_GORILLA || encoding == ENCODING_CHIMP;
    if (in.broken || in.left > spare)
        return false;
    for (size_t i = 1; i < count; i++)
        if (times[i - 1] >= times[i])
            return false;
    return times[0] == statistics->times.first && times[count - 1] == statistics->times.last;
}

static bool append_times(Bytes encoded, Encoding encoding, const Statistics *statistics, GArray *times, GError **error)
{
    size_t start = times->len;
    g_array_set_size(times, start + statistics->count);
    int64_t *added = statistics->count ? &g_array_index(times, int64_t, start) : NULL;
    if (!page_body_read_times(encoded, encoding, statistics, added))
        return fail(error, PIPE_ERROR_DATA,
                    "a page is damaged: it does not hold %" PRIu64 " ascending times from %" PRId64 " to %" PRId64,
                    statistics->count, statistics->times.first, statistics->times.last);
    return true;
}

/* Rows share a dictionary's texts only until they are copied. */
static bool check_expansion(const Page *page, const Cell *cells, GError **error)
{
    uint64_t size = 0;
    for (size_t i = 0; i < page->statistics.count; i++)
        size += (uint32_t)cells[i];
    return size <= LIMIT_PAGE_TEXT_BYTES ||
           fail(error, PIPE_ERROR_DATA,
                "the page from time %" PRId64 " has %" PRIu64 " bytes of text, past the limit of %zu MiB",
                page->statistics.times.first, size, LIMIT_PAGE_TEXT_BYTES / MIB);
}

static bool read_values(const Page *page, Cursor *in, Vector *values, Cell *cells, GError **error)
{
    if (type_is_text(values->type))
        encoding_decode_texts(page->encoding, in, values, cells, page->statistics.count);
    else
        encoding_decode(page->encoding, in, values->type, cells, page->statistics.count);
    if (in->broken)
        return fail(error, PIPE_ERROR_DATA, "the page from time %" PRId64 " is damaged: its %s values cannot be read",
                    page->statistics.times.first, encoding_name(page->encoding));
    return page->encoding != ENCODING_DICTIONARY || check_expansion(page, cells, error);
}

bool page_decode(const Page *page, GArray *times, Vector *values, GError **error)
{
    g_autoptr(GBytes) body = page_body(page, values->type, error);
    if (!body)
        return false;
    if (!page->stored && page->statistics.count == 0)
        return true;

    Cursor in = cursor_over(bytes_of(body));
    Bytes encoded_times = cursor_bytes(&in, cursor_uvarint(&in));
    return append_times(encoded_times, ENCODING_TS_2DIFF, &page->statistics, times, error) &&
           read_values(page, &in, values, vector_grow(values, page->statistics.count), error);
}

bool page_decode_times(const Page *page, GArray *times, GError **error)
{
    g_autoptr(GBytes) body = page_body(page, TYPE_TIME, error);
    return body && append_times(bytes_of(body), page->encoding, &page->statistics, times, error);
}

/* Returns how many rows have a value. */
static size_t expand_bitmap(const uint8_t *bitmap, size_t rows, uint8_t *present)
{
    size_t count = 0, row = 0;
    for (; row + 8 <= rows; row += 8) {
        /* The product holds eight copies of the byte, placed so that each bit lands on top of a byte of its own. */
        uint64_t flags = (bitmap[row / 8] * 0x8040201008040201) >> 7 & 0x0101010101010101;
        store_be64(present + row, GUINT64_SWAP_LE_BE(flags));
        count += flags * 0x0101010101010101 >> 56;
    }
    for (; row < rows; row++)
        count += present[row] = bitmap[row / 8] >> (7 - row % 8) & 1;
    return count;
}

bool page_body_read_presence(Cursor *in, const Statistics *statistics, const int64_t *times, size_t rows,
                             uint8_t *present, GError **error)
{
    size_t own_rows = (uint32_t)cursor_i32(in);
    Bytes bitmap = cursor_bytes(in, (own_rows + 7) / 8);
    if (in->broken)
        return fail(error, PIPE_ERROR_DATA, "a page is damaged: it ends inside its bitmap");
    if (own_rows != rows)
        return fail(error, PIPE_ERROR_DATA, "a page has %zu rows, but its time page has %zu", own_rows, rows);

    size_t count = expand_bitmap(bitmap.data, rows, present);
    TimeRange range = statistics->times;
    if (count)
        range = (TimeRange){ times[(uint8_t *)memchr(present, 1, rows) - present],
                             times[(uint8_t *)memrchr(present, 1, rows) - present] };
    if (count != statistics->count || range.first != statistics->times.first || range.last != statistics->times.last)
        return fail(error, PIPE_ERROR_DATA,
                    "a page is damaged: it does not hold %" PRIu64 " values from time %" PRId64 " to %" PRId64,
                    statistics->count, statistics->times.first, statistics->times.last);
    return true;
}

/* Moves the first `count` cells to the rows that are present. */
static void spread(Cell *cells, size_t count, const uint8_t *present, size_t rows)
{
    while (rows > count) {
        rows--;
        count -= present[rows];
        cells[rows] = present[rows] ? cells[count] : 0;
    }
}

bool page_decode_values(const Page *page, const int64_t *times, size_t rows, Vector *values, GError **error)
{
    if (!page->stored && page->statistics.count == 0) {
        vector_grow_null(values, rows);
        return true;
    }
    g_autoptr(GBytes) body = page_body(page, values->type, error);
    if (!body)
        return false;

    Cursor in = cursor_over(bytes_of(body));
    Cell *cells = vector_grow(values, rows);
    uint8_t *present = values->present + values->count - rows;
    if (!page_body_read_presence(&in, &page->statistics, times, rows, present, error) ||
        !read_values(page, &in, values, cells, error))
        return false;
    spread(cells, page->statistics.count, present, rows);
    return true;
}
