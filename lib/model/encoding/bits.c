#include "model/encoding/bits.h"

uint64_t bits_peek_near_end(const uint8_t *data, size_t size, uint64_t position)
{
    uint8_t padded[8] = { 0 };
    uint64_t byte = position / 8;
    if (byte < size)
        memcpy(padded, data + byte, MIN(size - byte, sizeof padded));
    return load_be64(padded) << position % 8;
}
