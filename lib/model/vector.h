/* A growing column of decoded values of one type, with nulls. */
#pragma once

#include "base/bytes.h"
#include "model/types.h"

typedef struct {
    DataType type;
    size_t count, capacity;
    Cell *cells;      /* 0 where null */
    uint8_t *present; /* one byte a row: 1, or 0 where null */
    GByteArray *heap; /* the bytes of text values; NULL for other types */
} Vector;

void vector_init(Vector *vector, DataType type);
void vector_clear(Vector *vector); /* also takes a zeroed one */
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Vector, vector_clear)

/* Empties it and keeps its memory. */
void vector_reset(Vector *vector);

/* Makes room for `count` rows in all. */
void vector_reserve(Vector *vector, size_t count);

/* Adds `count` rows and returns their cells. They are present and unset, or null. */
Cell *vector_grow(Vector *vector, size_t count);
Cell *vector_grow_null(Vector *vector, size_t count);

/* Copies text into the heap and returns the cell that stands for it; several rows may share one. */
Cell vector_store_text(Vector *vector, Bytes text);

/* Valid until the vector next changes. */
static inline Bytes vector_text(const Vector *vector, size_t row)
{
    Cell cell = vector->cells[row];
    size_t size = (uint32_t)cell;
    return (Bytes){ size ? vector->heap->data + (cell >> 32) : (const uint8_t *)"", size };
}

/* Whether two rows of vectors of one type are both null, or have the same bits. */
static inline bool vector_rows_equal(const Vector *a, size_t a_row, const Vector *b, size_t b_row)
{
    if (a->present[a_row] != b->present[b_row])
        return false;
    if (!a->heap || (a == b && a->cells[a_row] == b->cells[b_row]))
        return a->cells[a_row] == b->cells[b_row];
    Bytes left = vector_text(a, a_row), right = vector_text(b, b_row);
    return left.size == right.size && memcmp(left.data, right.data, left.size) == 0;
}

/* Sets an existing row to a present row of another vector of the same type. */
static inline void vector_copy_cell(Vector *to, size_t to_row, const Vector *from, size_t from_row)
{
    to->cells[to_row] = to->heap ? vector_store_text(to, vector_text(from, from_row)) : from->cells[from_row];
    to->present[to_row] = 1;
}

/* Adds `count` rows of another vector of the same type, nulls included. */
void vector_append(Vector *to, const Vector *from, size_t start, size_t count);

/* How many of `count` rows from `start` are not null. */
size_t vector_count_present(const Vector *vector, size_t start, size_t count);
