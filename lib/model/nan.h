/* Java's one NaN, to which it reduces all others when it stores a float by floatToIntBits() or doubleToLongBits(). */
#pragma once

#include "model/types.h"

#include <math.h>

static inline Cell java_nan(DataType type)
{
    return type == TYPE_FLOAT ? 0x7fc00000 : 0x7ff8000000000000;
}

static inline Cell java_bits(DataType type, Cell cell)
{
    return type_is_floating(type) && isnan(cell_number(type, cell)) ? java_nan(type) : cell;
}
