/* A pass over the input that writes nothing: --dry-run, and the check of a stream in a file. */
#include "sink/delivery/rehearse.h"

#include "base/notice.h"
#include "sink/delivery/destination.h"
#include "text/dump.h"

#include <inttypes.h>

#define CLASHES_NAMED 20

typedef struct {
    Destination destination;
    GPtrArray *clashes;
    SinkTotals found;
    Dump *summary; /* or NULL */
} Rehearsal;

static void rehearsal_clear(Rehearsal *rehearsal)
{
    destination_clear(&rehearsal->destination);
    g_ptr_array_unref(rehearsal->clashes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rehearsal, rehearsal_clear)

static bool check_frames(Rehearsal *rehearsal, const DeliveryOptions *options, StreamReader *in, GError **error)
{
    for (;;) {
        g_autoptr(Frame) frame = NULL;
        if (!stream_read(in, &frame, error))
            return false;
        if (!frame)
            return true;
        if (frame->header && !destination_complete_header(options, frame, error))
            return false;
        if (frame->header && !rehearsal->destination.sink &&
            !destination_open(&rehearsal->destination, options, frame->header, stream_reader_codecs(in), true, error))
            return false;
        if (destination_skips(&rehearsal->destination, frame))
            continue;

        Sink *sink = rehearsal->destination.sink;
        if (sink && sink->ops->check && !sink->ops->check(sink, frame, rehearsal->clashes, &rehearsal->found, error))
            return false;
        if (rehearsal->summary && !dump_take(rehearsal->summary, frame, error))
            return false;
    }
}

bool delivery_check_whole(const DeliveryOptions *options, StreamReader *in, GError **error)
{
    g_auto(Rehearsal) rehearsal = { .clashes = g_ptr_array_new_with_free_func(g_free) };
    if (!check_frames(&rehearsal, options, in, error))
        return false;

    const GPtrArray *clashes = rehearsal.clashes;
    if (clashes->len == 0 || options->sink.rejects)
        return true;
    if (clashes->len == 1)
        return fail(error, PIPE_ERROR_DATA, "%s; nothing was sent", (char *)clashes->pdata[0]);
    for (size_t i = 0; i < MIN(clashes->len, CLASHES_NAMED); i++)
        notice(NOTICE_WARNING, "%s", (char *)clashes->pdata[i]);
    return fail(error, PIPE_ERROR_DATA,
                "%u series clash with the target, so nothing was sent; --dry-run lists them all", clashes->len);
}

bool delivery_rehearse(const DeliveryOptions *options, StreamReader *in, GString *report, GError **error)
{
    g_autoptr(Dump) summary = dump_summary_new();
    summary->text = report;
    g_auto(Rehearsal) rehearsal = { .clashes = g_ptr_array_new_with_free_func(g_free), .summary = summary };
    if (!check_frames(&rehearsal, options, in, error)) {
        g_string_truncate(report, 0);
        return false;
    }

    dump_finish(summary, NULL);
    uint64_t refused = rehearsal.found.rejected;
    g_string_append_printf(report,
                           "would send: %" PRIu64 "\nwould be refused: %" PRIu64 "\nhidden by TTL: %" PRIu64 "\n",
                           summary->points - refused, refused, (uint64_t)rehearsal.found.expired);
    for (size_t i = 0; i < rehearsal.clashes->len; i++)
        g_string_append_printf(report, "clash: %s\n", (char *)rehearsal.clashes->pdata[i]);
    return rehearsal.clashes->len == 0 ||
           fail(error, PIPE_ERROR_DATA, "%u series would clash with the target", rehearsal.clashes->len);
}
