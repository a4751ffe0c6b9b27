/* What each encoding's file gives to encoding.c and to the encodings that nest it. A count is never 0. */
#pragma once

#include "model/encoding/bits.h"
#include "model/nan.h"
#include "model/vector.h"

/* Breaks the cursor on bad bytes. For a 32-bit type only the low half of each cell is meant. */
typedef void Decoder(Cursor *in, DataType type, Cell *cells, size_t count);
Decoder plain_decode, rle_decode, ts2diff_decode, gorilla_v1_decode, gorilla_decode, zigzag_blocks_decode, chimp_decode,
    sprintz_decode, rlbe_decode, camel_decode;

/* Floats that were rounded to integers, which `integers` decodes. */
void scaled_decode(Decoder *integers, Cursor *in, DataType type, Cell *cells, size_t count);

void plain_decode_texts(Cursor *in, Vector *heap, Cell *cells, size_t count);
void dictionary_decode(Cursor *in, Vector *heap, Cell *cells, size_t count);

void plain_encode_texts(const Vector *values, size_t start, size_t count, GByteArray *out);
void rle_encode_booleans(const Cell *cells, size_t count, GByteArray *out);
void ts2diff_encode(DataType type, const Cell *cells, size_t count, GByteArray *out);
void gorilla_encode(DataType type, const Cell *cells, size_t count, GByteArray *out);

/* The width that the encodings work in: 32 or 64. */
static inline unsigned word_bits(DataType type)
{
    return type_width(type) == 8 ? 64 : 32;
}

/* The signed number in the low `width` bits. */
static inline int64_t word_signed(uint64_t word, unsigned width)
{
    return width == 64 ? (int64_t)word : (int32_t)word;
}

/* The value that ends GORILLA and CHIMP: Java's NaN, or the lowest integer. */
static inline uint64_t end_sentinel(DataType type)
{
    if (type_is_floating(type))
        return java_nan(type);
    return (uint64_t)1 << (word_bits(type) - 1);
}

/* The bits of the previous XOR that GORILLA's next one may reuse. */
typedef struct {
    unsigned size, trailing; /* the size is 0 until there is one */
    bool broken;
} XorWindow;

/* Reads one step of GORILLA and returns what the previous value is XORed with. `within` is a constant, which says that
 * the step is not near the end of the bytes. */
G_ALWAYS_INLINE static inline uint64_t gorilla_read_step(BitReader *bits, XorWindow *window, unsigned width,
                                                         bool within)
{
    uint64_t head = within ? bits_peek_within(bits) : bits_peek(bits);
    if (head >> 63 == 0) {
        bits->position++;
        return 0;
    }
    bits->position += 2;
    if (G_UNLIKELY(head >> 62 == 3)) {
        unsigned field = width == 64 ? 6 : 5;
        unsigned leading = head << 2 >> (64 - field);
        bits->position += 2 * field;
        window->size = (head << (2 + field) >> (64 - field)) + 1;
        window->trailing = (width - leading - window->size) % 64;
        window->broken |= leading + window->size > width;
    } else if (G_UNLIKELY(window->size == 0)) {
        window->broken = true;
        return 0;
    } else if (window->size <= 62) { /* it is all in the head */
        bits->position += window->size;
        return head << 2 >> (64 - window->size) << window->trailing;
    }
    uint64_t word = within ? bits_peek_within(bits) : bits_peek(bits);
    bits->position += window->size;
    return word >> (64 - window->size) << window->trailing;
}
