#pragma once

#include "base/bytes.h"

/* GLib stops at a NUL, which is valid UTF-8 and which IoTDB's text can hold. */
static inline bool bytes_are_utf8(Bytes text)
{
    const char *next = (const char *)text.data, *end = next + text.size;
    while (!g_utf8_validate_len(next, (size_t)(end - next), &next))
        if (*next++ != '\0')
            return false;
    return true;
}
