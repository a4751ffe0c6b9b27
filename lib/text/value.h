/* Values as text. */
#pragma once

#include "model/vector.h"

void text_append_integer(GString *text, int64_t value);
void text_append_hex(GString *text, Bytes bytes);

/* Appends the bytes that the digits stand for; false unless they are pairs of hexadecimal digits. */
bool text_parse_hex(Bytes digits, GByteArray *out);

/* A present value: true, 42, 0.1, 2024-01-04 for a DATE, 0x00ff for a BLOB, and text as it is. */
void text_append_value(GString *text, const Vector *values, size_t row);

/* In quotes, as RFC 4180 has them, if it holds a comma, a quote or a line end. */
void text_append_csv_field(GString *text, Bytes field);
