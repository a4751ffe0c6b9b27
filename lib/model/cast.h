/* Changes of type that change no value. */
#pragma once

#include "model/vector.h"

/* Whether any value of `from` could be held by `to`: among the numbers, INT64 or INT32 with TIMESTAMP, and among
 * TEXT, STRING and BLOB. */
bool cast_is_possible(DataType from, DataType to);

/* Converts one cell of a type other than text; false if `to` cannot hold exactly that value. */
bool cast_cell(Cell cell, DataType from, DataType to, Cell *result);

/* Appends `from` to `to`, whose type it takes. A value that would change becomes null; returns how many did. */
size_t cast_vector(const Vector *from, Vector *to);
