/* Points of one device as TsFile pages: the body of a points frame. */
#pragma once

#include "model/page.h"
#include "model/rows.h"

typedef struct {
    char *name;
    DataType type;
    GArray *pages; /* of Page, in time order and not overlapping */
} Column;

typedef struct {
    Device *device;
    bool renamed; /* a stage has moved it from where its source has it */
    /* Of Page; NULL unless the device is aligned. Then every column has one page, maybe empty, for each of these. */
    GArray *time_pages;
    GArray *columns; /* of Column, with distinct names */
} Points;

Points *points_new(const Device *device, bool aligned);
void points_free(Points *points);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Points, points_free)

/* Without any page, but with the device and columns of `model`. */
Points *points_new_like(const Points *model);

/* Adds a column without pages. The result is valid until the next one is added. */
Column *points_add_column(Points *points, const char *name, DataType type);

/* The column of that name, added if there is none. */
Column *points_ensure_column(Points *points, const char *name, DataType type);

/* Adds a page row of an aligned device with the same columns, sharing its bytes. */
void points_append_row(Points *points, const Points *from, size_t row);
void page_append_copy(GArray *pages, const Page *page);

static inline Column *points_column(const Points *points, size_t index)
{
    return &g_array_index(points->columns, Column, index);
}

static inline Page *page_at(const GArray *pages, size_t index)
{
    return &g_array_index(pages, Page, index);
}

uint64_t column_count(const Column *column);
TimeRange column_range(const Column *column);

uint64_t points_count(const Points *points);
TimeRange points_range(const Points *points); /* that of the time pages, if aligned */
size_t points_size(const Points *points);     /* roughly the memory that they take, stored bytes included */

/* Drops the columns without a value, and an aligned device's page rows without one. */
void points_prune(Points *points);

/* The points within `range`, pruned. Whole pages are shared. The pages at the edges are recoded, or kept whole
 * unless `strict`. */
Points *points_slice(const Points *points, TimeRange range, bool strict, GError **error);

/* Calls `take` with the points of each partition that has any, in time order, decoding each page at most once.
 * `take` owns what it is given. */
typedef bool (*PointsFunc)(Points *points, void *context, GError **error);
bool points_split(const Points *points, Partitioning partitioning, PointsFunc take, void *context, GError **error);

/* One page row of an aligned device, and one page of a column of any other. Errors name the series. */
Rows *points_decode_row(const Points *points, size_t row, GError **error);
Rows *points_decode_page(const Points *points, size_t column_index, size_t page, GError **error);

/* Decodes a page at a time: one column's, or a page row of an aligned device. `visit` may change the rows, which
 * live only for the call. Errors name the series. */
typedef bool (*RowsFunc)(Rows *rows, void *context, GError **error);
bool points_decode(const Points *points, RowsFunc visit, void *context, GError **error);

/* Appends `count` rows from `start` as pages. They are later than the points already in their columns; an aligned
 * `points` has the same columns in the same order, and any other gains those that it lacks. */
void points_encode(Points *points, const Rows *rows, size_t start, size_t count);
