#include "tsfile/chunk.h"

#include "base/limits.h"
#include "model/nan.h"
#include "tsfile/format.h"

#include <inttypes.h>
#include <math.h>

/* Holds any page header but one with long text in its statistics. */
#define HEADER_GUESS 128
/* Marker, two lengths, type, compression and encoding. */
#define CHUNK_HEADER_MOST 16

static bool damaged(GError **error, uint64_t offset, const char *what)
{
    return fail(error, PIPE_ERROR_DATA, "damaged at byte %" PRIu64 ": %s", offset, what);
}

/* Leaves `in` at the stored bytes, and returns their size. */
static uint64_t read_page_header(Cursor *in, DataType type, const Chunk *chunk, const ChunkPages *pages, Page *page)
{
    uint64_t plain_size = cursor_uvarint(in);
    *page = PAGE_EMPTY;
    if (plain_size == 0)
        return 0;
    uint64_t stored_size = cursor_uvarint(in);
    Cursor indexed = cursor_over(chunk->statistics);
    *page = (Page){ .encoding = pages->encoding,
                    .compression = pages->compression,
                    .plain_size = (uint32_t)MIN(plain_size, UINT32_MAX),
                    .statistics = statistics_read(pages->lone ? &indexed : in, type) };
    return stored_size;
}

/* Finds the page at `offset`, of which `start` holds the first bytes, if any. */
static bool find_page(TsFile *file, DataType type, const Chunk *chunk, const ChunkPages *pages, Bytes start,
                      uint64_t end, PagePlace *place, GError **error)
{
    g_autoptr(GBytes) buffer = NULL;
    uint64_t offset = place->offset, room = end - offset;
    for (start.size = MIN(start.size, room);; start = bytes_of(buffer)) {
        Cursor in = cursor_over(start);
        g_auto(Page) page = PAGE_EMPTY;
        uint64_t stored_size = read_page_header(&in, type, chunk, pages, &page), header_size = start.size - in.left;
        if (!in.broken) {
            if (stored_size > room - header_size)
                return damaged(error, offset, "a page is longer than its chunk");
            if (stored_size > LIMIT_PAGE_BYTES)
                return fail(error, PIPE_ERROR_DATA, "a page is larger than %zu MiB", LIMIT_PAGE_BYTES / MIB);
            *place = (PagePlace){ offset, (uint32_t)(header_size + stored_size), page.plain_size, page.statistics.count,
                                  page.statistics.times };
            return place->count == 0 || page_check(&page, type, error);
        }
        if (start.size == room)
            return damaged(error, offset, "a page's header is malformed");
        g_clear_pointer(&buffer, g_bytes_unref);
        buffer = tsfile_read(file, offset, MIN(room, MAX(HEADER_GUESS, 8 * start.size)), error);
        if (!buffer)
            return false;
    }
}

static bool read_chunk_header(Cursor *in, const StoredSeries *series, ChunkPages *pages)
{
    uint8_t marker = cursor_u8(in), kind = marker & MARKER_KIND_MASK, column = marker & ~MARKER_KIND_MASK;
    Bytes name = cursor_var_bytes(in);
    pages->size = cursor_uvarint(in);
    uint8_t type = cursor_u8(in);
    pages->compression = (Compression)cursor_u8(in);
    pages->encoding = (Encoding)cursor_u8(in);
    pages->aligned = column != 0;
    pages->lone = kind == MARKER_ONE_PAGE_CHUNK;
    bool column_fits = series->type == TYPE_TIME ? column == MARKER_TIME_COLUMN : !(column & MARKER_TIME_COLUMN);
    return !in->broken && (pages->lone || kind == MARKER_CHUNK) && column_fits && type == series->type &&
           bytes_compare(name, bytes_of_string(series->name)) == 0;
}

static bool check_pages(const Chunk *chunk, const ChunkPages *pages, GError **error)
{
    uint64_t count = 0;
    TimeRange times = TIME_RANGE_EMPTY;
    for (const PagePlace *page = pages->at; page < pages->at + pages->count; page++) {
        if (page->count > 0 && count > 0 && page->times.first <= times.last)
            return damaged(error, page->offset, "the pages of a chunk are not in time order");
        count += page->count;
        times = range_join(times, page->times);
    }
    if (count != chunk->count || times.first != chunk->times.first || times.last != chunk->times.last)
        return damaged(error, chunk->offset, "the pages of a chunk do not add up to its statistics");
    return true;
}

bool chunk_find_pages(TsFile *file, const StoredSeries *series, Chunk *chunk, GError **error)
{
    if (chunk->pages)
        return true;
    uint64_t room = file->footer_offset - chunk->offset;
    g_autoptr(GBytes) start =
        tsfile_read(file, chunk->offset, MIN(room, CHUNK_HEADER_MOST + strlen(series->name) + HEADER_GUESS), error);
    if (!start)
        return false;

    size_t capacity = 1;
    g_autofree ChunkPages *pages = g_malloc0(sizeof *pages + sizeof(PagePlace));
    Cursor in = cursor_over(bytes_of(start));
    if (!read_chunk_header(&in, series, pages))
        return damaged(error, chunk->offset, "a chunk's header does not agree with the index");
    uint64_t offset = chunk->offset + g_bytes_get_size(start) - in.left, end = offset + pages->size;
    if (pages->size > file->footer_offset - offset)
        return damaged(error, chunk->offset, "a chunk is longer than the file");

    for (Bytes known = { in.next, in.left }; offset < end; known = (Bytes){ 0 }) {
        PagePlace place = { .offset = offset };
        if (pages->lone && pages->count > 0)
            return damaged(error, offset, "a page is shorter than its chunk");
        if (!find_page(file, series->type, chunk, pages, known, end, &place, error))
            return false;
        if (place.count == 0 && (!pages->aligned || series->type == TYPE_TIME))
            return damaged(error, offset, "a page is empty");
        if (pages->count == capacity)
            pages = g_realloc(pages, sizeof *pages + (capacity *= 2) * sizeof(PagePlace));
        pages->at[pages->count++] = place;
        offset += place.size;
    }
    if (!check_pages(chunk, pages, error))
        return false;
    chunk->pages = g_steal_pointer(&pages);
    return true;
}

/* Statistics describe the values before they were encoded. */
static bool is_lossless(Encoding encoding, DataType type)
{
    bool rounds = encoding == ENCODING_RLE || encoding == ENCODING_TS_2DIFF || encoding == ENCODING_RLBE;
    return encoding != ENCODING_SPRINTZ && encoding != ENCODING_CAMEL && !(rounds && type_is_floating(type));
}

static bool same_number(DataType type, Cell a, Cell b)
{
    return java_bits(type, a) == java_bits(type, b);
}

/* Writers may add in another order. */
static bool same_sum(DataType type, const Statistics *stored, const Statistics *found)
{
    if (type == TYPE_BOOLEAN || type == TYPE_INT32 || type == TYPE_DATE)
        return stored->sum == found->sum;
    double largest = fmax(fabs(cell_number(type, found->min)), fabs(cell_number(type, found->max)));
    double expected = cell_double(stored->sum), sum = cell_double(found->sum);
    return !isfinite(expected) || fabs(expected - sum) <= 1e-13 * largest * (double)found->count;
}

static bool fits_statistics(const Statistics *stored, const Statistics *found, DataType type)
{
    if (type_is_text(type))
        return bytes_compare(bytes_of(stored->first_text), bytes_of(found->first_text)) == 0 &&
               bytes_compare(bytes_of(stored->last_text), bytes_of(found->last_text)) == 0;
    bool extremes = type_is_floating(type) || (stored->min == found->min && stored->max == found->max);
    return extremes && same_number(type, stored->first, found->first) && same_number(type, stored->last, found->last) &&
           same_sum(type, stored, found);
}

static bool verify(const PageLoad *load, DataType type, const ChunkPages *pages, const Page *page, GError **error)
{
    GArray *times = load->times;
    if (!load->time_page)
        g_array_set_size(times, 0);
    if (type == TYPE_TIME)
        return page_decode_times(page, times, error);

    g_auto(Vector) values = { 0 };
    vector_init(&values, type);
    if (load->time_page ? !page_decode_values(page, (int64_t *)(void *)times->data, times->len, &values, error)
                        : !page_decode(page, times, &values, error))
        return false;
    if (!is_lossless(pages->encoding, type))
        return true;
    g_auto(Statistics) found = statistics_compute((int64_t *)(void *)times->data, &values, 0, times->len);
    return fits_statistics(&page->statistics, &found, type) ||
           fail(error, PIPE_ERROR_DATA, "its values do not agree with its statistics");
}

static bool mend(const PageLoad *load, DataType type, Page *page, GError **error)
{
    if (type == TYPE_TIME)
        return page_mend_times(page, error);
    return load->time_page ? page_mend_values(page, type, load->time_page, error) : page_mend(page, type, error);
}

bool chunk_load_page(const PageLoad *load, DataType type, const Chunk *chunk, size_t index, Page *page, GError **error)
{
    const PagePlace *place = &chunk->pages->at[index];
    g_autoptr(GBytes) buffer = tsfile_read(load->file, place->offset, place->size, error);
    if (!buffer)
        return false;
    Cursor in = cursor_over(bytes_of(buffer));
    Bytes stored = cursor_bytes(&in, read_page_header(&in, type, chunk, chunk->pages, page));
    if (!cursor_finished(&in))
        return damaged(error, place->offset, "a page changed while it was being read");
    page->stored = bytes_share(buffer, stored);

    if (!page_check(page, type, error) || !mend(load, type, page, error) ||
        (load->verify && !verify(load, type, chunk->pages, page, error)))
        return fail_within(error, "damaged page at byte %" PRIu64, place->offset);
    return true;
}
