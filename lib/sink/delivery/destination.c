#include "sink/delivery/destination.h"

#include "model/intervals.h"
#include "stream/layout.h"

#include <math.h>

bool delivery_check_usage(const DeliveryOptions *options, GError **error)
{
    CodecChain codecs = { 0 };
    if (!codec_chain_from_arguments(&options->codecs, &codecs, error))
        return false;
    if (codecs.dense && !g_str_has_prefix(options->target, "file:"))
        return fail(error, PIPE_ERROR_USAGE,
                    "only tspipe reads the compressor dense: send to file:, or put pipe-compress before the slow link "
                    "and pipe-send behind it");
    SinkOptions sink = options->sink;
    sink.codecs = codecs;
    if (!target_is_acks(options->target))
        return sink_check_usage(options->target, &sink, error);
    return options->checkpoint || fail(error, PIPE_ERROR_USAGE, "acks: needs the --checkpoint to store them in");
}

bool destination_complete_header(const DeliveryOptions *options, Frame *frame, GError **error)
{
    Header *header = frame->header;
    if (options->precision == PRECISION_UNKNOWN || options->precision == header->precision)
        return true;
    if (header->precision != PRECISION_UNKNOWN)
        return fail(error, PIPE_ERROR_USAGE, "--precision %s: the stream says that its times are in %s",
                    precision_name(options->precision), precision_name(header->precision));

    header->precision = options->precision;
    GByteArray *payload = g_byte_array_new();
    stream_header_write(header, payload);
    g_bytes_unref(frame->payload);
    frame->payload = g_byte_array_free_to_bytes(payload);
    return true;
}

static bool check_header(const DeliveryOptions *options, const Header *header, GError **error)
{
    if ((options->checkpoint || options->acks) && !header->run)
        return fail(error, PIPE_ERROR_USAGE, "%s needs a stream from pipe-extract --checkpoint",
                    options->checkpoint ? "--checkpoint" : "--acks");
    if (header->target && !target_is_acks(options->target))
        return fail(error, PIPE_ERROR_DATA, "the stream holds acknowledgements, not data: send it to acks:");
    return true;
}

bool destination_open(Destination *destination, const DeliveryOptions *options, const Header *header,
                      const CodecChain *stream_codecs, bool trial, GError **error)
{
    if (!check_header(options, header, error))
        return false;
    if (options->checkpoint) {
        destination->checkpoint = checkpoint_open(options->checkpoint, header, trial, error);
        if (!destination->checkpoint)
            return false;
        destination->marks_to_skip = checkpoint_marks_stored(destination->checkpoint);
    }

    SinkOptions *sink_options = &destination->options;
    *sink_options = options->sink;
    if (!target_is_http(options->target)) /* where not every server takes a compressed request */
        sink_options->codecs = *stream_codecs;
    sink_options->checkpoint = destination->checkpoint;
    sink_options->following = header->following;
    if (header->following && sink_options->connect.retry_seconds == RETRY_DEFAULT)
        sink_options->connect.retry_seconds = INFINITY;
    if (!codec_chain_from_arguments(&options->codecs, &sink_options->codecs, error))
        return false;

    destination->sink = target_is_acks(options->target) ? acks_sink_open(header, error)
                                                        : sink_open(options->target, sink_options, error);
    return destination->sink && (!destination->checkpoint ||
                                 checkpoint_bind_target(destination->checkpoint, destination->sink->identity, error));
}

bool destination_skips(Destination *destination, const Frame *frame)
{
    if (frame->deletion && deletion_is_seek(frame->deletion))
        return true;
    if (frame->kind == FRAME_END)
        destination->marks_to_skip = 0;
    if (destination->marks_to_skip == 0 || frame->header)
        return false;
    destination->marks_to_skip -= frame->mark && checkpoint_counts(frame->mark);
    return true;
}

void destination_clear(Destination *destination)
{
    g_clear_pointer(&destination->sink, sink_free);
    g_clear_pointer(&destination->checkpoint, checkpoint_free);
}
