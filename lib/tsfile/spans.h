/* The pages of a stored device as spans for merge_spans(), each read only when the merge comes to it. */
#pragma once

#include "model/merge.h"
#include "tsfile/index.h"

typedef struct {
    StoredDevice *stored;
    const Device *device; /* what the loaded points are labelled with */
    TimeRange range;      /* pages outside it are left out */
    uint32_t rank;        /* of the file; within it a later chunk wins */
    bool verify;          /* decode each page that is loaded, and compare it with its statistics */
} SpanRequest;

/* An empty GPtrArray that owns its spans. */
GPtrArray *span_list_new(void);

/* Adds the spans of `count` series, which are in the order of `stored`. They borrow `stored` and `device`. */
bool spans_add(GPtrArray *spans, const SpanRequest *request, const StoredSeries *const *series, size_t count,
               GError **error);

/* Raises `rows` to the most rows of any page row, and `text_size` to the most text in a page of the series. */
bool spans_measure(const SpanRequest *request, const StoredSeries *series, uint64_t *rows, uint64_t *text_size,
                   GError **error);
