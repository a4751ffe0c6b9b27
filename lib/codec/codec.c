#include "codec/codec.h"

#include "base/limits.h"
#include "codec/ops.h"

/* A later step of a chain may get a little more than LIMIT_FRAME_BYTES, since packing can add bytes. */
#define MOST_INPUT_BYTES (LIMIT_FRAME_BYTES + LIMIT_FRAME_BYTES / 2)

static const CodecOps *const codecs[CODEC_COUNT] = {
    [CODEC_SNAPPY] = &snappy_ops, [CODEC_GZIP] = &gzip_ops,   [CODEC_LZ4] = &lz4_ops,
    [CODEC_ZSTD] = &zstd_ops,     [CODEC_LZMA2] = &lzma2_ops,
};

const char *codec_name(Codec codec)
{
    return codecs[codec]->name;
}

void codec_compress(Codec codec, int level, Bytes plain, GByteArray *out)
{
    g_assert(plain.size <= MOST_INPUT_BYTES);
    if (plain.size == 0)
        plain = bytes_of_string(""); /* not every library takes NULL */

    size_t start = out->len, room = codecs[codec]->bound(plain.size);
    size_t size = codecs[codec]->compress(plain, level, put_space(out, room), room);
    g_byte_array_set_size(out, start + size);
}

static bool check_sizes(Codec codec, size_t packed_size, size_t size, GError **error)
{
    if (packed_size > MOST_INPUT_BYTES || size > LIMIT_FRAME_BYTES)
        return fail(error, PIPE_ERROR_DATA, "%s data of %zu bytes is past the limit of %zu MiB", codec_name(codec),
                    MAX(packed_size, size), LIMIT_FRAME_BYTES / MIB);
    if (packed_size == 0 || size / codecs[codec]->most_expansion > packed_size)
        return fail(error, PIPE_ERROR_DATA, "%zu bytes of %s data cannot hold the %zu bytes that they claim",
                    packed_size, codec_name(codec), size);
    return true;
}

bool codec_decompress(Codec codec, Bytes packed, uint8_t *plain, size_t size, GError **error)
{
    uint8_t nothing;
    if (!check_sizes(codec, packed.size, size, error))
        return false;
    if (!codecs[codec]->decompress(packed, size ? plain : &nothing, size))
        return fail(error, PIPE_ERROR_DATA, "%s data is damaged, or does not hold the %zu bytes that it claims",
                    codec_name(codec), size);
    return true;
}

GBytes *codec_unpack(Codec codec, Bytes packed, size_t size, GError **error)
{
    if (!check_sizes(codec, packed.size, size, error))
        return NULL;
    g_autofree uint8_t *plain = g_malloc(size);
    if (!codec_decompress(codec, packed, plain, size, error))
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&plain), size);
}

bool codec_peek(Codec codec, Bytes packed, size_t size, uint8_t *start, size_t wanted, GError **error)
{
    if (!check_sizes(codec, packed.size, size, error))
        return false;
    if (wanted == 0 || (codecs[codec]->peek && codecs[codec]->peek(packed, start, wanted)))
        return true;

    g_autoptr(GBytes) plain = codec_unpack(codec, packed, size, error);
    if (plain)
        memcpy(start, g_bytes_get_data(plain, NULL), wanted);
    return plain != NULL;
}
