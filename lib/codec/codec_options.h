/* The options that choose codecs, the same in every tool. */
#pragma once

#include "cli/options.h"
#include "codec/codec.h"

#define CODEC_LEVEL_UNSET INT64_MIN

typedef struct {
    const char *names;
    int64_t zstd_level;
} CodecArguments;

#define CODEC_ARGUMENTS_DEFAULT                                                                                        \
    {                                                                                                                  \
        .zstd_level = CODEC_LEVEL_UNSET                                                                                \
    }

extern const Option codec_options[];

/* Changes `chain` by as much as was asked for. */
bool codec_chain_from_arguments(const CodecArguments *arguments, CodecChain *chain, GError **error);
