/* Rows in the layout of a pipe's tablet requests. */
#pragma once

#include "model/rows.h"

/* A rectangle of some rows. */
typedef struct {
    const Rows *rows;
    size_t start, count;
    size_t first_column, columns;
} Tablet;

/* A tablet takes at most the sum of these, over its rows. */
size_t tablet_head_size(const Tablet *tablet);
size_t tablet_row_size(const Tablet *tablet, size_t row);

/* At most what a request with one text value takes besides that value. */
size_t tablet_single_overhead(const Device *device, const char *measurement);

/* A request is begun in an empty `out`. Servers before `major` 2 know no column categories. Tablets of
 * tables go in a REQUEST_NAMED_TABLETS of their own. */
void tablets_begin(GByteArray *out);
void tablets_add(const Tablet *tablet, int major, GByteArray *out);
