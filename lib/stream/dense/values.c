#include "stream/dense/values.h"

#include "stream/dense/integers.h"

uint64_t dense_text_size(const Vector *values)
{
    uint64_t size = 0;
    for (size_t row = 0; values->heap && row < values->count; row++)
        size += vector_text(values, row).size;
    return size;
}

/* The distinct texts in the order in which they first come, and then which of them each row has. */
static void put_texts(GByteArray *out, Vector *values)
{
    g_autoptr(GHashTable) known =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autoptr(GByteArray) joined = g_byte_array_new();
    g_autofree uint64_t *sizes = g_new(uint64_t, values->count);
    size_t distinct = 0;
    for (size_t row = 0; row < values->count; row++) {
        Bytes text = vector_text(values, row);
        g_autoptr(GBytes) key = g_bytes_new_static(text.data, text.size);
        gpointer index;
        if (!g_hash_table_lookup_extended(known, key, NULL, &index)) {
            index = GSIZE_TO_POINTER(distinct);
            g_hash_table_insert(known, g_steal_pointer(&key), index);
            sizes[distinct++] = text.size;
            put_bytes(joined, text);
        }
        values->cells[row] = GPOINTER_TO_SIZE(index);
    }
    put_uvarint(out, distinct);
    dense_put_integers(out, sizes, distinct);
    dense_put_block(out, bytes_of_array(joined));
    dense_put_integers(out, values->cells, values->count);
}

void dense_look_up(Cursor *in, const Cell *entries, size_t entry_count, Cell *cells, size_t count)
{
    dense_read_integers(in, cells, count);
    for (size_t i = 0; i < count && !in->broken; i++)
        if (cells[i] < entry_count)
            cells[i] = entries[cells[i]];
        else
            cursor_break(in);
}

static void read_texts(Cursor *in, Vector *values)
{
    uint64_t distinct = cursor_uvarint(in), size = 0;
    if (distinct == 0 || distinct > values->count) {
        cursor_break(in);
        return;
    }
    g_autofree Cell *entries = g_new(Cell, distinct);
    dense_read_integers(in, entries, distinct);
    for (size_t i = 0; i < distinct; i++)
        size += MIN(entries[i], DENSE_PAGE_TEXT_BYTES + 1);
    if (size > DENSE_PAGE_TEXT_BYTES) {
        cursor_break(in);
        return;
    }

    g_autofree uint8_t *joined = g_malloc(size + 1);
    dense_read_block(in, joined, size);
    for (size_t i = 0, start = 0; i < distinct && !in->broken; i++) {
        Bytes text = { joined + start, entries[i] };
        entries[i] = vector_store_text(values, text);
        start += text.size;
    }
    dense_look_up(in, entries, distinct, values->cells, values->count);
    if (!in->broken && dense_text_size(values) > DENSE_PAGE_TEXT_BYTES)
        cursor_break(in);
}

void dense_put_values(GByteArray *out, Vector *values)
{
    if (type_is_text(values->type))
        put_texts(out, values);
    else if (type_is_floating(values->type))
        dense_put_floats(out, values->type, values->cells, values->count);
    else
        dense_put_integers(out, values->cells, values->count);
}

void dense_read_values(Cursor *in, Vector *values, size_t count)
{
    DataType type = values->type;
    Cell *cells = vector_grow(values, count);
    if (type_is_text(type)) {
        read_texts(in, values);
        return;
    }
    if (type_is_floating(type))
        dense_read_floats(in, type, cells, count);
    else
        dense_read_integers(in, cells, count);

    /* The encoders rely on cells that fit their type. */
    Cell excess = 0;
    for (size_t i = 0; !in->broken && type_width(type) < 8 && i < count; i++)
        excess |= cells[i] ^ (type == TYPE_BOOLEAN ? cells[i] & 1 : cell_from_32(type, (uint32_t)cells[i]));
    if (excess)
        cursor_break(in);
}
