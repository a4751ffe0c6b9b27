#include "base/limits.h"
#include "codec/codec.h"
#include "model/encoding/encoding.h"
#include "model/page_body.h"

#include <inttypes.h>

void page_clear(Page *page)
{
    g_bytes_unref(page->stored);
    statistics_clear(&page->statistics);
    *page = PAGE_EMPTY;
}

Page page_copy(const Page *page)
{
    Page copy = *page;
    copy.stored = page->stored ? g_bytes_ref(page->stored) : NULL;
    copy.statistics = statistics_copy(&page->statistics);
    return copy;
}

static void clear_element(void *page)
{
    page_clear(page);
}

GArray *page_array_new(void)
{
    GArray *pages = g_array_new(FALSE, FALSE, sizeof(Page));
    g_array_set_clear_func(pages, clear_element);
    return pages;
}

bool page_check(const Page *page, DataType type, GError **error)
{
    uint64_t count = page->statistics.count;
    TimeRange times = page->statistics.times;
    size_t size = MAX(page->plain_size, bytes_of(page->stored).size);

    if (type != TYPE_TIME && !type_name(type))
        return fail(error, PIPE_ERROR_DATA, "a page has the unknown data type %u", type);
    if (!encoding_name(page->encoding))
        return fail(error, PIPE_ERROR_DATA, "a page has the unknown encoding %u", page->encoding);
    if (!compression_name(page->compression))
        return fail(error, PIPE_ERROR_DATA, "a page has the unknown compression %u", page->compression);
    if (count && !encoding_takes(page->encoding, type))
        return fail(error, PIPE_ERROR_DATA, "a page of %s cannot have the encoding %s",
                    type == TYPE_TIME ? "times" : type_name(type), encoding_name(page->encoding));
    if (size > LIMIT_PAGE_BYTES)
        return fail(error, PIPE_ERROR_DATA, "a page of %zu bytes is past the limit of %zu MiB", size,
                    LIMIT_PAGE_BYTES / MIB);
    if (count > LIMIT_PAGE_ROWS)
        return fail(error, PIPE_ERROR_DATA, "a page of %" PRIu64 " points is past the limit of %zu", count,
                    LIMIT_PAGE_ROWS);

    uint64_t span = range_span(times);
    if (count && (range_is_empty(times) || span < count - 1 || (count == 1 && span)))
        return fail(error, PIPE_ERROR_DATA, "a page cannot hold %" PRIu64 " points from time %" PRId64 " to %" PRId64,
                    count, times.first, times.last);
    return true;
}

static Codec codec_of(Compression compression)
{
    static const Codec codecs[] = {
        [COMPRESSION_SNAPPY] = CODEC_SNAPPY, [COMPRESSION_GZIP] = CODEC_GZIP,   [COMPRESSION_LZ4] = CODEC_LZ4,
        [COMPRESSION_ZSTD] = CODEC_ZSTD,     [COMPRESSION_LZMA2] = CODEC_LZMA2,
    };
    return codecs[compression];
}

GBytes *page_body(const Page *page, DataType type, GError **error)
{
    if (!page_check(page, type, error))
        return NULL;

    Bytes stored = bytes_of(page->stored);
    if (page->stored && page->compression != COMPRESSION_NONE)
        return codec_unpack(codec_of(page->compression), stored, page->plain_size, error);
    if (stored.size != page->plain_size) {
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_DATA, "a page has %zu bytes but claims %" PRIu32, stored.size,
                    page->plain_size);
        return NULL;
    }
    return page->stored ? g_bytes_ref(page->stored) : g_bytes_new(NULL, 0);
}

bool page_body_peek(const Page *page, uint8_t *start, size_t *size, GError **error)
{
    Bytes stored = bytes_of(page->stored);
    if (page->compression != COMPRESSION_NONE) {
        *size = MIN(*size, page->plain_size);
        return codec_peek(codec_of(page->compression), stored, page->plain_size, start, *size, error);
    }
    *size = MIN(*size, stored.size);
    if (*size)
        memcpy(start, stored.data, *size);
    return true;
}

Page page_of_body(const GByteArray *body, Encoding encoding, Statistics statistics)
{
    g_autoptr(GByteArray) packed = g_byte_array_new();
    codec_compress(CODEC_LZ4, 0, bytes_of_array(body), packed);
    return (Page){
        .encoding = encoding,
        .compression = COMPRESSION_LZ4,
        .plain_size = body->len,
        .stored = g_bytes_new(packed->data, packed->len), /* a copy, since pages live long and the array has slack */
        .statistics = statistics,
    };
}
