/* IoTDB's map of strings, an i32 count and the pairs, as a list: key, value, key, value... */
#pragma once

#include "base/cursor.h"

/* Leaves out the pairs that hold a null. Never NULL. */
GStrv string_map_read(Cursor *in);
void string_map_write(const char *const *pairs, GByteArray *out);

/* The key's last value, as Java's map would keep it; or NULL. */
const char *string_map_find(GStrv pairs, const char *key);
