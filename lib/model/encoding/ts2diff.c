/* TS_2DIFF: blocks of a first value and deltas, each stored as its excess over the block's least. All arithmetic
 * wraps at the type's width, as Java's does, so any values fit. */
#include "model/encoding/kinds.h"

enum {
    BLOCK_DELTAS = 128 /* as IoTDB writes them */
};

static uint64_t read_word(Cursor *in, unsigned width)
{
    return width == 64 ? (uint64_t)cursor_i64(in) : (uint32_t)cursor_i32(in);
}

/* Returns how many values it gave, at most `room`. */
static size_t decode_block(Cursor *in, unsigned width, Cell *cells, size_t room)
{
    uint32_t deltas = (uint32_t)cursor_i32(in), size = (uint32_t)cursor_i32(in);
    uint64_t base = read_word(in, width), value = read_word(in, width);
    BitReader bits = bits_over(in);
    cursor_bytes(in, ((uint64_t)deltas * size + 7) / 8);
    if (in->broken || deltas >= room || size > width) {
        cursor_break(in);
        return 0;
    }

    cells[0] = value;
    if (size == 0)
        for (size_t i = 1; i <= deltas; i++)
            cells[i] = value += base;
    else if (size <= 57 && bits_fields_within(&bits, size) >= deltas) /* one load then holds a field */
        for (size_t i = 1, bit = 0; i <= deltas; i++, bit += size)
            cells[i] = value += base + (load_be64(bits.data + bit / 8) << bit % 8 >> (64 - size));
    else
        for (size_t i = 1; i <= deltas; i++)
            cells[i] = value += base + bits_read(&bits, size);
    return (size_t)deltas + 1;
}

void ts2diff_decode(Cursor *in, DataType type, Cell *cells, size_t count)
{
    for (size_t done = 0; done < count && !in->broken;)
        done += decode_block(in, word_bits(type), cells + done, count - done);
}

G_ALWAYS_INLINE static inline void encode_block(BitWriter *bits, unsigned width, const Cell *cells, size_t deltas)
{
    uint64_t mask = UINT64_MAX >> (64 - width);
    int64_t least = (int64_t)(mask >> 1), most = ~least;
    for (size_t i = 0; i < deltas; i++) {
        int64_t delta = word_signed(cells[i + 1] - cells[i], width);
        least = MIN(least, delta);
        most = MAX(most, delta);
    }
    uint64_t base = (uint64_t)least;
    unsigned size = most > least ? 64 - __builtin_clzll((uint64_t)most - base) : 0;

    bits_write(bits, deltas, 32);
    bits_write(bits, size, 32);
    bits_write(bits, base & mask, width);
    bits_write(bits, cells[0] & mask, width);
    for (size_t i = 0; size && i < deltas; i++)
        bits_write(bits, (cells[i + 1] - cells[i] - base) & mask, size);
    bits_align(bits);
}

void ts2diff_encode(DataType type, const Cell *cells, size_t count, GByteArray *out)
{
    size_t blocks = count / (BLOCK_DELTAS + 1) + 1;
    BitWriter bits = bits_begin(out, (count + 2 * blocks) * 64);
    for (size_t done = 0; done < count; done += BLOCK_DELTAS + 1) {
        size_t deltas = MIN(count - done - 1, BLOCK_DELTAS);
        if (word_bits(type) == 64) /* a constant width gives each its own loops */
            encode_block(&bits, 64, cells + done, deltas);
        else
            encode_block(&bits, 32, cells + done, deltas);
    }
    bits_end(&bits, out);
}
