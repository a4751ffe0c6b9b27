/* CAMEL: a double as the step of its integer part and its decimal digits or, where it has too many, a GORILLA step. */
#include "model/encoding/kinds.h"

enum {
    FRACTION_BITS = 52
};

typedef struct {
    BitReader bits;
    XorWindow window;
    uint64_t whole; /* the integer part of the last value that had one */
    bool broken;
} Camel;

/* Java's cast, which saturates. */
static int64_t java_long(double value)
{
    if (isnan(value))
        return 0;
    return value >= 0x1p63 ? INT64_MAX : value <= -0x1p63 ? INT64_MIN : (int64_t)value;
}

/* Java's Math.round(), which takes halves up. */
static double java_round(double value)
{
    double below = floor(value);
    return (double)java_long(value - below >= 0.5 ? below + 1 : below);
}

static int64_t read_number(Camel *camel)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t group = bits_read(&camel->bits, 8);
        number |= group >> 1 << shift;
        if (group % 2 == 0)
            return zigzag_decode(number);
    }
    camel->broken = true;
    return 0;
}

static double read_decimal(Camel *camel)
{
    static const double scales[] = { 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15 };

    camel->whole += (uint64_t)read_number(camel);
    unsigned code = bits_read(&camel->bits, 4), decimals = code + 1;
    if (code >= G_N_ELEMENTS(scales)) {
        camel->broken = true;
        return 0;
    }
    bool has_xor = bits_read(&camel->bits, 1);
    uint64_t change = has_xor ? bits_read(&camel->bits, decimals) << (FRACTION_BITS - decimals) : 0;

    double scale = scales[code], fraction = (double)read_number(camel) / scale;
    if (has_xor)
        fraction = cell_double(java_bits(TYPE_DOUBLE, cell_from_double(fraction + 1)) ^ change) - 1;
    int64_t whole = (int64_t)camel->whole;
    double scaled = (double)whole * scale + java_round(fraction * scale);
    return (whole < 0 ? -scaled : scaled) / scale;
}

static Cell read_next(Camel *camel, Cell previous)
{
    bool negative = bits_read(&camel->bits, 1);
    double value;
    if (bits_read(&camel->bits, 1))
        value = read_decimal(camel);
    else
        value =
            cell_double(java_bits(TYPE_DOUBLE, previous) ^ gorilla_read_step(&camel->bits, &camel->window, 64, false));
    /* Java multiplies by the sign, which leaves a NaN's own sign alone and makes it quiet. */
    if (isnan(value))
        return cell_from_double(value) | java_nan(TYPE_DOUBLE);
    return cell_from_double(negative ? -value : value);
}

/* Returns how many values it gave, at most `room`. */
static size_t decode_block(Cursor *in, Cell *cells, size_t room)
{
    uint64_t length = (uint64_t)cursor_svarint(in);
    Camel camel = { .bits = bits_over(in) };
    cells[0] = bits_read(&camel.bits, 64);
    camel.whole = (uint64_t)java_long(cell_double(cells[0]));

    size_t done = 1;
    for (; camel.bits.position < length && done < room && !bits_overran(&camel.bits); done++)
        cells[done] = read_next(&camel, cells[done - 1]);
    bits_finish(&camel.bits, in);
    if (camel.bits.position != length || camel.broken || camel.window.broken)
        cursor_break(in);
    return done;
}

void camel_decode(Cursor *in, DataType type G_GNUC_UNUSED, Cell *cells, size_t count)
{
    for (size_t done = 0; done < count && !in->broken;)
        done += decode_block(in, cells + done, count - done);
}
