#include "stage/shift.h"

#include "base/duration.h"
#include "stage/rewrite.h"

#include <inttypes.h>

typedef struct {
    Stage stage;
    Duration distance;
    Precision precision;
    int64_t ticks;
    StreamWriter *splitter, *out;
} Shift;

/* The times that stay within 64 bits. */
static TimeRange movable(const Shift *shift)
{
    return (TimeRange){ INT64_MIN - MIN(shift->ticks, 0), INT64_MAX - MAX(shift->ticks, 0) };
}

/* Both are cut to the movable times, and an end that is open stays so. */
static TimeRange move_range(const Shift *shift, TimeRange range)
{
    TimeRange cut = range_intersect(range, movable(shift));
    if (range_is_empty(cut))
        return cut;
    return (TimeRange){ range.first == INT64_MIN ? INT64_MIN : cut.first + shift->ticks,
                        range.last == INT64_MAX ? INT64_MAX : cut.last + shift->ticks };
}

static bool move_rows(Rows *rows, void *context, GError **error)
{
    const Shift *shift = context;
    if (!range_covers(movable(shift), rows_range(rows)))
        return fail(error, PIPE_ERROR_DATA, "--shift %s: %s has times that would no longer fit 64 bits",
                    shift->distance.text, rows->device->name);
    for (size_t row = 0; row < rows_count(rows); row++)
        rows_times(rows)[row] += shift->ticks;
    return true;
}

static bool split(Frame *frame, void *context, GError **error)
{
    const Shift *shift = context;
    return write_partitioned(frame->points, shift->precision, shift->out, error);
}

static bool pass_deletion(const Shift *shift, Deletion *deletion, StreamWriter *out, GError **error)
{
    TimeRange moved = move_range(shift, deletion->times);
    if (range_is_empty(moved))
        return true;
    deletion_trim(deletion, movable(shift));
    deletion->times = moved;
    for (size_t i = 0; i < deletion->kept->len; i++)
        g_array_index(deletion->kept, int64_t, i) += shift->ticks;
    return stream_write_deletion(out, deletion, error);
}

static bool pass_change(const Shift *shift, Change *change, StreamWriter *out, GError **error)
{
    for (size_t i = change_sent_count(change); i-- > 0;) {
        TimeRange *times = &g_array_index(change->sent, Sent, i).times;
        *times = move_range(shift, *times);
        if (range_is_empty(*times))
            g_array_remove_index(change->sent, (guint)i);
    }
    return stream_write_change(out, change, error);
}

static bool pass(Stage *self, Frame *frame, StreamWriter *out, GError **error)
{
    Shift *shift = (Shift *)self;
    shift->out = out;
    if (frame->header) {
        shift->precision = frame->header->precision;
        if (!duration_ticks(shift->distance, shift->precision, &shift->ticks, error))
            return fail_within(error, "--shift");
        g_ptr_array_add(frame->header->steps, g_strdup_printf("pipe-filter --shift %" PRId64 "ticks", shift->ticks));
        return stream_write_header(out, frame->header, error);
    }
    if (frame->points)
        return (shift->distance.in_ticks || check_unit_known(frame->points, shift->precision, "--shift", error)) &&
               rewrite_points(frame, &(Rewrite){ NULL, move_rows, shift }, shift->splitter, error);
    if (frame->deletion)
        return pass_deletion(shift, frame->deletion, out, error);
    return frame->change && change_sent_count(frame->change) > 0 ? pass_change(shift, frame->change, out, error)
                                                                 : stream_write_frame(out, frame, error);
}

static void shift_free(Stage *self)
{
    stream_writer_free(((Shift *)self)->splitter);
    g_free(self);
}

Stage *shift_new(const char *distance, GError **error)
{
    Duration parsed;
    if (!duration_parse(distance, &parsed, error)) {
        g_prefix_error(error, "--shift: ");
        return NULL;
    }
    Shift *shift = g_new(Shift, 1);
    *shift = (Shift){ .stage = { pass, NULL, shift_free }, parsed, .splitter = stream_writer_new_tap(split, shift) };
    return &shift->stage;
}
