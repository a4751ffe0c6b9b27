/* Bytes and vectors written out in tests. */
#pragma once

#include "model/vector.h"

GBytes *bytes_from_hex(const char *hex);

/* Values parted by spaces; "null" is one without a value, and a BOOLEAN is 0 or 1. */
Vector vector_from_words(DataType type, const char *words);
