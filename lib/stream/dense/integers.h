/* The two things that all else in a dense frame is made of: runs of integers, and blocks of bytes. The reader of
 * either knows its length. Bad bytes break the cursor. */
#pragma once

#include "base/cursor.h"

/* Any 64-bit words: all arithmetic wraps. It overwrites them. */
void dense_put_integers(GByteArray *out, uint64_t *words, size_t count);
void dense_read_integers(Cursor *in, uint64_t *words, size_t count);

void dense_put_block(GByteArray *out, Bytes bytes);
void dense_read_block(Cursor *in, uint8_t *bytes, size_t size);

/* Orders words as signed numbers, for qsort(). */
int dense_compare_words(const void *a, const void *b);
