/* What exec: and http:// share: batches of text, one at a time, with retries and a rate limit. */
#pragma once

#include "sink/sink.h"

typedef struct {
    bool passing;     /* the fault is worth another try */
    int64_t wait_us;  /* the least pause that the target asks for */
    bool unconnected; /* the target was not reached at all */
} Setback;

typedef struct Carrier Carrier;

/* Embed it as the first member. */
struct Carrier {
    /* True is the acknowledgement. */
    bool (*carry)(Carrier *self, Bytes batch, Setback *setback, GError **error);
    void (*free)(Carrier *self);
    bool gzip;
};

/* jsonl, csv or line. */
const char *text_sink_format(const SinkOptions *options);
bool text_sink_check_usage(const SinkOptions *options, GError **error);

/* Takes the first three over, even if it fails. */
Sink *text_sink_new(Carrier *carrier, char *name, char *identity, const SinkOptions *options, GError **error);
