/* A TsFile page: the unit in which points travel, and the only thing that is ever decoded. */
#pragma once

#include "base/error.h"
#include "model/statistics.h"

/* What the packer aims at, as IoTDB's own writer does. */
#define PAGE_ROWS 10000
#define PAGE_TEXT_BYTES (256 * (size_t)1024)

typedef struct {
    Encoding encoding; /* of the values; of the times in a time page */
    Compression compression;
    uint32_t plain_size;
    GBytes *stored; /* owned; NULL in an aligned device's value page that holds no value */
    Statistics statistics;
} Page;

#define PAGE_EMPTY ((Page){ .statistics = { .times = { INT64_MAX, INT64_MIN } } })

/* Leaves it PAGE_EMPTY. */
void page_clear(Page *page);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Page, page_clear)

/* Shares the stored bytes. */
Page page_copy(const Page *page);

/* An empty GArray of Page that clears its elements. */
GArray *page_array_new(void);

/* Refuses what no decoder could take: an unknown encoding or compression (by its code), an encoding that the type
 * cannot have, sizes past base/limits.h, a time range that cannot hold the count. Needs no stored bytes. */
bool page_check(const Page *page, DataType type, GError **error);

/* Decoding appends to `times` (a GArray of int64_t) and `values`, whose type is the page's. It fails with
 * PIPE_ERROR_DATA unless the times strictly ascend and count, first and last time are those of the statistics; what
 * was appended is then unspecified. */
bool page_decode(const Page *page, GArray *times, Vector *values, GError **error); /* non-aligned */
bool page_decode_times(const Page *page, GArray *times, GError **error);
/* `times` are the `rows` times of the paired time page. Appends that many rows, also for an empty page. */
bool page_decode_values(const Page *page, const int64_t *times, size_t rows, Vector *values, GError **error);

/* Encoding takes `count` rows from `start` of both `times` and `values`, and is lossless bit for bit: it uses IoTDB's
 * default encoding for the type, and LZ4. Rows without any value give PAGE_EMPTY. */
Page page_encode(const int64_t *times, const Vector *values, size_t start, size_t count); /* non-aligned; skips nulls */
Page page_encode_times(const int64_t *times, size_t start, size_t count);
Page page_encode_values(const int64_t *times, const Vector *values, size_t start, size_t count);

/* Some writers leave pages that servers load and then misread: times that are not TS_2DIFF, and the older meaning of
 * RLBE for floats. These replace such a page, as read from a TsFile, with an equal one that every reader understands,
 * and cost almost nothing for any other. Float RLBE of either meaning is replaced, since servers disagree on it. The
 * decoders above need only take mended pages. */
bool page_mend(Page *page, DataType type, GError **error); /* non-aligned */
bool page_mend_times(Page *page, GError **error);
bool page_mend_values(Page *page, DataType type, const Page *time_page, GError **error);
