/* SPRINTZ: blocks of a value and the errors of a learning forecast for eight more. Its arithmetic overflows on large
 * jumps, and must overflow just as Java's does. */
#include "model/encoding/kinds.h"

enum {
    BLOCK_VALUES = 9,
    TAIL_FLAG = 0x80 /* marks the values that fill no block */
};

static int64_t unfold_error(uint64_t field, unsigned width)
{
    return word_signed(field % 2 ? field + 1 : 0 - field, width) / 2;
}

static void decode_block(Cursor *in, DataType type, unsigned size, Cell *cells)
{
    unsigned width = word_bits(type), learning_shift = width == 64 ? 3 : 2, forecast_shift = width == 64 ? 16 : 8;
    if (width == 64)
        cells[0] = (Cell)cursor_i64(in);
    else
        cells[0] = type == TYPE_FLOAT ? (uint32_t)cursor_i32(in) : cursor_uvarint(in);

    BitReader bits = bits_over(in);
    uint64_t value = java_bits(type, cells[0]), delta = 0;
    uint32_t learned = 0;
    for (size_t i = 1; i < BLOCK_VALUES; i++) {
        int64_t error = unfold_error(bits_read(&bits, size), width);
        int64_t slope = (int32_t)learned >> learning_shift;
        int64_t forecast = word_signed((uint64_t)slope * delta, width) >> forecast_shift;
        learned += (uint32_t)(error > 0 ? delta : 0 - delta);
        delta = (uint64_t)forecast + (uint64_t)error;
        cells[i] = value += delta;
    }
    bits_finish(&bits, in);
}

void sprintz_decode(Cursor *in, DataType type, Cell *cells, size_t count)
{
    for (size_t done = 0; done < count && !in->broken;) {
        unsigned header = cursor_u8(in);
        size_t values = header >= TAIL_FLAG ? header - TAIL_FLAG : BLOCK_VALUES;
        if (values == 0 || values > count - done || (header < TAIL_FLAG && header > word_bits(type)))
            cursor_break(in);
        else if (header < TAIL_FLAG)
            decode_block(in, type, header, cells + done);
        else if (type_is_floating(type))
            gorilla_decode(in, type, cells + done, values);
        else
            rle_decode(in, type, cells + done, values);
        done += values;
    }
}
