/* Cuts the pages of a device into chunks. */
#include "tsfile/write_parts.h"

#include "base/limits.h"

/* A server reads a chunk whole, and aims at about these sizes itself. */
#define CHUNK_BYTES MIB
#define CHUNK_ROWS 100000

/* Where the chunk that begins with page `start` must end, at `end` at the latest. */
static guint chunk_end(const FileSeries *series, guint start, guint end)
{
    const Page *first = NULL;
    uint64_t bytes = 0, rows = 0;
    for (guint i = start; i < end; i++) {
        const Page *page = series->pages->pdata[i];
        if (!page)
            continue;
        if (!first)
            first = page;
        /* The chunk's header states these two for all its pages. */
        if (page->encoding != first->encoding || page->compression != first->compression)
            return i;
        if (bytes >= CHUNK_BYTES || rows >= CHUNK_ROWS)
            return i;
        bytes += g_bytes_get_size(page->stored);
        rows += page->statistics.count;
    }
    return end;
}

/* The page whose encoding and compression the chunk's header states. An empty chunk borrows one, since a server may
 * create the series from it. */
static const Page *model_page(const FileSeries *series, guint start)
{
    for (guint i = start; i < series->pages->len; i++)
        if (series->pages->pdata[i])
            return series->pages->pdata[i];
    for (guint i = start; i-- > 0;)
        if (series->pages->pdata[i])
            return series->pages->pdata[i];
    g_assert_not_reached(); /* the points are pruned */
}

static void put_page_header(const Page *page, DataType type, bool with_statistics, GByteArray *out)
{
    put_uvarint(out, page ? page->plain_size : 0);
    if (!page)
        return;
    put_uvarint(out, g_bytes_get_size(page->stored));
    if (with_statistics)
        statistics_write(&page->statistics, type, out);
}

static void write_chunk(Output *out, FileSeries *series, guint start, guint end, GByteArray *scratch)
{
    WrittenChunk chunk = { out->offset, STATISTICS_EMPTY };
    bool many = end - start > 1;
    uint64_t body_size = 0;
    for (guint i = start; i < end; i++) {
        const Page *page = series->pages->pdata[i];
        put_page_header(page, series->type, many, g_byte_array_set_size(scratch, 0));
        body_size += scratch->len + (page ? g_bytes_get_size(page->stored) : 0);
        if (page)
            statistics_merge(&chunk.statistics, &page->statistics, series->type);
    }
    g_array_append_val(series->chunks, chunk);

    bool empty = chunk.statistics.count == 0;
    const Page *model = model_page(series, start);
    g_byte_array_set_size(scratch, 0);
    put_u8(scratch, (many && !empty ? MARKER_CHUNK : MARKER_ONE_PAGE_CHUNK) | series->column_marker);
    put_var_string(scratch, series->name);
    put_uvarint(scratch, empty ? 0 : body_size);
    put_u8(scratch, series->type);
    put_u8(scratch, model->compression);
    put_u8(scratch, model->encoding);
    output_put(out, bytes_of_array(scratch));

    for (guint i = start; i < end && !empty; i++) {
        const Page *page = series->pages->pdata[i];
        put_page_header(page, series->type, many, g_byte_array_set_size(scratch, 0));
        output_put(out, bytes_of_array(scratch));
        output_put(out, bytes_of(page ? page->stored : NULL));
    }
}

/* Writes series whose chunks must be cut at the same pages: all of an aligned device, or any one other. */
static void write_in_step(Output *out, void *const *series, guint count, GByteArray *scratch)
{
    guint pages = ((const FileSeries *)series[0])->pages->len;
    for (guint start = 0, end; start < pages && !out->fault; start = end) {
        end = pages;
        for (guint i = 0; i < count; i++)
            end = chunk_end(series[i], start, end);
        for (guint i = 0; i < count; i++)
            write_chunk(out, series[i], start, end, scratch);
    }
}

void write_chunk_group(Output *out, const FileDevice *device, unsigned version)
{
    g_autoptr(GByteArray) scratch = g_byte_array_new();
    put_u8(scratch, MARKER_CHUNK_GROUP);
    write_device_id(device, version, scratch);
    output_put(out, bytes_of_array(scratch));

    const GPtrArray *series = device->series;
    guint step = ((const FileSeries *)series->pdata[0])->type == TYPE_TIME ? series->len : 1;
    for (guint i = 0; i < series->len; i += step)
        write_in_step(out, series->pdata + i, step, scratch);
}
