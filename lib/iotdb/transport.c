#include "iotdb/transport.h"

#include "base/limits.h"

#define BORROW_FROM_BYTES (16 * KIB)
#define FIRST_BUFFER_BYTES (2 * MIB)

enum {
    LENGTH_BYTES = 4,
    VERSION_BYTES = 2,
    TLS_ALERT = 0x15,
    TLS_MAJOR_VERSION = 3,
    STALL_TIMEOUT_MS = 30000 /* a server writes a frame in one go, so silence within one is a fault */
};

typedef ThriftTransportClass FrameTransportClass;
G_DEFINE_TYPE(FrameTransport, frame_transport, THRIFT_TYPE_TRANSPORT)

static gboolean transport_write(ThriftTransport *base, void *const data, const guint32 size,
                                G_GNUC_UNUSED GError **error)
{
    FrameTransport *transport = (FrameTransport *)base;
    if (size >= BORROW_FROM_BYTES && !transport->borrowed.size) {
        transport->borrowed = (Bytes){ data, size };
        transport->borrowed_at = transport->request->len;
    } else {
        put_bytes(transport->request, (Bytes){ data, size });
    }
    return TRUE;
}

static bool send_request(FrameTransport *transport, GError **error)
{
    GByteArray *request = transport->request;
    size_t size = request->len - LENGTH_BYTES + transport->borrowed.size;
    if (!transport->link)
        return fail(error, PIPE_ERROR_UNREACHABLE, "the connection was lost");
    if (size > transport->request_limit)
        return fail(error, PIPE_ERROR_DATA, "a request of %zu bytes is over the server's frame limit of %zu", size,
                    transport->request_limit);

    store_be32(request->data, (uint32_t)size);
    struct iovec parts[] = {
        { request->data, transport->borrowed_at },
        { (void *)transport->borrowed.data, transport->borrowed.size },
        { request->data + transport->borrowed_at, request->len - transport->borrowed_at },
    };
    if (link_send(transport->link, parts, G_N_ELEMENTS(parts), transport->timeout_ms, error))
        return true;
    g_clear_pointer(&transport->link, link_free);
    return false;
}

static gboolean transport_flush(ThriftTransport *base, GError **error)
{
    FrameTransport *transport = (FrameTransport *)base;
    bool sent = send_request(transport, error);
    g_byte_array_set_size(transport->request, LENGTH_BYTES);
    transport->borrowed = (Bytes){ 0 };
    transport->borrowed_at = 0;
    return sent;
}

static gint32 transport_read(ThriftTransport *base, void *buffer, guint32 size, G_GNUC_UNUSED GError **error)
{
    Bytes taken = cursor_bytes(&((FrameTransport *)base)->in, size);
    if (taken.size)
        memcpy(buffer, taken.data, size);
    else
        memset(buffer, 0, size);
    return (gint32)size;
}

static gboolean transport_end(G_GNUC_UNUSED ThriftTransport *base, G_GNUC_UNUSED GError **error)
{
    return TRUE;
}

static bool receive_all(FrameTransport *transport, uint8_t *buffer, size_t size, GError **error)
{
    int64_t timeout_ms = MIN(transport->timeout_ms, STALL_TIMEOUT_MS);
    for (size_t have = 0, got = 0; have < size; have += got)
        if (!link_receive(transport->link, buffer + have, size - have, &got, timeout_ms, error))
            return false;
    return true;
}

/* A strange first frame means the wrong port; a strange later one means damage. */
static bool fail_foreign(FrameTransport *transport, const uint8_t *head, GError **error)
{
    if (transport->replied)
        return fail(error, PIPE_ERROR_DATA, "damaged reply: not a Thrift frame of at most %zu MiB",
                    LIMIT_FRAME_BYTES / MIB);

    transport->watch->hopeless = true;
    if (head[0] == TLS_ALERT && head[1] == TLS_MAJOR_VERSION)
        return fail(error, PIPE_ERROR_UNREACHABLE, "the port takes only TLS: use iotdbs://");
    if (memcmp(head, "HTTP", LENGTH_BYTES) == 0)
        return fail(error, PIPE_ERROR_UNREACHABLE, "the peer is an HTTP server, not IoTDB's client port");
    return fail(error, PIPE_ERROR_UNREACHABLE,
                "the peer does not answer in Thrift's binary protocol: is this IoTDB's client port?");
}

static bool receive_frame(FrameTransport *transport, GError **error)
{
    static const uint8_t version[VERSION_BYTES] = { 0x80, 0x01 };
    uint8_t head[LENGTH_BYTES + VERSION_BYTES];
    size_t have = 0;
    if (!link_receive(transport->link, head, sizeof head, &have, transport->timeout_ms, error) ||
        !receive_all(transport, head + have, sizeof head - have, error))
        return false;

    size_t size = load_be32(head);
    if (size < VERSION_BYTES || size > LIMIT_FRAME_BYTES || memcmp(head + LENGTH_BYTES, version, sizeof version) != 0)
        return fail_foreign(transport, head, error);
    transport->replied = true;

    g_autofree uint8_t *frame = g_memdup2(version, sizeof version);
    for (have = sizeof version; have < size;) {
        size_t capacity = MIN(size, MAX(2 * have, FIRST_BUFFER_BYTES));
        frame = g_realloc(frame, capacity);
        if (!receive_all(transport, frame + have, capacity - have, error))
            return false;
        have = capacity;
    }
    frame_transport_set_reply(transport, g_bytes_new_take(g_steal_pointer(&frame), size));
    return true;
}

bool frame_transport_receive(FrameTransport *transport, GError **error)
{
    if (receive_frame(transport, error))
        return true;
    g_clear_pointer(&transport->link, link_free);
    return false;
}

void frame_transport_set_reply(FrameTransport *transport, GBytes *reply)
{
    g_clear_pointer(&transport->reply, g_bytes_unref);
    transport->reply = reply;
    transport->in = cursor_over(bytes_of(reply));
}

static void frame_transport_init(FrameTransport *transport)
{
    transport->request = g_byte_array_new();
    transport->request_limit = LIMIT_FRAME_BYTES;
    put_space(transport->request, LENGTH_BYTES);
}

static void transport_finalize(GObject *object)
{
    FrameTransport *transport = (FrameTransport *)object;
    g_clear_pointer(&transport->link, link_free);
    g_clear_pointer(&transport->reply, g_bytes_unref);
    g_byte_array_unref(transport->request);
    G_OBJECT_CLASS(frame_transport_parent_class)->finalize(object);
}

static void frame_transport_class_init(FrameTransportClass *class)
{
    G_OBJECT_CLASS(class)->finalize = transport_finalize;
    class->write = transport_write;
    class->flush = transport_flush;
    class->write_end = transport_end;
    class->read = transport_read;
    class->read_all = transport_read;
    class->read_end = transport_end;
}

FrameTransport *frame_transport_new(void)
{
    return g_object_new(frame_transport_get_type(), NULL);
}
