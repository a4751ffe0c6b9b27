#include "codec/ops.h"

#include <lz4.h>

static size_t bound(size_t plain_size)
{
    return LZ4_COMPRESSBOUND(plain_size);
}

static size_t pack(Bytes plain, int level G_GNUC_UNUSED, uint8_t *packed, size_t room)
{
    int size = LZ4_compress_default((const char *)plain.data, (char *)packed, (int)plain.size, (int)room);
    g_assert(size > 0);
    return (size_t)size;
}

static bool unpack(Bytes packed, uint8_t *plain, size_t size)
{
    return LZ4_decompress_safe((const char *)packed.data, (char *)plain, (int)packed.size, (int)size) == (int)size;
}

static bool peek(Bytes packed, uint8_t *plain, size_t size)
{
    int wanted = (int)size;
    return LZ4_decompress_safe_partial((const char *)packed.data, (char *)plain, (int)packed.size, wanted, wanted) ==
           wanted;
}

const CodecOps lz4_ops = {
    .name = "lz4",
    .most_expansion = 255,
    .bound = bound,
    .compress = pack,
    .decompress = unpack,
    .peek = peek,
};
