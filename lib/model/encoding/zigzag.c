/* ZIGZAG: blocks of a byte length, a count and that many varints. */
#include "model/encoding/kinds.h"

void zigzag_blocks_decode(Cursor *in, DataType type, Cell *cells, size_t count)
{
    uint64_t mask = UINT64_MAX >> (64 - word_bits(type));
    for (size_t done = 0; done < count && !in->broken;) {
        uint64_t length = cursor_uvarint(in), size = cursor_uvarint(in);
        Cursor block = cursor_over(cursor_bytes(in, length));
        if (size == 0 || size > count - done || size > block.left) {
            cursor_break(in);
            return;
        }
        for (size_t end = done + size; done < end; done++)
            cells[done] = (Cell)zigzag_decode(cursor_uvarint(&block) & mask);
        if (block.broken)
            cursor_break(in);
    }
}
