/* RLBE: blocks of deltas, in runs that share a field size. Each block sums from zero. */
#include "model/encoding/encoding.h"
#include "model/encoding/kinds.h"

/* A Fibonacci code; 0 if it is above `most`. */
static size_t read_run_length(BitReader *bits, size_t most)
{
    size_t length = 0, weight = 1, next_weight = 2;
    for (; weight <= most; next_weight += weight, weight = next_weight - weight) {
        if (!bits_read(bits, 1))
            continue;
        length += weight;
        if (bits_peek(bits) >> 63) {
            bits->position++;
            return length <= most ? length : 0;
        }
    }
    return 0;
}

/* Gives the deltas of one block and returns how many, at most `room`. */
static size_t read_block(Cursor *in, unsigned width, Cell *deltas, size_t room)
{
    size_t count = (uint32_t)cursor_i32(in), done = 0;
    BitReader bits = bits_over(in);
    while (done < count && count <= room && !bits_overran(&bits)) {
        unsigned size = bits_read(&bits, width == 64 ? 7 : 6);
        size_t length = read_run_length(&bits, count - done);
        if (size > width || length == 0)
            break;
        uint64_t top_bit = (uint64_t)(size == width) << (width - 1); /* stored inverted */
        for (size_t end = done + length; done < end; done++)
            deltas[done] = bits_read(&bits, size) ^ top_bit;
    }
    bits_finish(&bits, in);
    if (count == 0 || done < count)
        cursor_break(in);
    return done;
}

void rlbe_decode(Cursor *in, DataType type, Cell *cells, size_t count)
{
    for (size_t start = 0; start < count && !in->broken;) {
        size_t end = start + read_block(in, word_bits(type), cells + start, count - start);
        for (size_t i = start + 1; i < end; i++)
            cells[i] += cells[i - 1];
        start = end;
    }
}

bool encoding_decode_old_rlbe(Cursor *in, DataType type, Cell *cells, size_t count)
{
    for (size_t start = 0; start < count && !in->broken;) {
        size_t end = start + read_block(in, word_bits(type), cells + start, count - start);
        /* The step from a NaN to any value is NaN. */
        if (end > start + 1 && isnan(cell_number(type, cells[start])) && !isnan(cell_number(type, cells[start + 1])))
            return false;
        for (size_t i = start + 1; i < end; i++)
            cells[i] = type == TYPE_FLOAT ? cell_from_float(cell_float(cells[i - 1]) + cell_float(cells[i]))
                                          : cell_from_double(cell_double(cells[i - 1]) + cell_double(cells[i]));
        start = end;
    }
    return !in->broken;
}
