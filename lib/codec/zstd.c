#include "codec/ops.h"

#include <zstd.h>

/* From this level on, zstd's own tables would grow to hundreds of MiB. These keep a context near 25 MiB. */
enum {
    FIRST_CAPPED_LEVEL = 10,
    CAPPED_WINDOW_LOG = 22,
    CAPPED_HASH_LOG = 21,
    CAPPED_CHAIN_LOG = 22
};

static void free_compressor(void *context)
{
    ZSTD_freeCCtx(context);
}

static void free_decompressor(void *context)
{
    ZSTD_freeDCtx(context);
}

/* Setting a context up costs more than packing a page, so each thread keeps its own. */
static GPrivate compressor = G_PRIVATE_INIT(free_compressor);
static GPrivate decompressor = G_PRIVATE_INIT(free_decompressor);

static size_t pack(Bytes plain, int level, uint8_t *packed, size_t room)
{
    if (!g_private_get(&compressor))
        g_private_set(&compressor, ZSTD_createCCtx());
    ZSTD_CCtx *context = g_private_get(&compressor);
    g_assert(context);

    ZSTD_CCtx_reset(context, ZSTD_reset_session_and_parameters);
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level);
    if (level >= FIRST_CAPPED_LEVEL) {
        ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, CAPPED_WINDOW_LOG);
        ZSTD_CCtx_setParameter(context, ZSTD_c_hashLog, CAPPED_HASH_LOG);
        ZSTD_CCtx_setParameter(context, ZSTD_c_chainLog, CAPPED_CHAIN_LOG);
    }
    size_t size = ZSTD_compress2(context, packed, room, plain.data, plain.size);
    if (ZSTD_isError(size))
        g_error("zstd: %s", ZSTD_getErrorName(size));
    return size;
}

/* In one call the output is the window, so a frame's claim of a large one allocates nothing. */
static bool unpack(Bytes packed, uint8_t *plain, size_t size)
{
    if (!g_private_get(&decompressor))
        g_private_set(&decompressor, ZSTD_createDCtx());
    ZSTD_DCtx *context = g_private_get(&decompressor);
    g_assert(context);

    return ZSTD_decompressDCtx(context, plain, size, packed.data, packed.size) == size;
}

const CodecOps zstd_ops = {
    .name = "zstd",
    .most_expansion = ZSTD_BLOCKSIZE_MAX / 4, /* a block of one repeated byte takes four */
    .bound = ZSTD_compressBound,
    .compress = pack,
    .decompress = unpack,
};
