#include "base/bytes.h"

uint8_t *put_space(GByteArray *out, size_t size)
{
    size_t start = out->len;
    g_assert(size <= G_MAXUINT - start); /* callers stay within base/limits.h */
    g_byte_array_set_size(out, (guint)(start + size));
    return out->data ? out->data + start : NULL;
}

void put_bytes(GByteArray *out, Bytes bytes)
{
    if (bytes.size)
        memcpy(put_space(out, bytes.size), bytes.data, bytes.size);
}

void put_u8(GByteArray *out, uint8_t value)
{
    g_byte_array_append(out, &value, 1);
}

void put_i16(GByteArray *out, int16_t value)
{
    put_u8(out, (uint8_t)((uint16_t)value >> 8));
    put_u8(out, (uint8_t)value);
}

void put_i32(GByteArray *out, int32_t value)
{
    uint8_t packed[4];
    store_be32(packed, (uint32_t)value);
    g_byte_array_append(out, packed, sizeof packed);
}

void put_i64(GByteArray *out, int64_t value)
{
    uint8_t packed[8];
    store_be64(packed, (uint64_t)value);
    g_byte_array_append(out, packed, sizeof packed);
}

void put_f64(GByteArray *out, double value)
{
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    put_i64(out, bits);
}

void put_uvarint(GByteArray *out, uint64_t value)
{
    uint8_t packed[10];
    guint size = 0;
    for (; value >= 0x80; value >>= 7)
        packed[size++] = (uint8_t)(value | 0x80);
    packed[size++] = (uint8_t)value;
    g_byte_array_append(out, packed, size);
}

void put_svarint(GByteArray *out, int64_t value)
{
    put_uvarint(out, zigzag_encode(value));
}

void put_var_bytes(GByteArray *out, Bytes bytes)
{
    put_svarint(out, (int64_t)bytes.size);
    put_bytes(out, bytes);
}

void put_var_string(GByteArray *out, const char *string)
{
    if (string)
        put_var_bytes(out, bytes_of_string(string));
    else
        put_svarint(out, -1);
}

void put_sized_bytes(GByteArray *out, Bytes bytes)
{
    put_i32(out, (int32_t)bytes.size);
    put_bytes(out, bytes);
}

void put_sized_string(GByteArray *out, const char *string)
{
    if (string)
        put_sized_bytes(out, bytes_of_string(string));
    else
        put_i32(out, -1);
}
