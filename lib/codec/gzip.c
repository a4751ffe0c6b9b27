#include "codec/ops.h"

#define ZLIB_CONST
#include <zlib.h>

enum {
    GZIP_WINDOW_BITS = MAX_WBITS + 16, /* 16 asks for the gzip wrapper */
    GZIP_WRAPPER_BYTES = 18,
    DEFAULT_MEMORY_LEVEL = 8
};

static size_t bound(size_t plain_size)
{
    return compressBound(plain_size) + GZIP_WRAPPER_BYTES;
}

static size_t pack(Bytes plain, int level G_GNUC_UNUSED, uint8_t *packed, size_t room)
{
    z_stream stream = { .next_in = plain.data, .avail_in = plain.size, .next_out = packed, .avail_out = room };
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS, DEFAULT_MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK ||
        deflate(&stream, Z_FINISH) != Z_STREAM_END)
        g_error("gzip: out of memory");
    deflateEnd(&stream);
    return room - stream.avail_out;
}

static bool unpack(Bytes packed, uint8_t *plain, size_t size)
{
    z_stream stream = { .next_in = packed.data, .avail_in = packed.size, .next_out = plain, .avail_out = size };
    if (inflateInit2(&stream, GZIP_WINDOW_BITS) != Z_OK)
        g_error("gzip: out of memory");
    bool whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_in == 0 && stream.avail_out == 0;
    inflateEnd(&stream);
    return whole;
}

static bool peek(Bytes packed, uint8_t *plain, size_t size)
{
    z_stream stream = { .next_in = packed.data, .avail_in = packed.size, .next_out = plain, .avail_out = size };
    if (inflateInit2(&stream, GZIP_WINDOW_BITS) != Z_OK)
        return false;
    bool filled = inflate(&stream, Z_SYNC_FLUSH) >= Z_OK && stream.avail_out == 0;
    inflateEnd(&stream);
    return filled;
}

const CodecOps gzip_ops = {
    .name = "gzip",
    .most_expansion = 1032, /* a match of 258 bytes takes two bits */
    .bound = bound,
    .compress = pack,
    .decompress = unpack,
    .peek = peek,
};
