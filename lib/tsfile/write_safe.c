#include "tsfile/write.h"

bool tsfile_holds_type(unsigned version, DataType type)
{
    return version >= 4 || type <= TYPE_TEXT;
}

bool tsfile_encoding_is_safe(Encoding encoding, DataType type)
{
    switch (encoding) {
    case ENCODING_CAMEL:   /* unknown to older servers, and has no NaN */
    case ENCODING_SPRINTZ: /* overflows at a big jump */
        return false;
    case ENCODING_RLE: /* these two round, and older readers lack their overflow bitmaps */
    case ENCODING_TS_2DIFF:
    case ENCODING_RLBE: /* has changed its meaning */
        return !type_is_floating(type);
    default:
        return true;
    }
}

/* `time_page` is NULL in a non-aligned device. */
static bool recode(Page *page, DataType type, const Page *time_page, GError **error)
{
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(int64_t));
    g_auto(Vector) values = { 0 };
    vector_init(&values, type);
    if (time_page ? !page_decode_times(time_page, times, error) : !page_decode(page, times, &values, error))
        return false;

    const int64_t *each = (const int64_t *)(void *)times->data;
    if (time_page && !page_decode_values(page, each, times->len, &values, error))
        return false;
    page_clear(page);
    *page = time_page ? page_encode_values(each, &values, 0, times->len) : page_encode(each, &values, 0, times->len);
    return true;
}

bool tsfile_make_safe(Points *points, GError **error)
{
    for (guint c = 0; c < points->columns->len; c++) {
        const Column *column = points_column(points, c);
        for (guint i = 0; i < column->pages->len; i++) {
            Page *page = page_at(column->pages, i);
            if (!page->stored || tsfile_encoding_is_safe(page->encoding, column->type))
                continue;
            if (!recode(page, column->type, points->time_pages ? page_at(points->time_pages, i) : NULL, error)) {
                g_autofree char *series = device_series_name(points->device, column->name);
                return fail_within(error, "%s", series);
            }
        }
    }
    return true;
}
