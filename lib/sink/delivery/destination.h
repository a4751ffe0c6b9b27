/* The sink and the checkpoint that a stream's header leads to. */
#pragma once

#include "sink/delivery/delivery.h"
#include "track/checkpoint.h"

typedef struct {
    SinkOptions options;
    Sink *sink;
    Checkpoint *checkpoint; /* or NULL */
    uint64_t marks_to_skip; /* of a stream that is delivered a second time */
} Destination;

/* Gives the header the user's precision, if it has none. */
bool destination_complete_header(const DeliveryOptions *options, Frame *frame, GError **error);

/* `destination` is zeroed, and must not move afterwards. A `trial` leaves the checkpoint as it is. */
bool destination_open(Destination *destination, const DeliveryOptions *options, const Header *header,
                      const CodecChain *stream_codecs, bool trial, GError **error);
void destination_clear(Destination *destination);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Destination, destination_clear)

/* Call it for each frame in turn: whether it is only a seek, or the checkpoint shows that the target has had it. */
bool destination_skips(Destination *destination, const Frame *frame);

bool target_is_acks(const char *target);

/* acks:, the target that takes the marks which another pipe-send has confirmed. */
Sink *acks_sink_open(const Header *header, GError **error);
