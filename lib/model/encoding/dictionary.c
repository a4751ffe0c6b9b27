/* DICTIONARY: the distinct texts, then an index into them for each value, as RLE. */
#include "model/encoding/kinds.h"

void dictionary_decode(Cursor *in, Vector *heap, Cell *cells, size_t count)
{
    size_t size = cursor_count(in, cursor_svarint(in), 1);
    if (size == 0 || size > count) {
        cursor_break(in);
        return;
    }
    g_autofree Cell *entries = g_new(Cell, size);
    plain_decode_texts(in, heap, entries, size);
    rle_decode(in, TYPE_INT32, cells, count);
    for (size_t i = 0; i < count && !in->broken; i++)
        if (cells[i] < size)
            cells[i] = entries[cells[i]];
        else
            cursor_break(in);
}
