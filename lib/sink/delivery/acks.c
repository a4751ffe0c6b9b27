#include "sink/delivery/destination.h"

typedef struct {
    Sink sink;
    uint64_t taken;
} AcksSink;

bool target_is_acks(const char *target)
{
    return g_str_equal(target, "acks:");
}

static bool write_frame(Sink *self, Frame *frame, uint64_t ticket, GError **error)
{
    if (frame->points || frame->kind == FRAME_CHANGE)
        return fail(error, PIPE_ERROR_DATA, "acks: takes only acknowledgements, and this stream holds data");
    ((AcksSink *)self)->taken = ticket;
    return true;
}

static bool poll_sink(Sink *self, uint64_t *durable, G_GNUC_UNUSED GError **error)
{
    *durable = ((AcksSink *)self)->taken;
    return true;
}

static bool finish(G_GNUC_UNUSED Sink *self, G_GNUC_UNUSED bool whole, G_GNUC_UNUSED GError **error)
{
    return true;
}

static void free_sink(Sink *self)
{
    g_free(self);
}

Sink *acks_sink_open(const Header *header, GError **error)
{
    static const SinkOps ops = { .write = write_frame, .poll = poll_sink, .finish = finish, .free = free_sink };
    if (!header->target) {
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_DATA,
                    "acks: takes what pipe-send --acks writes, and this stream has not been delivered anywhere");
        return NULL;
    }
    AcksSink *acks = g_new0(AcksSink, 1);
    acks->sink.ops = &ops;
    acks->sink.name = g_strdup("acks:");
    acks->sink.identity = g_strdup(header->target);
    return &acks->sink;
}
