/* Borrowed byte ranges, and the big-endian and LEB128 numbers of IoTDB's formats. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;

static inline Bytes bytes_of(GBytes *owner)
{
    Bytes bytes = { 0 };
    if (owner)
        bytes.data = g_bytes_get_data(owner, &bytes.size);
    return bytes;
}

static inline Bytes bytes_of_array(const GByteArray *array)
{
    return (Bytes){ array->data, array->len };
}

static inline Bytes bytes_of_string(const char *string)
{
    return (Bytes){ (const uint8_t *)string, strlen(string) };
}

/* Orders by unsigned bytes, a prefix first. */
static inline int bytes_compare(Bytes a, Bytes b)
{
    size_t common = MIN(a.size, b.size);
    int order = common ? memcmp(a.data, b.data, common) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* A reference to `part`, which lies within `owner`. */
static inline GBytes *bytes_share(GBytes *owner, Bytes part)
{
    return g_bytes_new_from_bytes(owner, part.size ? (size_t)(part.data - bytes_of(owner).data) : 0, part.size);
}

static inline uint32_t load_be32(const uint8_t *from)
{
    uint32_t value;
    memcpy(&value, from, sizeof value);
    return GUINT32_FROM_BE(value);
}

static inline uint64_t load_be64(const uint8_t *from)
{
    uint64_t value;
    memcpy(&value, from, sizeof value);
    return GUINT64_FROM_BE(value);
}

static inline void store_be32(uint8_t *to, uint32_t value)
{
    value = GUINT32_TO_BE(value);
    memcpy(to, &value, sizeof value);
}

static inline void store_be64(uint8_t *to, uint64_t value)
{
    value = GUINT64_TO_BE(value);
    memcpy(to, &value, sizeof value);
}

static inline uint64_t zigzag_encode(int64_t value)
{
    return ((uint64_t)value << 1) ^ (uint64_t)(value >> 63);
}

static inline int64_t zigzag_decode(uint64_t value)
{
    return (int64_t)((value >> 1) ^ (0 - (value & 1)));
}

/* Grows `out` by `size` unset bytes and returns the first. */
uint8_t *put_space(GByteArray *out, size_t size);

void put_bytes(GByteArray *out, Bytes bytes);
void put_u8(GByteArray *out, uint8_t value);
void put_i16(GByteArray *out, int16_t value);
void put_i32(GByteArray *out, int32_t value);
void put_i64(GByteArray *out, int64_t value);
void put_f64(GByteArray *out, double value);
void put_uvarint(GByteArray *out, uint64_t value); /* LEB128 */
void put_svarint(GByteArray *out, int64_t value);  /* zigzag, then LEB128 */

/* A length and the bytes; a NULL string has length -1. "var" lengths are svarints, the others i32. */
void put_var_bytes(GByteArray *out, Bytes bytes);
void put_var_string(GByteArray *out, const char *string);
void put_sized_bytes(GByteArray *out, Bytes bytes);
void put_sized_string(GByteArray *out, const char *string);
