/* Thrift's framed transport over a Link. The stock one copies a frame many times, and has no time-outs. */
#pragma once

#include "base/cursor.h"
#include "iotdb/link.h"

#include <thrift/c_glib/transport/thrift_transport.h>

typedef struct {
    ThriftTransport parent;

    /* Set by the owner. */
    Link *link;   /* owned; NULL after any fault that leaves the two ends out of step */
    Watch *watch; /* the link's */
    int64_t timeout_ms;
    size_t request_limit;

    /* The request being written. One long part of it is borrowed until the flush, and belongs at `borrowed_at`. */
    GByteArray *request;
    Bytes borrowed;
    size_t borrowed_at;

    /* The reply being read. A read past its end gives zeros and breaks the cursor. */
    GBytes *reply;
    Cursor in;
    bool replied; /* whether any frame has come */
} FrameTransport;

FrameTransport *frame_transport_new(void);

/* Makes the next frame the reply. It may have LIMIT_FRAME_BYTES; memory is taken only as they arrive. */
bool frame_transport_receive(FrameTransport *transport, GError **error);

/* Takes `reply`, which is a frame without its length, or NULL. */
void frame_transport_set_reply(FrameTransport *transport, GBytes *reply);
