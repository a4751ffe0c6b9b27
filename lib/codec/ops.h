/* What each compressor gives to codec.c, which keeps every size within 31 bits. */
#pragma once

#include "base/bytes.h"

typedef struct {
    const char *name;
    size_t most_expansion; /* no packed byte stands for more plain bytes than this */
    size_t (*bound)(size_t plain_size);
    /* `packed` has room for bound() bytes, so only a lack of memory can fail it. Returns how many it took. */
    size_t (*compress)(Bytes plain, int level, uint8_t *packed, size_t room);
    /* Whether all of `packed` gave exactly `size` bytes. */
    bool (*decompress)(Bytes packed, uint8_t *plain, size_t size);
    /* Whether it gave the first `size` bytes. NULL where that is no cheaper than giving all. */
    bool (*peek)(Bytes packed, uint8_t *plain, size_t size);
} CodecOps;

extern const CodecOps snappy_ops, gzip_ops, lz4_ops, zstd_ops, lzma2_ops;
