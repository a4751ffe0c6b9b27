/* The payload of a points frame. */
#include "stream/layout.h"

enum {
    FLAG_ALIGNED = 1,
    FLAG_RENAMED = 2
};

void points_page_write(const Page *page, DataType type, GByteArray *out)
{
    Bytes stored = page->statistics.count ? bytes_of(page->stored) : (Bytes){ 0 };
    put_uvarint(out, stored.size);
    if (stored.size == 0)
        return;
    put_u8(out, (uint8_t)page->encoding);
    put_u8(out, (uint8_t)page->compression);
    put_uvarint(out, page->plain_size);
    statistics_write(&page->statistics, type, out);
    put_bytes(out, stored);
}

static void write_pages(const GArray *pages, DataType type, GByteArray *out)
{
    put_uvarint(out, pages->len);
    for (size_t i = 0; i < pages->len; i++)
        points_page_write(page_at(pages, i), type, out);
}

void points_write(const Points *points, GByteArray *out)
{
    device_write(points->device, out);
    put_u8(out, (points->time_pages ? FLAG_ALIGNED : 0) | (points->renamed ? FLAG_RENAMED : 0));
    if (points->time_pages)
        write_pages(points->time_pages, TYPE_TIME, out);
    put_uvarint(out, points->columns->len);
    for (size_t i = 0; i < points->columns->len; i++) {
        const Column *column = points_column(points, i);
        put_var_string(out, column->name);
        put_u8(out, (uint8_t)column->type);
        write_pages(column->pages, column->type, out);
    }
}

bool points_page_read(Cursor *in, GBytes *payload, DataType type, Page *page, GError **error)
{
    uint64_t stored_size = cursor_uvarint(in);
    if (stored_size == 0)
        return !in->broken || fail_malformed(in, "points", error);

    page->encoding = (Encoding)cursor_u8(in);
    page->compression = (Compression)cursor_u8(in);
    uint64_t plain_size = cursor_uvarint(in);
    page->plain_size = (uint32_t)MIN(plain_size, UINT32_MAX);
    page->statistics = statistics_read(in, type);
    Bytes stored = cursor_bytes(in, stored_size);
    if (in->broken || page->statistics.count == 0)
        return fail_malformed(in, "points", error);
    page->stored = bytes_share(payload, stored);
    return page_check(page, type, error);
}

/* `time_pages` is given for the values of an aligned device. */
static bool read_pages(Cursor *in, GBytes *payload, DataType type, const GArray *time_pages, GArray *pages,
                       GError **error)
{
    size_t count = cursor_count(in, (int64_t)cursor_uvarint(in), 1);
    if (in->broken || (time_pages && count != time_pages->len))
        return fail_malformed(in, "points", error);

    for (size_t i = 0; i < count; i++) {
        g_array_append_vals(pages, &PAGE_EMPTY, 1);
        Page *page = page_at(pages, i);
        if (!points_page_read(in, payload, type, page, error))
            return false;

        const Statistics *own = &page->statistics, *rows = time_pages ? &page_at(time_pages, i)->statistics : NULL;
        bool fits = rows
                        ? own->count <= rows->count && (own->count == 0 || range_covers(rows->times, own->times))
                        : own->count > 0 && (i == 0 || page_at(pages, i - 1)->statistics.times.last < own->times.first);
        if (!fits)
            return fail(error, PIPE_ERROR_DATA, "page %zu is out of time order", i + 1);
    }
    return true;
}

static bool read_columns(Cursor *in, GBytes *payload, Points *points, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t left = cursor_count(in, (int64_t)cursor_uvarint(in), 3); left > 0; left--) {
        g_autofree char *name = cursor_var_name(in);
        uint8_t type = cursor_u8(in);
        if (in->broken || !*name)
            return fail_malformed(in, "points", error);
        if (!type_name(type))
            return fail(error, PIPE_ERROR_DATA, "%s: unknown data type %u", name, type);

        Column *column = points_add_column(points, name, (DataType)type);
        if (!g_hash_table_add(names, column->name))
            return fail(error, PIPE_ERROR_DATA, "%s: the column is there twice", name);
        if (!read_pages(in, payload, column->type, points->time_pages, column->pages, error))
            return fail_within(error, "%s", name);
    }
    return cursor_finished(in) || fail_malformed(in, "points", error);
}

Points *points_read(GBytes *payload, GError **error)
{
    Cursor in = cursor_over(bytes_of(payload));
    g_autoptr(Device) device = device_read(&in);
    uint8_t flags = cursor_u8(&in);
    if (in.broken || flags > (FLAG_ALIGNED | FLAG_RENAMED)) {
        fail_malformed(&in, "points", error);
        return NULL;
    }

    g_autoptr(Points) points = points_new(device, flags & FLAG_ALIGNED);
    points->renamed = flags & FLAG_RENAMED;
    if ((points->time_pages && !read_pages(&in, payload, TYPE_TIME, NULL, points->time_pages, error)) ||
        !read_columns(&in, payload, points, error)) {
        g_prefix_error(error, "%s: ", device->name);
        return NULL;
    }
    return g_steal_pointer(&points);
}
