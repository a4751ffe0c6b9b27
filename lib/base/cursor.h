/* Bounds-checked reading of untrusted bytes. A cursor borrows its buffer.
 *
 * A read that does not fit breaks the cursor, and from then on every read gives zero or empty. So a parser reads a
 * whole record and checks `broken` once, before it acts on what it read. */
#pragma once

#include "base/bytes.h"

typedef struct {
    const uint8_t *next;
    size_t left;
    bool broken;
    bool name_too_long; /* that is what broke it */
} Cursor;

static inline Cursor cursor_over(Bytes bytes)
{
    return (Cursor){ .next = bytes.data, .left = bytes.size };
}

static inline void cursor_break(Cursor *in)
{
    in->broken = true;
    in->left = 0;
}

/* Whether everything was read, and nothing more. */
static inline bool cursor_finished(const Cursor *in)
{
    return !in->broken && in->left == 0;
}

static inline Bytes cursor_bytes(Cursor *in, uint64_t size)
{
    if (size > in->left) {
        cursor_break(in);
        return (Bytes){ 0 };
    }
    Bytes taken = { in->next, size };
    if (size) {
        in->next += size;
        in->left -= size;
    }
    return taken;
}

static inline uint8_t cursor_u8(Cursor *in)
{
    Bytes taken = cursor_bytes(in, 1);
    return taken.size ? taken.data[0] : 0;
}

static inline int16_t cursor_i16(Cursor *in)
{
    Bytes taken = cursor_bytes(in, 2);
    return (int16_t)(taken.size ? taken.data[0] << 8 | taken.data[1] : 0);
}

static inline int32_t cursor_i32(Cursor *in)
{
    Bytes taken = cursor_bytes(in, 4);
    return taken.size ? (int32_t)load_be32(taken.data) : 0;
}

static inline int64_t cursor_i64(Cursor *in)
{
    Bytes taken = cursor_bytes(in, 8);
    return taken.size ? (int64_t)load_be64(taken.data) : 0;
}

static inline double cursor_f64(Cursor *in)
{
    int64_t bits = cursor_i64(in);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t cursor_uvarint(Cursor *in)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = cursor_u8(in);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return in->broken ? 0 : value;
    }
    cursor_break(in);
    return 0;
}

static inline int64_t cursor_svarint(Cursor *in)
{
    return zigzag_decode(cursor_uvarint(in));
}

/* Vets a count that was just read: it is returned only if that many items of `least_size` (> 0) bytes can follow.
 * So it is safe to loop over and to allocate for. */
static inline size_t cursor_count(Cursor *in, int64_t count, size_t least_size)
{
    if (count < 0 || (uint64_t)count > in->left / least_size) {
        cursor_break(in);
        return 0;
    }
    return (size_t)count;
}

/* A length and that many bytes. "var" lengths are svarints, the others i32. Length -1 gives NULL data. */
Bytes cursor_var_bytes(Cursor *in);
Bytes cursor_sized_bytes(Cursor *in);

/* The same as an owned string; NULL for length -1. A NUL inside, or more than LIMIT_NAME_BYTES, breaks the cursor. */
char *cursor_var_string(Cursor *in);
char *cursor_sized_string(Cursor *in);

/* The same where null is not allowed: never NULL, and empty if the cursor broke. */
char *cursor_var_name(Cursor *in);
char *cursor_sized_name(Cursor *in);
