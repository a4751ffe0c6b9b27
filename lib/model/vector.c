#include "model/vector.h"

void vector_init(Vector *vector, DataType type)
{
    *vector = (Vector){ .type = type, .heap = type_is_text(type) ? g_byte_array_new() : NULL };
}

void vector_clear(Vector *vector)
{
    g_free(vector->cells);
    g_free(vector->present);
    g_clear_pointer(&vector->heap, g_byte_array_unref);
    *vector = (Vector){ 0 };
}

void vector_reset(Vector *vector)
{
    vector->count = 0;
    if (vector->heap)
        g_byte_array_set_size(vector->heap, 0);
}

void vector_reserve(Vector *vector, size_t count)
{
    if (count <= vector->capacity && vector->cells)
        return;
    vector->capacity = MAX(MAX(count, 2 * vector->capacity), 1);
    vector->cells = g_renew(Cell, vector->cells, vector->capacity);
    vector->present = g_realloc(vector->present, vector->capacity);
}

static Cell *grow(Vector *vector, size_t count, uint8_t present)
{
    size_t start = vector->count;
    vector->count += count;
    vector_reserve(vector, vector->count);
    memset(vector->present + start, present, count);
    return vector->cells + start;
}

Cell *vector_grow(Vector *vector, size_t count)
{
    return grow(vector, count, 1);
}

Cell *vector_grow_null(Vector *vector, size_t count)
{
    return memset(grow(vector, count, 0), 0, count * sizeof(Cell));
}

Cell vector_store_text(Vector *vector, Bytes text)
{
    Cell cell = (Cell)vector->heap->len << 32 | text.size;
    put_bytes(vector->heap, text);
    return cell;
}

void vector_append(Vector *to, const Vector *from, size_t start, size_t count)
{
    if (count == 0)
        return;
    size_t first = to->count;
    memcpy(vector_grow(to, count), from->cells + start, count * sizeof(Cell));
    memcpy(to->present + first, from->present + start, count);
    for (size_t i = 0; to->heap && i < count; i++)
        if (from->present[start + i])
            vector_copy_cell(to, first + i, from, start + i);
}

size_t vector_count_present(const Vector *vector, size_t start, size_t count)
{
    size_t present = 0, row = start;
    for (; row + 8 <= start + count; row += 8) /* the product adds up the eight bytes in its top one */
        present += load_be64(vector->present + row) * 0x0101010101010101 >> 56;
    for (; row < start + count; row++)
        present += vector->present[row];
    return present;
}
