/* GORILLA_V1: XORs as in GORILLA, but the window that a step may reuse is the span of the previous value's set bits.
 * IoTDB's reader loses its place after a NaN; this one gives the values that were written. */
#include "model/encoding/kinds.h"

void gorilla_v1_decode(Cursor *in, DataType type, Cell *cells, size_t count)
{
    if (!bits_could_hold(in, count))
        return;
    unsigned width = word_bits(type), field = width == 64 ? 6 : 5;
    BitReader bits = bits_over(in);
    uint64_t value = __builtin_bswap64(bits_read(&bits, width)) >> (64 - width);
    cells[0] = value;
    for (size_t i = 1; i < count; i++) {
        if (bits_read(&bits, 1)) {
            unsigned leading = width, size = 0;
            if (bits_read(&bits, 1)) {
                leading = bits_read(&bits, field);
                size = bits_read(&bits, field + 1);
            } else if (value) {
                leading = __builtin_clzll(value) - (64 - width);
                size = width - leading - __builtin_ctzll(value);
            }
            if (size == 0 || leading + size > width) {
                cursor_break(in);
                return;
            }
            value ^= bits_read(&bits, size) << (width - leading - size);
        }
        cells[i] = value;
    }
    bits_finish(&bits, in);
}
