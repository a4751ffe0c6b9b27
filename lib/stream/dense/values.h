/* The values of one page in a dense frame, without its nulls. Bad bytes break the cursor. */
#pragma once

#include "base/cursor.h"
#include "base/limits.h"
#include "model/vector.h"

#define DENSE_PAGE_TEXT_BYTES (4 * MIB) /* with each repeat counted */

/* The bytes of all its rows' texts; 0 for other types. */
uint64_t dense_text_size(const Vector *values);

/* Every row is present, and there is at least one. It overwrites the cells. */
void dense_put_values(GByteArray *out, Vector *values);

/* Fills an empty vector with `count` (> 0) values. */
void dense_read_values(Cursor *in, Vector *values, size_t count);

/* For FLOAT and DOUBLE, from floats.c. */
void dense_put_floats(GByteArray *out, DataType type, Cell *cells, size_t count);
void dense_read_floats(Cursor *in, DataType type, Cell *cells, size_t count);

/* Reads `count` indexes, and sets each cell to the entry that its index names. */
void dense_look_up(Cursor *in, const Cell *entries, size_t entry_count, Cell *cells, size_t count);
