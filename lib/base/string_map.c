#include "base/string_map.h"

GStrv string_map_read(Cursor *in)
{
    g_autoptr(GStrvBuilder) pairs = g_strv_builder_new();
    for (size_t left = cursor_count(in, cursor_i32(in), 8); left > 0 && !in->broken; left--) {
        g_autofree char *key = cursor_sized_string(in), *value = cursor_sized_string(in);
        if (key && value)
            g_strv_builder_add_many(pairs, key, value, NULL);
    }
    return g_strv_builder_end(pairs);
}

void string_map_write(const char *const *pairs, GByteArray *out)
{
    put_i32(out, (int32_t)(g_strv_length((char **)pairs) / 2));
    for (; *pairs; pairs++)
        put_sized_string(out, *pairs);
}

const char *string_map_find(GStrv pairs, const char *key)
{
    const char *value = NULL;
    for (; *pairs; pairs += 2)
        if (g_str_equal(pairs[0], key))
            value = pairs[1];
    return value;
}
