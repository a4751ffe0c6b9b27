/* The payload of a points frame with its pages recoded to be small, as tspipe-stream(5) describes it. */
#pragma once

#include "model/points.h"

/* Appends them. A page that would not shrink, or cannot be decoded, stays as it is. */
void dense_write(const Points *points, GByteArray *out);

/* Gives the same points bit for bit, page for page; a recoded page is as page_encode() makes it. The order of the
 * pages is not checked. */
Points *dense_read(GBytes *payload, GError **error);
