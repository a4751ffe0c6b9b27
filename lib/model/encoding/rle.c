/* RLE: a byte length and a field size, then runs of one repeated value or of packed groups of eight. */
#include "model/encoding/kinds.h"

enum {
    GROUP = 8,
    /* The longest runs that IoTDB writes. */
    MOST_PACKED = 63 * GROUP,
    MOST_REPEATS = 0x7fff,
    LEAST_REPEATS = 32 /* fewer booleans take less room packed */
};

/* The run functions return how many values they gave, at most `room`; 0 for bad bytes. */
static size_t decode_repeats(Cursor *in, unsigned width, unsigned size, uint64_t repeats, Cell *cells, size_t room)
{
    Cell value = 0;
    for (unsigned shift = 0; shift < size; shift += 8) /* little-endian in 32 bits, big-endian in 64 */
        value = width == 64 ? value << 8 | cursor_u8(in) : value | (Cell)cursor_u8(in) << shift;
    if (in->broken || repeats > room)
        return 0;
    for (size_t i = 0; i < repeats; i++)
        cells[i] = value;
    return repeats;
}

static size_t decode_groups(Cursor *in, unsigned size, uint64_t groups, Cell *cells, size_t room)
{
    unsigned in_last = cursor_u8(in);
    if (groups == 0 || groups > room || in_last > GROUP)
        return 0;
    size_t count = (groups - 1) * GROUP + in_last;
    BitReader bits = bits_over(in);
    cursor_bytes(in, groups * size);
    if (in->broken || count > room)
        return 0;
    for (size_t i = 0; i < count; i++)
        cells[i] = bits_read(&bits, size);
    return count;
}

void rle_decode(Cursor *in, DataType type, Cell *cells, size_t count)
{
    unsigned width = word_bits(type), size = 0;
    Cursor runs = { 0 };
    for (size_t done = 0; done < count;) {
        if (runs.left == 0) {
            runs = cursor_over(cursor_bytes(in, cursor_uvarint(in)));
            size = cursor_u8(&runs);
        }
        uint64_t header = cursor_uvarint(&runs);
        size_t got = 0;
        if (size <= width)
            got = header & 1 ? decode_groups(&runs, size, header / 2, cells + done, count - done)
                             : decode_repeats(&runs, width, size, header / 2, cells + done, count - done);
        if (got == 0) {
            cursor_break(in);
            return;
        }
        done += got;
    }
}

static size_t count_repeats(const Cell *cells, size_t count)
{
    size_t repeats = 1;
    while (repeats < count && cells[repeats] == cells[0])
        repeats++;
    return repeats;
}

/* Packs whole groups up to the next long run, and returns how many values that took. */
static size_t encode_groups(const Cell *cells, size_t left, GByteArray *out)
{
    size_t count = GROUP;
    while (count < MIN(left, MOST_PACKED) &&
           count_repeats(cells + count, MIN(left - count, LEAST_REPEATS)) < LEAST_REPEATS)
        count += GROUP;
    count = MIN(count, left);

    size_t groups = (count + GROUP - 1) / GROUP;
    put_uvarint(out, groups * 2 + 1);
    put_u8(out, (uint8_t)(count - (groups - 1) * GROUP));
    uint8_t *packed = memset(put_space(out, groups), 0, groups);
    for (size_t i = 0; i < count; i++)
        packed[i / GROUP] |= cells[i] << (7 - i % GROUP);
    return count;
}

void rle_encode_booleans(const Cell *cells, size_t count, GByteArray *out)
{
    g_autoptr(GByteArray) runs = g_byte_array_new();
    put_u8(runs, 1);
    for (size_t done = 0; done < count;) {
        size_t repeats = count_repeats(cells + done, MIN(count - done, MOST_REPEATS));
        if (repeats >= LEAST_REPEATS) {
            put_uvarint(runs, repeats * 2);
            put_u8(runs, (uint8_t)cells[done]);
            done += repeats;
        } else {
            done += encode_groups(cells + done, count - done, runs);
        }
    }
    put_uvarint(out, runs->len);
    put_bytes(out, bytes_of_array(runs));
}
