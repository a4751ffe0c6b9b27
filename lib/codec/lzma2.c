#include "base/limits.h"
#include "codec/ops.h"

#include <lzma.h>

#define ENCODER_DICTIONARY MIB    /* the encoder takes about twelve times this */
#define DECODER_MEMORY (34 * MIB) /* up to xz -8; IoTDB's streams ask for 9 MiB */

static size_t pack(Bytes plain, int level G_GNUC_UNUSED, uint8_t *packed, size_t room)
{
    lzma_options_lzma options;
    lzma_lzma_preset(&options, LZMA_PRESET_DEFAULT);
    options.dict_size = CLAMP(plain.size, LZMA_DICT_SIZE_MIN, ENCODER_DICTIONARY);
    lzma_filter filters[] = { { .id = LZMA_FILTER_LZMA2, .options = &options }, { .id = LZMA_VLI_UNKNOWN } };

    size_t size = 0;
    if (lzma_stream_buffer_encode(filters, LZMA_CHECK_CRC64, NULL, plain.data, plain.size, packed, &size, room) !=
        LZMA_OK)
        g_error("lzma2: out of memory");
    return size;
}

static bool unpack(Bytes packed, uint8_t *plain, size_t size)
{
    uint64_t memory = DECODER_MEMORY;
    size_t taken = 0, got = 0;
    return lzma_stream_buffer_decode(&memory, 0, NULL, packed.data, &taken, packed.size, plain, &got, size) ==
               LZMA_OK &&
           taken == packed.size && got == size;
}

static bool peek(Bytes packed, uint8_t *plain, size_t size)
{
    lzma_stream stream = { .next_in = packed.data, .avail_in = packed.size, .next_out = plain, .avail_out = size };
    bool filled = lzma_stream_decoder(&stream, DECODER_MEMORY, 0) == LZMA_OK &&
                  lzma_code(&stream, LZMA_RUN) == LZMA_OK && stream.avail_out == 0;
    lzma_end(&stream);
    return filled;
}

const CodecOps lzma2_ops = {
    .name = "lzma2",
    .most_expansion = 8192, /* a run of zeros, the best case, packs 7,000 to 1 */
    .bound = lzma_stream_buffer_bound,
    .compress = pack,
    .decompress = unpack,
    .peek = peek,
};
