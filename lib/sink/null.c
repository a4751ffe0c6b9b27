/* null: counts what it is given. */
#include "sink/kinds.h"

typedef struct {
    Sink sink;
    uint64_t ticket;
} NullSink;

static bool null_write(Sink *self, Frame *frame, uint64_t ticket, G_GNUC_UNUSED GError **error)
{
    ((NullSink *)self)->ticket = ticket;
    if (frame->points)
        self->totals.points += points_count(frame->points);
    return true;
}

static bool null_poll(Sink *self, uint64_t *durable, G_GNUC_UNUSED GError **error)
{
    *durable = ((NullSink *)self)->ticket;
    return true;
}

static bool null_finish(G_GNUC_UNUSED Sink *self, G_GNUC_UNUSED bool whole, G_GNUC_UNUSED GError **error)
{
    return true;
}

static void null_free(Sink *self)
{
    g_free(self);
}

Sink *null_sink_open(G_GNUC_UNUSED const char *nothing, G_GNUC_UNUSED const SinkOptions *options,
                     G_GNUC_UNUSED GError **error)
{
    static const SinkOps OPS = { .write = null_write, .poll = null_poll, .finish = null_finish, .free = null_free };
    NullSink *null = g_new0(NullSink, 1);
    null->sink = (Sink){ .ops = &OPS, .name = g_strdup("null:"), .identity = g_strdup("null:") };
    return &null->sink;
}
