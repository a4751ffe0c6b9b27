#include "codec/codec.h"

static bool parse_codec(const char *name, uint8_t *codec, GError **error)
{
    for (*codec = 0; *codec < CODEC_COUNT; ++*codec)
        if (g_ascii_strcasecmp(name, codec_name(*codec)) == 0)
            return true;
    if (g_ascii_strcasecmp(name, "dense") == 0)
        return fail(error, PIPE_ERROR_USAGE, "the compressor dense works on points, so it must come first");
    return fail(error, PIPE_ERROR_USAGE, "unknown compressor '%s': use snappy, gzip, lz4, zstd, lzma2 or dense", name);
}

bool codec_chain_parse(CodecChain *chain, const char *names, GError **error)
{
    g_autofree char *list = g_strstrip(g_strdup(names));
    g_auto(GStrv) words = g_strsplit(g_ascii_strcasecmp(list, "none") == 0 ? "" : list, ",", -1);
    bool dense = words[0] && g_ascii_strcasecmp(g_strstrip(words[0]), "dense") == 0;
    char **steps = words + dense;
    size_t count = g_strv_length(steps);
    if (count > CODEC_CHAIN_MAX)
        return fail(error, PIPE_ERROR_USAGE, "at most %d compressors can be chained", CODEC_CHAIN_MAX);

    CodecChain parsed = { (uint8_t)MAX(count, (size_t)dense), { CODEC_ZSTD }, chain->zstd_level, dense };
    for (size_t step = 0; step < count; step++)
        if (!parse_codec(g_strstrip(steps[step]), &parsed.codecs[step], error))
            return false;
    *chain = parsed;
    return true;
}

void codec_chain_pack(const CodecChain *chain, Bytes plain, GByteArray *out)
{
    put_u8(out, chain->count);
    if (chain->count == 0) {
        put_bytes(out, plain);
        return;
    }

    g_autoptr(GByteArray) between = NULL;
    for (size_t step = 0;; step++) {
        put_u8(out, chain->codecs[step]);
        put_i32(out, (int32_t)plain.size);
        if (step + 1 == chain->count) {
            codec_compress(chain->codecs[step], chain->zstd_level, plain, out);
            return;
        }
        GByteArray *packed = g_byte_array_new();
        codec_compress(chain->codecs[step], chain->zstd_level, plain, packed);
        g_clear_pointer(&between, g_byte_array_unref);
        between = packed;
        plain = bytes_of_array(packed);
    }
}

static bool read_steps(Cursor *in, CodecChain *chain, uint32_t sizes[CODEC_CHAIN_MAX], GError **error)
{
    uint8_t count = cursor_u8(in);
    if (count > CODEC_CHAIN_MAX)
        return fail(error, PIPE_ERROR_DATA, "a chain of %u compressors is past the limit of %d", count,
                    CODEC_CHAIN_MAX);
    for (size_t step = 0; step < count; step++) {
        uint8_t codec = cursor_u8(in);
        if (codec >= CODEC_COUNT)
            return fail(error, PIPE_ERROR_DATA, "unknown compressor %u", codec);
        chain->codecs[step] = codec;
        sizes[step] = (uint32_t)cursor_i32(in);
    }
    chain->count = count;
    return !in->broken || fail(error, PIPE_ERROR_DATA, "compressed data ends inside its list of compressors");
}

GBytes *codec_chain_unpack(Bytes packed, CodecChain *chain, GError **error)
{
    Cursor in = cursor_over(packed);
    uint32_t sizes[CODEC_CHAIN_MAX] = { 0 };
    if (!read_steps(&in, chain, sizes, error))
        return NULL;
    packed = cursor_bytes(&in, in.left);
    if (chain->count == 0)
        return g_bytes_new(packed.data, packed.size);

    GBytes *plain = NULL;
    for (size_t step = chain->count; step-- > 0;) {
        GBytes *next = codec_unpack(chain->codecs[step], packed, sizes[step], error);
        g_bytes_unref(plain);
        if (!next)
            return NULL;
        plain = next;
        packed = bytes_of(plain);
    }
    return plain;
}
