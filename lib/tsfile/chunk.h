/* The pages of a chunk in a TsFile: where they lie, and loading one. */
#pragma once

#include "tsfile/index.h"

typedef struct {
    uint64_t offset; /* of its header */
    uint32_t size;   /* header included */
    uint32_t plain_size;
    uint64_t count; /* 0 for an empty value page */
    TimeRange times;
} PagePlace;

struct ChunkPages {
    bool aligned; /* a time or value chunk */
    bool lone;    /* its one page has no statistics of its own */
    Encoding encoding;
    Compression compression;
    uint64_t size; /* of the chunk's body */
    size_t count;
    PagePlace at[];
};

/* Sets `chunk->pages`, if it is not set yet, after checking the headers against the index. Errors here and below name
 * the file only if they have marked it as faulty. */
bool chunk_find_pages(TsFile *file, const StoredSeries *series, Chunk *chunk, GError **error);

/* Reads a page that is not empty, checked and mended. A value page needs its `time_page`. With `verify` it is decoded
 * and compared with its statistics; `times` (of int64_t) then gets a time page's times, and gives them to a value
 * page. */
typedef struct {
    TsFile *file;
    bool verify;
    const Page *time_page;
    GArray *times;
} PageLoad;

bool chunk_load_page(const PageLoad *load, DataType type, const Chunk *chunk, size_t index, Page *page, GError **error);
