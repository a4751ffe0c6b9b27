#include "model/cast.h"

#include "base/utf8.h"

#include <float.h>
#include <math.h>

/* A NaN's bits are moved by hand, since the hardware would set its quiet bit. */
#define FLOAT_EXPONENT 0x7f800000U
#define FLOAT_FRACTION 0x007fffffU
#define DOUBLE_EXPONENT 0x7ff0000000000000U
#define FRACTION_GAP (DBL_MANT_DIG - FLT_MANT_DIG)

static bool is_integer(DataType type)
{
    return type == TYPE_INT32 || type == TYPE_INT64 || type == TYPE_TIMESTAMP;
}

bool cast_is_possible(DataType from, DataType to)
{
    return from == to || (type_is_number(from) && type_is_number(to)) || (is_integer(from) && is_integer(to)) ||
           (type_is_text(from) && type_is_text(to));
}

static Cell widen_float(Cell cell)
{
    if (isnan(cell_float(cell)))
        return (cell >> 31) << 63 | DOUBLE_EXPONENT | (cell & FLOAT_FRACTION) << FRACTION_GAP;
    return cell_from_double(cell_float(cell));
}

static bool narrow_double(Cell cell, Cell *result)
{
    double value = cell_double(cell);
    if (isnan(value))
        *result = (cell >> 63) << 31 | FLOAT_EXPONENT | (cell >> FRACTION_GAP & FLOAT_FRACTION);
    else
        *result = cell_from_float((float)value);
    return widen_float(*result) == cell;
}

static bool double_to_integer(Cell cell, int64_t *integer)
{
    double value = cell_double(cell);
    if (!(value >= -0x1p63 && value < 0x1p63))
        return false;
    *integer = (int64_t)value;
    return cell_from_double((double)*integer) == cell; /* by bits, which refuses -0.0 */
}

bool cast_cell(Cell cell, DataType from, DataType to, Cell *result)
{
    *result = cell;
    if (from == to)
        return true;
    if (!cast_is_possible(from, to))
        return false;

    /* Every value goes by way of the widest type of its kind. */
    int64_t integer = (int64_t)cell;
    Cell wide = is_integer(from) ? cell_from_double((double)integer) : from == TYPE_FLOAT ? widen_float(cell) : cell;
    if (is_integer(to)) {
        if (!is_integer(from) && !double_to_integer(wide, &integer))
            return false;
        *result = (Cell)integer;
        return to != TYPE_INT32 || integer == (int32_t)integer;
    }
    if (is_integer(from) && !(double_to_integer(wide, &integer) && (Cell)integer == cell))
        return false;
    *result = wide;
    return to == TYPE_DOUBLE || narrow_double(wide, result);
}

static bool cast_row(const Vector *from, size_t row, Vector *to, Cell *result)
{
    if (!type_is_text(from->type))
        return cast_cell(from->cells[row], from->type, to->type, result);

    Bytes text = vector_text(from, row);
    if (!type_is_text(to->type) || (from->type == TYPE_BLOB && to->type != TYPE_BLOB && !bytes_are_utf8(text)))
        return false;
    *result = vector_store_text(to, text);
    return true;
}

size_t cast_vector(const Vector *from, Vector *to)
{
    size_t first = to->count, changed = 0;
    Cell *cells = vector_grow_null(to, from->count);
    for (size_t row = 0; row < from->count; row++) {
        Cell cell;
        if (!from->present[row])
            continue;
        if (cast_row(from, row, to, &cell)) {
            cells[row] = cell;
            to->present[first + row] = 1;
        } else {
            changed++;
        }
    }
    return changed;
}
