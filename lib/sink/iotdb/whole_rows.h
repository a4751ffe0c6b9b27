/* Keeps an aligned device's rows whole when some of their columns are written again.
 *
 * Where three files hold one row and the newest lacks a column, a server may take that column from the oldest: in a
 * query of several columns, and for good when it compacts them. So a row that may land on others first gains the values
 * that the target has in its other columns. */
#pragma once

#include "sink/iotdb/schema.h"

/* For the devices of one shipment that came with gaps in their rows: the columns that the target has. */
typedef struct Siblings Siblings;

Siblings *siblings_new(void);
void siblings_free(Siblings *siblings);

/* `known` is their device at the target, with their columns. Returns roughly the memory that this takes. */
size_t siblings_note(Siblings *siblings, const Points *points, const KnownDevice *known);

/* For the aligned devices that one thread writes: up to when the target may have rows. */
typedef struct Ceilings Ceilings;

Ceilings *ceilings_new(void);
void ceilings_free(Ceilings *ceilings);

/* Fills the gaps in `file`, a GPtrArray of Points that is sent next. Adds the number of values gained to `gained`. */
bool whole_rows_fill(Server *server, Ceilings *ceilings, const Siblings *siblings, GPtrArray *file, uint64_t *gained,
                     GError **error);

/* The steps that the table model shares. */

/* Whether a page row lacks a value in any of `width` columns, some of which the points may not have. */
bool whole_rows_has_gaps(const Points *points, size_t row, size_t width);

/* Fills the nulls of `ours`, a column of `rows`, from `count` of the target's values. Returns how many it filled. */
size_t whole_rows_gain(const Rows *rows, Vector *ours, const int64_t *times, const Vector *theirs, size_t count);

/* Adds a page row as it is to `whole`, which has the columns of `points` first. */
void whole_rows_share(Points *whole, const Points *points, size_t row);
