#include "text/dump.h"

#include "base/io.h"
#include "base/limits.h"

#define WRITE_BYTES (64 * KIB)

static bool write_text(Dump *dump, GError **error)
{
    Bytes text = { (const uint8_t *)dump->text->str, dump->text->len };
    bool written = io_write(dump->fd, "stdout", text, error);
    dump->bytes += text.size;
    g_string_truncate(dump->text, 0);
    return written;
}

bool dump_drain(Dump *dump, GError **error)
{
    return dump->text->len < WRITE_BYTES || dump->fd < 0 || write_text(dump, error);
}

bool dump_take(Dump *dump, const Frame *frame, GError **error)
{
    if (frame->points)
        dump->points += points_count(frame->points);
    return dump->take(dump, frame, error);
}

bool dump_finish(Dump *dump, GError **error)
{
    return !dump->finish || dump->finish(dump, error);
}

void dump_into(Dump *dump, GString *text)
{
    dump->text = text;
    dump->fd = -1;
}

bool dump_refuse_change(const Frame *frame, const char *format, GError **error)
{
    if (frame->change && change_is_data(frame->change)) {
        change_pass_over(frame->change, "this format shows only points");
    } else if (frame->change) {
        g_autofree char *item = change_describe(frame->change);
        return fail(error, PIPE_ERROR_DATA, "the stream has the %s, which --format %s cannot show", item, format);
    }
    if (frame->deletion) {
        g_autofree char *series = device_series_name(frame->deletion->device, frame->deletion->measurement);
        return fail(error, PIPE_ERROR_DATA, "%s: the stream has a delete, which --format %s cannot show", series,
                    format);
    }
    return true;
}

static bool take_frames(Dump *dump, StreamReader *in, GError **error)
{
    for (;;) {
        g_autoptr(Frame) frame = NULL;
        if ((!stream_reader_wait(in, 0) && !write_text(dump, error)) || !stream_read(in, &frame, error))
            return false;
        if (!frame)
            return true;
        if (!dump_take(dump, frame, error))
            return false;
    }
}

bool dump_run(Dump *dump, StreamReader *in, int fd, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    dump->text = text;
    dump->fd = fd;
    GError *failure = NULL;
    bool whole = take_frames(dump, in, &failure) && dump_finish(dump, &failure);
    if (!whole && dump->take_failure)
        dump->take_failure(dump, stream_reader_failed_tool(in), failure);
    if (!whole)
        g_propagate_error(error, failure);
    return write_text(dump, whole ? error : NULL) && whole;
}

Dump *dump_new(const char *format, const DumpOptions *options, GError **error)
{
    if (!dump_options_check(options, format, error))
        return NULL;
    if (g_str_equal(format, "csv"))
        return dump_csv_new(options, error);
    if (g_str_equal(format, "line"))
        return dump_line_new(options, error);
    if (g_str_equal(format, "points"))
        return dump_points_new(options, error);
    return g_str_equal(format, "jsonl") ? dump_jsonl_new() : dump_summary_new();
}

void dump_free(Dump *dump)
{
    if (dump)
        dump->free(dump);
}
