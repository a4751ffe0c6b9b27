/* Converts decoded points value by value, and sets aside each that would change. */
#pragma once

#include "sink/iotdb/adapt.h"

/* What becomes of one column. */
typedef struct {
    DataType type;     /* at the target */
    Encoding rounding; /* the target's encoding if that rounds; else PLAIN */
    size_t text_limit; /* the longest value that can be sent */

    Points *refused; /* both NULL while nothing is */
    char *reason;    /* for the first that was */
} ColumnPlan;

/* Appends to `accepted` what the target can take of `rows`, whose columns have the plans from `plans` on. It uses the
 * rows up. */
void convert_rows(Rows *rows, ColumnPlan *plans, const Adaptation *adaptation, Points *accepted);

/* False if `to` cannot hold exactly that time. */
bool convert_time(int64_t time, Precision from, Precision to, int64_t *result);
