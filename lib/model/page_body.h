/* The decompressed bytes of a page, for the files that implement page.h.
 *
 *   non-aligned  the length of the times, the times, the values
 *   time page    the times
 *   value page   i32 rows, a bitmap of those that have a value (top bit first), the values */
#pragma once

#include "model/page.h"

/* Checks the page and decompresses it; an empty page gives no bytes. */
GBytes *page_body(const Page *page, DataType type, GError **error);

/* Up to `*size` bytes from the start of the body, at the least cost that the compression allows. Sets `*size`. */
bool page_body_peek(const Page *page, uint8_t *start, size_t *size, GError **error);

/* A page of that body. It takes the statistics over. */
Page page_of_body(const GByteArray *body, Encoding encoding, Statistics statistics);

/* Starts the body of a non-aligned page. */
void page_body_put_times(GByteArray *body, const int64_t *times, size_t count);

/* Decodes as many times as the statistics count. False unless they are sound and agree with the statistics. */
bool page_body_read_times(Bytes encoded, Encoding encoding, const Statistics *statistics, int64_t *times);

/* Reads a value page's bitmap, a byte a row, and checks it against the statistics. */
bool page_body_read_presence(Cursor *in, const Statistics *statistics, const int64_t *times, size_t rows,
                             uint8_t *present, GError **error);
