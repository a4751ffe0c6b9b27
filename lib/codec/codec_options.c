#include "codec/codec_options.h"

const Option codec_options[] = {
    { "compressor", OPTION_TEXT, offsetof(CodecArguments, names), "LIST",
      .help = "Compress with these, in order: snappy, gzip, lz4, zstd or lzma2, parted by commas; or none. For a "
              "stream or file:, dense recodes the values, and is the smallest." },
    { "zstd-level", OPTION_INTEGER, offsetof(CodecArguments, zstd_level), "N", .least = CODEC_ZSTD_MIN_LEVEL,
      .most = CODEC_ZSTD_MAX_LEVEL, .help = "The level of zstd, up to 22. Default: 3." },
    { 0 },
};

bool codec_chain_from_arguments(const CodecArguments *arguments, CodecChain *chain, GError **error)
{
    if (arguments->zstd_level != CODEC_LEVEL_UNSET)
        chain->zstd_level = (int)arguments->zstd_level;
    else if (arguments->names || chain->count == 0)
        chain->zstd_level = CODEC_ZSTD_DEFAULT_LEVEL;
    return !arguments->names || codec_chain_parse(chain, arguments->names, error);
}
