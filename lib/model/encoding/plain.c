/* PLAIN: one value after another. INT32 and DATE are varints. */
#include "model/encoding/kinds.h"

void plain_decode(Cursor *in, DataType type, Cell *cells, size_t count)
{
    if (type == TYPE_INT32 || type == TYPE_DATE) {
        for (size_t i = 0; i < count && !in->broken; i++)
            cells[i] = (Cell)zigzag_decode((uint32_t)cursor_uvarint(in));
        return;
    }

    unsigned width = type_width(type);
    const uint8_t *next = cursor_bytes(in, count * width).data;
    if (!next)
        return;
    for (size_t i = 0; i < count; i++, next += width)
        cells[i] = width == 8 ? load_be64(next) : width == 4 ? load_be32(next) : *next;
}

void plain_decode_texts(Cursor *in, Vector *heap, Cell *cells, size_t count)
{
    for (size_t i = 0; i < count && !in->broken; i++)
        cells[i] = vector_store_text(heap, cursor_bytes(in, (uint64_t)cursor_svarint(in)));
}

void plain_encode_texts(const Vector *values, size_t start, size_t count, GByteArray *out)
{
    for (size_t row = start; row < start + count; row++)
        if (values->present[row])
            put_var_bytes(out, vector_text(values, row));
}
