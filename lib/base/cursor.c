#include "base/cursor.h"

#include "base/limits.h"

static Bytes take_nullable(Cursor *in, int64_t size)
{
    return size == -1 || in->broken ? (Bytes){ 0 } : cursor_bytes(in, (uint64_t)size);
}

static char *copy_string(Cursor *in, Bytes text)
{
    if (!text.data)
        return NULL;
    if (text.size > LIMIT_NAME_BYTES || memchr(text.data, 0, text.size)) {
        in->name_too_long = text.size > LIMIT_NAME_BYTES;
        cursor_break(in);
        return NULL;
    }
    return g_strndup((const char *)text.data, text.size);
}

static char *require_string(Cursor *in, char *string)
{
    if (string)
        return string;
    cursor_break(in);
    return g_strdup("");
}

Bytes cursor_var_bytes(Cursor *in)
{
    return take_nullable(in, cursor_svarint(in));
}

Bytes cursor_sized_bytes(Cursor *in)
{
    return take_nullable(in, cursor_i32(in));
}

char *cursor_var_string(Cursor *in)
{
    return copy_string(in, cursor_var_bytes(in));
}

char *cursor_sized_string(Cursor *in)
{
    return copy_string(in, cursor_sized_bytes(in));
}

char *cursor_var_name(Cursor *in)
{
    return require_string(in, cursor_var_string(in));
}

char *cursor_sized_name(Cursor *in)
{
    return require_string(in, cursor_sized_string(in));
}
