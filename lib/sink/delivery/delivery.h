/* Delivers the streams on a descriptor to a target, and records what has become durable there. */
#pragma once

#include "codec/codec_options.h"
#include "sink/sink.h"
#include "stream/reader.h"
#include "stream/writer.h"

typedef struct {
    const char *target;
    SinkOptions sink; /* but for its codecs, which are the stream's as changed by `codecs` */
    CodecArguments codecs;
    Precision precision;    /* for a stream that has none */
    const char *checkpoint; /* or NULL */
    StreamWriter *acks;     /* takes the confirmed marks, or NULL */
} DeliveryOptions;

/* Errors are PIPE_ERROR_USAGE. */
bool delivery_check_usage(const DeliveryOptions *options, GError **error);

/* `in` reads `fd`. A regular file is checked whole before anything is written. */
bool delivery_run(const DeliveryOptions *options, StreamReader *in, int fd, GError **error);

/* Writes nothing anywhere, and appends to `report` what a run would send and what would clash. It fails where the run
 * would, having made the report if it got to the end. */
bool delivery_rehearse(const DeliveryOptions *options, StreamReader *in, GString *report, GError **error);
