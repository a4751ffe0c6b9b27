/* Floats in RLE and TS_2DIFF: integers to be divided by a power of ten. Bitmaps mark the values that were too large
 * for that, and are stored whole or as their raw bits. */
#include "model/encoding/kinds.h"

enum {
    ONE_MAP = INT32_MAX, /* these stand where the number of decimals would */
    TWO_MAPS = INT32_MAX - 1
};

static bool is_marked(const uint8_t *map, size_t index)
{
    return map[index / 8] >> index % 8 & 1;
}

void scaled_decode(Decoder *integers, Cursor *in, DataType type, Cell *cells, size_t count)
{
    const uint8_t *divided = NULL, *raw = NULL;
    uint64_t decimals = cursor_uvarint(in);
    if (decimals == ONE_MAP || decimals == TWO_MAPS) {
        uint64_t mapped = cursor_uvarint(in);
        if (mapped < count)
            cursor_break(in);
        divided = cursor_bytes(in, mapped / 8 + 1).data;
        if (decimals == TWO_MAPS)
            raw = cursor_bytes(in, mapped / 8 + 1).data;
        decimals = cursor_uvarint(in);
    }
    integers(in, type, cells, count);
    if (in->broken)
        return;

    double scale = pow(10, MAX((int32_t)decimals, 0));
    for (size_t i = 0; i < count; i++) {
        if (raw && is_marked(raw, i))
            continue;
        double value = (double)word_signed(cells[i], word_bits(type));
        if (!divided || is_marked(divided, i))
            value /= scale;
        cells[i] = type == TYPE_FLOAT ? cell_from_float((float)value) : cell_from_double(value);
    }
}
