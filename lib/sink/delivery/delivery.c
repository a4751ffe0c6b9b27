#include "sink/delivery/delivery.h"

#include "base/limits.h"
#include "base/notice.h"
#include "base/stop.h"
#include "sink/delivery/destination.h"
#include "sink/delivery/gauge.h"
#include "sink/delivery/rehearse.h"
#include "sink/rejects.h"
#include "stream/layout.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define POLL_MS 20
/* Marks wait for the points before them. While the target is away, this many hold the source back. */
#define WAITING_BYTES (16 * MIB)

/* A mark, or a change, that is not durable yet. */
typedef struct {
    uint64_t ticket;
    uint64_t received; /* the points before it */
    GBytes *updates;   /* the mark's payload, which takes far less room than the mark; NULL for a change */
} Waiting;

typedef struct {
    const DeliveryOptions *options;
    StreamReader *in;
    bool stored; /* the input is a file, so whoever wrote that has had the chance to record it */
    Destination destination;
    Gauge gauge;

    uint64_t ticket, durable;
    GQueue waiting;
    size_t waiting_bytes;
    bool acks_open;
    bool record_broken; /* a mark was not recorded, so no later one may be */
} Delivery;

static size_t waiting_size(const Waiting *waiting)
{
    return 4 * sizeof(Waiting) + bytes_of(waiting->updates).size;
}

static void waiting_free(Waiting *waiting)
{
    g_bytes_unref(waiting->updates);
    g_free(waiting);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Waiting, waiting_free)

static void delivery_clear(Delivery *delivery)
{
    status_unwatch();
    destination_clear(&delivery->destination);
    g_queue_clear_full(&delivery->waiting, (GDestroyNotify)waiting_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Delivery, delivery_clear)

static bool acknowledge(const Delivery *delivery, const Mark *mark, GError **error)
{
    return !delivery->options->acks || stream_write_mark(delivery->options->acks, mark, error);
}

static bool record(Delivery *delivery, const Mark *mark, GError **error)
{
    Checkpoint *checkpoint = delivery->destination.checkpoint;
    delivery->record_broken =
        (checkpoint && !checkpoint_store(checkpoint, mark, error)) || !acknowledge(delivery, mark, error);
    return !delivery->record_broken;
}

static bool commit(Delivery *delivery, GError **error)
{
    Checkpoint *checkpoint = delivery->destination.checkpoint;
    delivery->record_broken = checkpoint && !checkpoint_commit(checkpoint, error);
    return !delivery->record_broken;
}

static bool confirm_durable(Delivery *delivery, GError **error)
{
    for (const Waiting *next; (next = g_queue_peek_head(&delivery->waiting)) && next->ticket <= delivery->durable;) {
        g_autoptr(Waiting) waiting = g_queue_pop_head(&delivery->waiting);
        delivery->waiting_bytes -= waiting_size(waiting);
        if (!waiting->updates) {
            gauge_confirm_change(&delivery->gauge);
            continue;
        }
        g_autoptr(Mark) mark = mark_read(bytes_of(waiting->updates), error);
        if (!mark || !record(delivery, mark, error))
            return false;
        gauge_confirm_mark(&delivery->gauge, mark, waiting->received);
    }
    return commit(delivery, error);
}

/* What is durable is recorded even when the sink has failed. */
static bool poll_sink(Delivery *delivery, GError **error)
{
    Sink *sink = delivery->destination.sink;
    bool sound = sink->ops->poll(sink, &delivery->durable, error);
    return (delivery->record_broken || confirm_durable(delivery, sound ? error : NULL)) && sound;
}

static bool close_destination(Delivery *delivery, bool whole, GError **error)
{
    Sink *sink = delivery->destination.sink;
    if (!sink)
        return true;
    bool finished = sink->ops->finish(sink, whole, error);
    finished = poll_sink(delivery, finished ? error : NULL) && finished;
    gauge_set_sink(&delivery->gauge, NULL);
    destination_clear(&delivery->destination);
    return finished;
}

static bool begin_acks(Delivery *delivery, const Header *header, GError **error)
{
    StreamWriter *acks = delivery->options->acks;
    if (delivery->acks_open && !stream_write_end_before_more(acks, error))
        return false;
    delivery->acks_open = true;
    g_autoptr(Header) confirmed = header_copy(header);
    g_free(confirmed->target);
    confirmed->target = g_strdup(delivery->destination.sink->identity);
    return stream_write_header(acks, confirmed, error);
}

static bool begin_stream(Delivery *delivery, Frame *frame, GError **error)
{
    const DeliveryOptions *options = delivery->options;
    Destination *destination = &delivery->destination;
    if (frame->header->following)
        status_print_retries();
    /* A stream goes on from the generation that the one before it leaves, so that one must be through. */
    if (!destination_complete_header(options, frame, error) ||
        (options->sink.resumable && !close_destination(delivery, true, error)))
        return false;
    if (destination->sink)
        return true;

    if (!destination_open(destination, options, frame->header, stream_reader_codecs(delivery->in), false, error)) {
        destination_clear(destination);
        return false;
    }
    gauge_set_sink(&delivery->gauge, destination->sink);
    if (frame->header->run && !options->checkpoint && !options->acks && !delivery->stored &&
        target_stores_points(options->target))
        notice(NOTICE_WARNING, "the stream comes from pipe-extract --checkpoint, but nothing records what arrives, so "
                               "the next run will send it again: give pipe-send the same --checkpoint");
    return !options->acks || begin_acks(delivery, frame->header, error);
}

static void await_durable(Delivery *delivery, const Frame *frame)
{
    Waiting *waiting = g_new(Waiting, 1);
    *waiting =
        (Waiting){ delivery->ticket, delivery->gauge.received, frame->mark ? g_bytes_ref(frame->payload) : NULL };
    delivery->waiting_bytes += waiting_size(waiting);
    g_queue_push_tail(&delivery->waiting, waiting);
}

static bool take_frame(Delivery *delivery, Frame *frame, GError **error)
{
    if (frame->header && !begin_stream(delivery, frame, error))
        return false;
    if (destination_skips(&delivery->destination, frame))
        return !frame->mark || acknowledge(delivery, frame->mark, error);

    gauge_receive(&delivery->gauge, frame);
    delivery->ticket++;
    if (frame->mark && frame->mark->intent) {
        if (!record(delivery, frame->mark, error) || !commit(delivery, error))
            return false;
    } else if (frame->mark || frame->kind == FRAME_CHANGE) {
        await_durable(delivery, frame);
    }
    Sink *sink = delivery->destination.sink;
    return sink->ops->write(sink, frame, delivery->ticket, error) && poll_sink(delivery, error);
}

static bool await_input(Delivery *delivery, GError **error)
{
    /* file: calls nothing durable before the end, so only a sink that is behind may hold the input back. */
    const Sink *sink = delivery->destination.sink;
    while (sink && delivery->durable < delivery->ticket) {
        bool held = delivery->waiting_bytes > WAITING_BYTES && sink->totals.retrying > 0;
        if (!held && stream_reader_wait(delivery->in, POLL_MS))
            break;
        if (!stop_sleep(held ? POLL_MS * 1000 : 0, error) || !poll_sink(delivery, error))
            return false;
    }
    return true;
}

static bool take_frames(Delivery *delivery, GError **error)
{
    for (;;) {
        g_autoptr(Frame) frame = NULL;
        if (!await_input(delivery, error) || !stream_read(delivery->in, &frame, error))
            return false;
        if (!frame)
            return true;
        if (!take_frame(delivery, frame, error))
            return false;
    }
}

static bool check_file(const DeliveryOptions *options, StreamReader *in, int fd, const struct stat *input,
                       GError **error)
{
    /* Acknowledgements that end in a failure are still true as far as they go. */
    if (target_is_acks(options->target))
        return true;

    struct stat rejects;
    if (options->sink.rejects && stat(options->sink.rejects, &rejects) == 0 && rejects.st_dev == input->st_dev &&
        rejects.st_ino == input->st_ino)
        return fail(error, PIPE_ERROR_USAGE, "--rejects %s is the input: name another file", options->sink.rejects);

    off_t start = lseek(fd, 0, SEEK_CUR);
    return delivery_check_whole(options, in, error) && (lseek(fd, start, SEEK_SET) >= 0 || fail_errno(error, "stdin"));
}

static bool report_losses(const Delivery *delivery, bool whole, GError **error)
{
    const Status *totals = &delivery->gauge.earlier;
    if (totals->expired > 0)
        notice(NOTICE_WARNING, "%" PRIu64 " points are older than the target's TTL, which hides them", totals->expired);
    if (totals->rejected == 0)
        return whole;

    g_autofree char *refused =
        g_strdup_printf("%" PRIu64 REJECTS_KEPT "%s", totals->rejected, delivery->options->sink.rejects);
    if (whole)
        return fail(error, PIPE_ERROR_DATA, "%s", refused);
    notice(NOTICE_WARNING, "%s", refused);
    return false;
}

/* A stop cuts off a target that is slow to answer, which must not pass for one that cannot be reached. */
static void blame_stop(GError **error)
{
    if (error && g_error_matches(*error, PIPE_ERROR, PIPE_ERROR_UNREACHABLE) && !stop_check(NULL)) {
        g_clear_error(error);
        stop_check(error);
    }
}

bool delivery_run(const DeliveryOptions *options, StreamReader *in, int fd, GError **error)
{
    struct stat input;
    bool stored = fstat(fd, &input) == 0 && S_ISREG(input.st_mode);
    if (stored && !check_file(options, in, fd, &input, error))
        return false;

    g_auto(Delivery) delivery = { .options = options, .in = in, .stored = stored };
    gauge_init(&delivery.gauge);
    status_watch(gauge_sample, &delivery.gauge, !options->acks);

    bool whole = take_frames(&delivery, error);
    whole = close_destination(&delivery, whole, whole ? error : NULL) && whole;
    blame_stop(error);
    return report_losses(&delivery, whole, error) && (!options->acks || stream_write_end(options->acks, error));
}
