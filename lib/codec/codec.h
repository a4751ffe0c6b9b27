/* The five general compressors, as TsFile pages, IoTDB's pipe requests and packed frames use them. */
#pragma once

#include "base/bytes.h"
#include "base/cursor.h"
#include "base/error.h"

#define CODEC_ZSTD_DEFAULT_LEVEL 3
#define CODEC_ZSTD_MIN_LEVEL (-131072)
#define CODEC_ZSTD_MAX_LEVEL 22
#define CODEC_CHAIN_MAX 8

/* The values are those of IoTDB's pipe protocol, and are stored in streams. */
typedef enum {
    CODEC_SNAPPY = 0, /* a raw block */
    CODEC_GZIP = 1,
    CODEC_LZ4 = 2,   /* a raw block */
    CODEC_ZSTD = 3,  /* a frame */
    CODEC_LZMA2 = 4, /* an .xz stream */
    CODEC_COUNT
} Codec;

const char *codec_name(Codec codec);

/* Appends the packed form of at most LIMIT_FRAME_BYTES. Only zstd heeds `level`. Safe from any thread. */
void codec_compress(Codec codec, int level, Bytes plain, GByteArray *out);

/* Fills exactly `size` bytes; any other outcome is PIPE_ERROR_DATA. Safe from any thread. */
bool codec_decompress(Codec codec, Bytes packed, uint8_t *plain, size_t size, GError **error);

/* The same into new memory, which is taken only if `packed` is long enough to hold `size` bytes. */
GBytes *codec_unpack(Codec codec, Bytes packed, size_t size, GError **error);

/* Gives the first `wanted` of `size` bytes, and may leave the rest unread and unchecked. */
bool codec_peek(Codec codec, Bytes packed, size_t size, uint8_t *start, size_t wanted, GError **error);

/* Codecs applied one after another. */
typedef struct {
    uint8_t count; /* 0 for no compression */
    uint8_t codecs[CODEC_CHAIN_MAX];
    int zstd_level;
    bool dense; /* a stream's points are recoded before the codecs; no server can read that, so requests never are */
} CodecChain;

/* Reads names parted by commas, in any case; "" and "none" give an empty chain, and "dense" alone is "dense,zstd".
 * Leaves `zstd_level` alone. */
bool codec_chain_parse(CodecChain *chain, const char *names, GError **error);

/* Appends the body of IoTDB's compressed request: u8 count, per step (u8 codec, i32 input size), the packed bytes. */
void codec_chain_pack(const CodecChain *chain, Bytes plain, GByteArray *out);

/* Undoes codec_chain_pack(), refusing any step above LIMIT_FRAME_BYTES, and notes the codecs in `chain`. */
GBytes *codec_chain_unpack(Bytes packed, CodecChain *chain, GError **error);
