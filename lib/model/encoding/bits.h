/* Bit fields, top bit first, read and written a word at a time. */
#pragma once

#include "base/cursor.h"

/* Past the end it reads zeros, so a decoder runs its bounded loop and checks once, with bits_finish(). */
typedef struct {
    const uint8_t *data;
    size_t size;
    uint64_t position;
} BitReader;

static inline BitReader bits_over(const Cursor *in)
{
    return (BitReader){ .data = in->next, .size = in->left };
}

/* Breaks the cursor unless it has a bit for each of `count` values, so that a false count costs no long loop. */
static inline bool bits_could_hold(Cursor *in, size_t count)
{
    if (count / 8 > in->left)
        cursor_break(in);
    return !in->broken;
}

static inline bool bits_overran(const BitReader *bits)
{
    return bits->position > (uint64_t)bits->size * 8;
}

/* Moves the cursor that they were read from to the next whole byte, or breaks it. */
static inline void bits_finish(const BitReader *bits, Cursor *in)
{
    cursor_bytes(in, (bits->position + 7) / 8);
}

uint64_t bits_peek_near_end(const uint8_t *data, size_t size, uint64_t position);

#define BITS_PEEK_BYTES 9

/* How many fields of up to `most` bits can surely be read with bits_peek_within(). */
static inline size_t bits_fields_within(const BitReader *bits, unsigned most)
{
    uint64_t end = bits->size > BITS_PEEK_BYTES ? (uint64_t)(bits->size - BITS_PEEK_BYTES) * 8 : 0;
    return end > bits->position ? (end - bits->position) / most : 0;
}

static inline uint64_t bits_peek_within(const BitReader *bits)
{
    const uint8_t *next = bits->data + bits->position / 8;
    unsigned shift = bits->position % 8;
    return load_be64(next) << shift | (uint64_t)next[8] << shift >> 8;
}

/* The next 64 bits. */
static inline uint64_t bits_peek(const BitReader *bits)
{
    if (G_UNLIKELY(bits->position / 8 + BITS_PEEK_BYTES > bits->size))
        return bits_peek_near_end(bits->data, bits->size, bits->position);
    return bits_peek_within(bits);
}

/* `size` is 0 to 64. */
static inline uint64_t bits_read(BitReader *bits, unsigned size)
{
    uint64_t word = bits_peek(bits);
    bits->position += size;
    return size ? word >> (64 - size) : 0;
}

typedef struct {
    uint8_t *next;
    uint64_t pending; /* the start of the byte at `next`, in the top bits */
    unsigned used;    /* how many of them, below 8 */
} BitWriter;

/* Grows `out` to take `most_bits`. Nothing else may touch it until bits_end(). */
static inline BitWriter bits_begin(GByteArray *out, size_t most_bits)
{
    return (BitWriter){ .next = put_space(out, most_bits / 8 + sizeof(uint64_t)) };
}

static inline void bits_write_short(BitWriter *bits, uint64_t value, unsigned size)
{
    unsigned used = bits->used + size;
    uint64_t word = bits->pending | value << 1 << (63 - used);
    store_be64(bits->next, word);
    bits->next += used / 8;
    bits->pending = word << (used & 56);
    bits->used = used % 8;
}

/* `size` is 0 to 64, and `value` fits it. */
static inline void bits_write(BitWriter *bits, uint64_t value, unsigned size)
{
    if (size > 56) {
        bits_write_short(bits, value >> 32, size - 32);
        value = (uint32_t)value;
        size = 32;
    }
    bits_write_short(bits, value, size);
}

/* Pads with zeros to a whole byte. */
static inline void bits_align(BitWriter *bits)
{
    bits_write_short(bits, 0, (8 - bits->used) % 8);
}

static inline void bits_end(BitWriter *bits, GByteArray *out)
{
    bits_align(bits);
    g_byte_array_set_size(out, bits->next - out->data);
}
