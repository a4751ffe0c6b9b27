#include "literals.h"

#include <stdlib.h>

GBytes *bytes_from_hex(const char *hex)
{
    size_t size = strlen(hex) / 2;
    uint8_t *data = g_malloc(size);
    for (size_t i = 0; i < size; i++)
        data[i] = g_ascii_xdigit_value(hex[2 * i]) * 16 + g_ascii_xdigit_value(hex[2 * i + 1]);
    return g_bytes_new_take(data, size);
}

static Cell parse_cell(Vector *vector, const char *word)
{
    if (type_is_text(vector->type))
        return vector_store_text(vector, bytes_of_string(word));
    if (vector->type == TYPE_FLOAT)
        return cell_from_float(strtof(word, NULL));
    return vector->type == TYPE_DOUBLE ? cell_from_double(strtod(word, NULL)) : (Cell)strtoll(word, NULL, 10);
}

Vector vector_from_words(DataType type, const char *words)
{
    Vector vector;
    vector_init(&vector, type);
    g_auto(GStrv) list = g_strsplit(words, " ", -1);
    for (char **word = list; *word; word++) {
        if (g_str_equal(*word, "null")) {
            vector_grow_null(&vector, 1);
        } else {
            Cell cell = parse_cell(&vector, *word);
            *vector_grow(&vector, 1) = cell;
        }
    }
    return vector;
}
