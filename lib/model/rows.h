/* Decoded points of one device: strictly ascending times, and a vector of that length for each column. */
#pragma once

#include "base/time.h"
#include "model/device.h"
#include "model/vector.h"

typedef struct {
    char *name;
    Vector values;
} RowsColumn;

typedef struct {
    Device *device;
    bool aligned;
    GArray *times;   /* of int64_t */
    GArray *columns; /* of RowsColumn, with distinct names */
} Rows;

Rows *rows_new(const Device *device, bool aligned);
void rows_free(Rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rows, rows_free)

/* Empty rows with the device and columns of `model`. */
Rows *rows_new_like(const Rows *model);

/* Adds a column that is null in every row so far. The result is valid until the next one is added. */
Vector *rows_add_column(Rows *rows, const char *name, DataType type);

static inline size_t rows_count(const Rows *rows)
{
    return rows->times->len;
}

static inline int64_t *rows_times(const Rows *rows)
{
    return (int64_t *)(void *)rows->times->data;
}

static inline RowsColumn *rows_column(const Rows *rows, size_t index)
{
    return &g_array_index(rows->columns, RowsColumn, index);
}

TimeRange rows_range(const Rows *rows);
uint64_t rows_count_points(const Rows *rows);

/* Roughly the memory that they take. */
size_t rows_size(const Rows *rows);

/* Drops every row and keeps the columns. */
void rows_reset(Rows *rows);

/* Makes room for `count` rows in all. */
void rows_reserve(Rows *rows, size_t count);

/* Adds `count` later rows from `start` of `from`, which has the same columns in the same order. */
void rows_append(Rows *rows, const Rows *from, size_t start, size_t count);

/* Adds to Rows of one column the later values from `start` to before `end` that are not null. */
void rows_append_present(Rows *rows, const int64_t *times, const Vector *values, size_t start, size_t end);

/* Keeps the rows within `range`. */
void rows_trim(Rows *rows, TimeRange range);

/* Some rows of one Rows, as a layer of an overlay. */
typedef struct {
    const Rows *rows;
    size_t start, count;
} RowsSlice;

/* Adds to `rows` the union of `layers`, all of which are later than its last row. Where several have a value for a
 * column and time, the last layer wins; a null hides nothing. Columns are matched by name and type, and a layer's
 * column that `rows` lacks is left out. */
void rows_overlay(Rows *rows, const RowsSlice *layers, size_t count);
