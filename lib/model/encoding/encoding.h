/* IoTDB's encodings of a run of values. Only pages use them. */
#pragma once

#include "base/cursor.h"
#include "model/vector.h"

/* Whether values of the type, TYPE_TIME included, can be in the encoding of that code. */
bool encoding_takes(unsigned code, DataType type);

/* Decode `count` values, as IoTDB 2.0.12 does, from an encoding that takes their type. Bad bytes break the cursor. */
void encoding_decode(Encoding encoding, Cursor *in, DataType type, Cell *cells, size_t count); /* all but text */
void encoding_decode_texts(Encoding encoding, Cursor *in, Vector *heap, Cell *cells, size_t count);

/* FLOAT or DOUBLE in RLBE as older releases meant it, which add the deltas as floats. Returns false if no such
 * release can have written them. */
bool encoding_decode_old_rlbe(Cursor *in, DataType type, Cell *cells, size_t count);

/* The one that encoding_encode() chooses. */
Encoding encoding_default(DataType type);

/* Appends the values of `count` rows from `start`, at least one of them present, and returns the encoding chosen. */
Encoding encoding_encode(const Vector *values, size_t start, size_t count, GByteArray *out);
void encoding_encode_times(const int64_t *times, size_t count, GByteArray *out); /* as TS_2DIFF */
