#include "cli/tool.h"
#include "codec/codec_options.h"
#include "stage/stage.h"
#include "stream/std_streams.h"

static CodecArguments codecs = CODEC_ARGUMENTS_DEFAULT;
static bool decompress;

static const Option undo_options[] = {
    { "decompress", OPTION_FLAG, 0, .letter = 'd', .help = "Write the stream without compression." },
    { 0 },
};

static const Command command = {
    .operands = "<STREAM >STREAM",
    .description = "Make a stream smaller, with zstd unless told otherwise. Every tool reads a compressed stream, and "
                   "pipe-send uses the same codecs on the wire, but for dense.",
    .groups = (const OptionGroup[]){ { "Compression", codec_options, &codecs },
                                     { "Undoing it", undo_options, &decompress },
                                     { 0 } },
};

static bool run(StdStreams *streams, GError **error)
{
    if (decompress && codecs.names)
        return fail(error, PIPE_ERROR_USAGE, "-d takes no --compressor: the stream says how it was compressed");
    CodecChain chain = { .count = !decompress, .codecs = { CODEC_ZSTD }, .zstd_level = CODEC_ZSTD_DEFAULT_LEVEL };
    if (!codec_chain_from_arguments(&codecs, &chain, error) || !std_streams_check(streams, error))
        return false;

    std_streams_watch_output(streams);
    return stage_run(&stage_identity, streams->in, streams->out, &chain, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    StdStreams streams = { 0 };
    std_streams_open_input(&streams);
    std_streams_open_output(&streams);
    if (tool_start("pipe-compress", &command, argc, argv, &error))
        run(&streams, &error);
    return std_streams_finish(&streams, error);
}
