/* CHIMP: each value is an XOR with the one before, or with one of the last 64 or 128. It ends as GORILLA does. */
#include "model/encoding/kinds.h"

typedef struct {
    BitReader bits;
    unsigned width;
    unsigned leading; /* the zeros that open the XOR; the width until a step sets it */
    bool broken;
    uint64_t recent[128];
} Chimp;

static void read_leading(Chimp *chimp)
{
    static const uint8_t choices[] = { 0, 8, 12, 16, 18, 20, 22, 24 };
    chimp->leading = choices[bits_read(&chimp->bits, 3)];
}

static uint64_t read_next(Chimp *chimp, uint64_t previous)
{
    unsigned width = chimp->width, slot_bits = width == 64 ? 7 : 6;
    unsigned kind = bits_read(&chimp->bits, 2);
    if (kind >= 2) {
        if (kind == 3)
            read_leading(chimp);
        chimp->broken |= chimp->leading == width;
        return previous ^ bits_read(&chimp->bits, width - chimp->leading);
    }

    uint64_t value = chimp->recent[bits_read(&chimp->bits, slot_bits)];
    if (kind == 0)
        return value;
    read_leading(chimp);
    unsigned size = bits_read(&chimp->bits, slot_bits - 1);
    size = size ? size : width;
    chimp->broken |= chimp->leading + size > width;
    return value ^ bits_read(&chimp->bits, size) << (width - chimp->leading - size) % 64;
}

void chimp_decode(Cursor *in, DataType type, Cell *cells, size_t count)
{
    if (!bits_could_hold(in, count))
        return;
    unsigned width = word_bits(type);
    Chimp chimp = { .bits = bits_over(in), .width = width, .leading = width };
    uint64_t value = bits_read(&chimp.bits, width);
    for (size_t i = 0; i < count; i++) {
        cells[i] = chimp.recent[i & (2 * width - 1)] = value;
        value = read_next(&chimp, value);
    }
    bits_finish(&chimp.bits, in);
    if (chimp.broken || value != end_sentinel(type))
        cursor_break(in);
}
