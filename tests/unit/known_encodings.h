/* Bytes made by the encoders of IoTDB 2.0.12, and the values that its decoders read from them. */
#pragma once

#include "model/types.h"

typedef struct {
    DataType type;
    Encoding encoding;
    const char *values; /* for vector_from_words() */
    const char *hex;
} KnownEncoding;

extern const KnownEncoding known_encodings[];
extern const size_t known_encoding_count;
