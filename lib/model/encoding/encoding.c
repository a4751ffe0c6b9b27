#include "model/encoding/encoding.h"

#include "model/encoding/kinds.h"

#define BIT(type) (1U << (type))
#define INTEGERS (BIT(TYPE_INT32) | BIT(TYPE_INT64) | BIT(TYPE_TIME) | BIT(TYPE_TIMESTAMP) | BIT(TYPE_DATE))
#define FLOATS (BIT(TYPE_FLOAT) | BIT(TYPE_DOUBLE))
#define TEXTS (BIT(TYPE_TEXT) | BIT(TYPE_STRING) | BIT(TYPE_BLOB))

static const struct {
    unsigned types;
    bool rounds_floats;
    Decoder *decode;
} encodings[] = {
    [ENCODING_PLAIN] = { BIT(TYPE_BOOLEAN) | INTEGERS | FLOATS | TEXTS, false, plain_decode },
    [ENCODING_DICTIONARY] = { TEXTS, false, NULL },
    [ENCODING_RLE] = { BIT(TYPE_BOOLEAN) | INTEGERS | FLOATS, true, rle_decode },
    [ENCODING_TS_2DIFF] = { INTEGERS | FLOATS, true, ts2diff_decode },
    [ENCODING_GORILLA_V1] = { FLOATS, false, gorilla_v1_decode },
    [ENCODING_GORILLA] = { INTEGERS | FLOATS, false, gorilla_decode },
    [ENCODING_ZIGZAG] = { INTEGERS, false, zigzag_blocks_decode },
    [ENCODING_CHIMP] = { INTEGERS | FLOATS, false, chimp_decode },
    [ENCODING_SPRINTZ] = { INTEGERS | FLOATS, false, sprintz_decode },
    [ENCODING_RLBE] = { INTEGERS | FLOATS, false, rlbe_decode },
    [ENCODING_CAMEL] = { BIT(TYPE_DOUBLE), false, camel_decode },
};

bool encoding_takes(unsigned code, DataType type)
{
    return code < G_N_ELEMENTS(encodings) && type <= TYPE_STRING && encodings[code].types & BIT(type);
}

void encoding_decode(Encoding encoding, Cursor *in, DataType type, Cell *cells, size_t count)
{
    if (count == 0)
        return;
    if (type_is_floating(type) && encodings[encoding].rounds_floats)
        scaled_decode(encodings[encoding].decode, in, type, cells, count);
    else
        encodings[encoding].decode(in, type, cells, count);

    if (in->broken || word_bits(type) == 64)
        return;
    for (size_t i = 0; i < count; i++)
        cells[i] = type == TYPE_BOOLEAN ? cells[i] != 0 : cell_from_32(type, (uint32_t)cells[i]);
}

void encoding_decode_texts(Encoding encoding, Cursor *in, Vector *heap, Cell *cells, size_t count)
{
    if (count == 0)
        return;
    if (encoding == ENCODING_DICTIONARY)
        dictionary_decode(in, heap, cells, count);
    else
        plain_decode_texts(in, heap, cells, count);
}

static Encoding encode_cells(DataType type, const Cell *cells, size_t count, GByteArray *out)
{
    if (type == TYPE_BOOLEAN) {
        rle_encode_booleans(cells, count, out);
        return ENCODING_RLE;
    }
    if (!type_is_floating(type)) {
        ts2diff_encode(type, cells, count, out);
        return ENCODING_TS_2DIFF;
    }
    /* The NaN that ends GORILLA is safe as data too: servers take the count from the times. */
    gorilla_encode(type, cells, count, out);
    return ENCODING_GORILLA;
}

Encoding encoding_default(DataType type)
{
    if (type == TYPE_BOOLEAN)
        return ENCODING_RLE;
    return type_is_text(type) ? ENCODING_PLAIN : type_is_floating(type) ? ENCODING_GORILLA : ENCODING_TS_2DIFF;
}

Encoding encoding_encode(const Vector *values, size_t start, size_t count, GByteArray *out)
{
    if (type_is_text(values->type)) {
        plain_encode_texts(values, start, count, out);
        return ENCODING_PLAIN;
    }
    if (!memchr(values->present + start, 0, count))
        return encode_cells(values->type, values->cells + start, count, out);

    g_autofree Cell *cells = g_new(Cell, count);
    size_t present = 0;
    for (size_t row = start; row < start + count; row++) {
        cells[present] = values->cells[row];
        present += values->present[row];
    }
    return encode_cells(values->type, cells, present, out);
}

void encoding_encode_times(const int64_t *times, size_t count, GByteArray *out)
{
    ts2diff_encode(TYPE_TIME, (const Cell *)times, count, out);
}
