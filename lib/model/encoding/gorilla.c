/* GORILLA: the first value, then each one's XOR with the one before, and a sentinel as the last value. */
#include "model/encoding/kinds.h"

enum {
    MOST_STEP_BITS = 2 + 6 + 6 + 64
};

G_ALWAYS_INLINE static inline void decode(Cursor *in, unsigned width, uint64_t sentinel, Cell *cells, size_t count)
{
    BitReader bits = bits_over(in);
    XorWindow window = { 0 };
    uint64_t value = bits_read(&bits, width);
    Cell *end = cells + count;
    for (size_t run; (run = MIN(bits_fields_within(&bits, MOST_STEP_BITS), (size_t)(end - cells))) > 0;) {
        for (const Cell *stop = cells + run; cells < stop; cells++) {
            *cells = value;
            value ^= gorilla_read_step(&bits, &window, width, true);
        }
    }
    for (; cells < end; cells++) {
        *cells = value;
        value ^= gorilla_read_step(&bits, &window, width, false);
    }
    bits_finish(&bits, in);
    /* Damage to any XOR carries through to the sentinel, so it serves as a checksum. */
    if (window.broken || value != sentinel)
        cursor_break(in);
}

void gorilla_decode(Cursor *in, DataType type, Cell *cells, size_t count)
{
    if (!bits_could_hold(in, count))
        return;
    if (word_bits(type) == 64) /* a constant width gives each its own loop */
        decode(in, 64, end_sentinel(type), cells, count);
    else
        decode(in, 32, end_sentinel(type), cells, count);
}

G_ALWAYS_INLINE static inline void write_step(BitWriter *bits, XorWindow *window, unsigned width, uint64_t change)
{
    if (change == 0) {
        bits_write(bits, 0, 1);
        return;
    }
    unsigned top = 64 - __builtin_clzll(change), trailing = __builtin_ctzll(change);
    if (trailing >= window->trailing && top <= window->trailing + window->size) {
        bits_write(bits, 2, 2);
    } else {
        unsigned field = width == 64 ? 6 : 5;
        *window = (XorWindow){ .size = top - trailing, .trailing = trailing };
        bits_write(bits, (3 << field | (width - top)) << field | (window->size - 1), 2 + 2 * field);
    }
    bits_write(bits, change >> window->trailing, window->size);
}

void gorilla_encode(DataType type, const Cell *cells, size_t count, GByteArray *out)
{
    unsigned width = word_bits(type);
    BitWriter bits = bits_begin(out, (count + 1) * MOST_STEP_BITS);
    XorWindow window = { 0 };
    bits_write(&bits, cells[0], width);
    for (size_t i = 1; i < count; i++)
        write_step(&bits, &window, width, cells[i] ^ cells[i - 1]);
    write_step(&bits, &window, width, end_sentinel(type) ^ cells[count - 1]);
    bits_write(&bits, 0, 1); /* IoTDB fetches the byte of the bit after the last */
    bits_end(&bits, out);
}
