/* A column's schema, as footers and the WAL store it. */
#pragma once

#include "base/cursor.h"

#define SCHEMA_LEAST_SIZE 11

/* Returns the name, and the code of the type if `type` is not NULL. */
static inline char *schema_read(Cursor *in, uint8_t *type)
{
    char *name = cursor_sized_name(in);
    uint8_t code = cursor_u8(in);
    if (type)
        *type = code;
    cursor_bytes(in, 2); /* encoding and compression */
    for (size_t left = 2 * cursor_count(in, cursor_i32(in), 8); left > 0; left--)
        cursor_sized_bytes(in); /* properties */
    return name;
}
