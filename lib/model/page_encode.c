#include "model/encoding/encoding.h"
#include "model/page_body.h"

void page_body_put_times(GByteArray *body, const int64_t *times, size_t count)
{
    g_autoptr(GByteArray) encoded = g_byte_array_new();
    encoding_encode_times(times, count, encoded);
    put_uvarint(body, encoded->len);
    put_bytes(body, bytes_of_array(encoded));
}

static void put_present_times(GByteArray *body, const int64_t *times, const uint8_t *present, size_t rows)
{
    g_autofree int64_t *kept = g_new(int64_t, rows);
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        kept[count] = times[row];
        count += present[row];
    }
    page_body_put_times(body, kept, count);
}

Page page_encode(const int64_t *times, const Vector *values, size_t start, size_t count)
{
    Statistics statistics = statistics_compute(times, values, start, count);
    if (statistics.count == 0)
        return PAGE_EMPTY;

    g_autoptr(GByteArray) body = g_byte_array_new();
    if (statistics.count == count)
        page_body_put_times(body, times + start, count);
    else
        put_present_times(body, times + start, values->present + start, count);
    Encoding encoding = encoding_encode(values, start, count, body);
    return page_of_body(body, encoding, statistics);
}

Page page_encode_times(const int64_t *times, size_t start, size_t count)
{
    if (count == 0)
        return PAGE_EMPTY;

    g_autoptr(GByteArray) body = g_byte_array_new();
    encoding_encode_times(times + start, count, body);
    return page_of_body(body, ENCODING_TS_2DIFF, statistics_compute(times, NULL, start, count));
}

static void put_bitmap(GByteArray *body, const uint8_t *present, size_t rows)
{
    uint8_t *bitmap = put_space(body, (rows + 7) / 8);
    for (size_t row = 0; row < rows; row += 8) {
        uint8_t last[8] = { 0 };
        const uint8_t *flags = row + 8 <= rows ? present + row : memcpy(last, present + row, rows - row);
        bitmap[row / 8] = load_be64(flags) * 0x0102040810204080 >> 56; /* gathers the low bit of each byte */
    }
}

Page page_encode_values(const int64_t *times, const Vector *values, size_t start, size_t count)
{
    Statistics statistics = statistics_compute(times, values, start, count);
    if (statistics.count == 0)
        return PAGE_EMPTY;

    g_autoptr(GByteArray) body = g_byte_array_new();
    put_i32(body, (int32_t)count);
    put_bitmap(body, values->present + start, count);
    Encoding encoding = encoding_encode(values, start, count, body);
    return page_of_body(body, encoding, statistics);
}
