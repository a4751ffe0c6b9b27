#include "codec/ops.h"

#include <snappy-c.h>

static size_t pack(Bytes plain, int level G_GNUC_UNUSED, uint8_t *packed, size_t room)
{
    snappy_status status = snappy_compress((const char *)plain.data, plain.size, (char *)packed, &room);
    g_assert(status == SNAPPY_OK);
    return room;
}

static bool unpack(Bytes packed, uint8_t *plain, size_t size)
{
    size_t got = size;
    return snappy_uncompress((const char *)packed.data, packed.size, (char *)plain, &got) == SNAPPY_OK && got == size;
}

const CodecOps snappy_ops = {
    .name = "snappy",
    .most_expansion = 22, /* a copy of 64 bytes takes three */
    .bound = snappy_max_compressed_length,
    .compress = pack,
    .decompress = unpack,
};
