#include "base/notice.h"
#include "stage/reduce/output.h"
#include "stage/reduce/recipe.h"
#include "stage/rewrite.h"

#include <inttypes.h>

#define MOST_HELD_UPDATES 200000
#define LATE_NOTICE_GAP_US (10 * G_TIME_SPAN_MINUTE)

typedef struct {
    Stage stage;
    const ReduceOptions *options;
    const char *zone;
    Recipe recipe;
    bool needs_precision;

    Precision precision;
    bool restated, following;
    GHashTable *tracks; /* a set, by device and name */
    GPtrArray *listed;  /* those that may be owing, or have a deletion */
    bool deleting;      /* some have one */

    Mark *held; /* the updates that wait for the open intervals to be written */
    int64_t released_at;
    uint64_t late_points, late_deletes;
    int64_t late_told_at;
    bool told_unfit;
} Reducer;

static guint track_hash(gconstpointer key)
{
    const Track *track = key;
    return g_str_hash(track->device->key) * 31 + g_str_hash(track->name);
}

static gboolean track_equal(gconstpointer a, gconstpointer b)
{
    const Track *left = a, *right = b;
    return g_str_equal(left->name, right->name) && g_str_equal(left->device->key, right->device->key);
}

static void track_free(Track *track)
{
    device_unref(track->device);
    g_free(track->name);
    g_bytes_unref(track->first.text);
    g_bytes_unref(track->last.text);
    rows_free(track->output);
    deletion_free(track->deletion);
    g_free(track);
}

static Track *find_track(Reducer *self, const Device *device, const char *name)
{
    Track *track = g_hash_table_lookup(self->tracks, &(Track){ .device = (Device *)device, .name = (char *)name });
    if (!track) {
        track = g_new(Track, 1);
        *track = (Track){ .device = device_ref(device), .name = g_strdup(name) };
        g_hash_table_add(self->tracks, track);
    }
    if (!track->listed)
        g_ptr_array_add(self->listed, track);
    track->listed = true;
    return track;
}

static bool aggregates(const Reducer *self)
{
    return self->recipe.method == METHOD_AGGREGATE;
}

static void settle(const Reducer *self, Track *track)
{
    if (aggregates(self))
        aggregate_settle(&self->recipe, track);
    else
        sampler_settle(track);
}

static bool write_deletion(const Reducer *self, Track *track, StreamWriter *out, GError **error)
{
    g_autoptr(Deletion) deletion = g_steal_pointer(&track->deletion);
    return !deletion || recipe_write_deletion(&self->recipe, deletion, out, error);
}

/* An open interval's aggregates are written now and again when it has grown. A sampler's last point cannot be taken
 * back, so it is written only where nothing more can come. */
static bool release(Reducer *self, bool final, StreamWriter *out, GError **error)
{
    Track **tracks = (Track **)self->listed->pdata;
    for (size_t i = 0; (final || aggregates(self)) && i < self->listed->len; i++)
        settle(self, tracks[i]);
    if (!tracks_write(tracks, self->listed->len, self->precision, out, error))
        return false;
    guint left = 0;
    for (size_t i = 0; i < self->listed->len; i++) {
        Track *track = tracks[i];
        track->listed = track->owing && !self->restated;
        if (track->listed)
            tracks[left++] = track;
        if (!write_deletion(self, track, out, error))
            return false;
    }
    g_ptr_array_set_size(self->listed, (gint)left);
    self->deleting = false;
    self->released_at = g_get_monotonic_time();
    return true;
}

static bool skip_late(Reducer *self, const Track *track, const int64_t *times, const Vector *values, size_t *row,
                      GError **error)
{
    *row = track->begun ? times_first_after(times, values->count, track->reached) : 0;
    const uint8_t *late = memchr(values->present, 1, *row);
    self->late_points += vector_count_present(values, 0, *row);
    if (!late || self->options->skip_late)
        return true;
    g_autofree char *series = device_series_name(track->device, track->name);
    return fail(error, PIPE_ERROR_DATA,
                "%s: the point at %" PRId64 " comes after the one at %" PRId64
                "; sort the stream through pipe-send tsfile:DIR, or leave such points out with --late skip",
                series, times[late - values->present], track->reached);
}

static bool take_column(Reducer *self, Track *track, const int64_t *times, const Vector *values, GError **error)
{
    const Recipe *recipe = &self->recipe;
    size_t row;
    if (!skip_late(self, track, times, values, &row, error))
        return false;
    for (size_t end; row < values->count; row = end) {
        end = row + 1;
        if (!values->present[row])
            continue;
        bool fresh = !track->begun || times[row] > track->interval.last;
        if (fresh) {
            settle(self, track);
            track->interval = recipe->grid.interval ? partition_of(recipe->grid, times[row]) : TIME_RANGE_ALL;
        }
        end = row + times_first_after(times + row, values->count - row, track->interval.last);
        while (!values->present[end - 1])
            end--;
        if (aggregates(self))
            aggregate_take(track, fresh, times, values, row, end);
        else
            sampler_take(recipe, track, fresh, times, values, row, end);
        track->begun = true;
        track->reached = times[end - 1];
    }
    return true;
}

static bool take_rows(Rows *rows, void *context, GError **error)
{
    for (size_t i = 0; i < rows->columns->len; i++) {
        const RowsColumn *column = rows_column(rows, i);
        if (!take_column(context, find_track(context, rows->device, column->name), rows_times(rows), &column->values,
                         error))
            return false;
    }
    return true;
}

static void tell_if_unfit(Reducer *self, const Track *track)
{
    DataType unused;
    for (size_t i = 0; i < self->recipe.aggregate_count; i++)
        if (aggregate_type(self->recipe.aggregates[i].kind, track->type, &unused))
            return;
    g_autofree char *series = device_series_name(track->device, track->name);
    notice(NOTICE_WARNING,
           "%s and any others like it are left out: %s has none of these aggregates, but it has count, "
           "first and last",
           series, type_name(track->type));
    self->told_unfit = true;
}

static bool pass_points(Reducer *self, const Points *points, StreamWriter *out, GError **error)
{
    if (self->needs_precision && !check_unit_known(points, self->precision, "a length of time", error))
        return false;
    g_autofree Track **tracks = g_new(Track *, points->columns->len);
    for (size_t i = 0; i < points->columns->len; i++) {
        const Column *column = points_column(points, i);
        Track *track = tracks[i] = find_track(self, points->device, column->name);
        if (track->begun && track->type != column->type) {
            g_autofree char *series = device_series_name(track->device, track->name);
            return fail(error, PIPE_ERROR_DATA, "%s turns from %s to %s; give it one type with --cast", series,
                        type_name(track->type), type_name(column->type));
        }
        track->type = column->type;
        track->aligned = points->time_pages != NULL;
        track->renamed = points->renamed;
        if (aggregates(self) && !track->begun && !self->told_unfit)
            tell_if_unfit(self, track);
    }
    return points_decode(points, take_rows, self, error) &&
           tracks_write(tracks, points->columns->len, self->precision, out, error);
}

static bool seek(Reducer *self, Track *track, int64_t time, StreamWriter *out, GError **error)
{
    if (aggregates(self) ? time != track->interval.first : time > track->reached)
        settle(self, track);
    track->begun = track->owing = false;
    return tracks_write(&track, 1, self->precision, out, error) && write_deletion(self, track, out, error);
}

static bool pass_deletion(Reducer *self, const Deletion *deletion, StreamWriter *out, GError **error)
{
    Track *track = find_track(self, deletion->device, deletion->measurement);
    if (deletion_is_seek(deletion))
        return !self->restated || seek(self, track, deletion->times.first, out, error);
    if (self->restated) {
        if (!write_deletion(self, track, out, error))
            return false;
        track->deletion = deletion_new(deletion->device, deletion->measurement, deletion->times);
        track->deletion->renamed = deletion->renamed;
        self->deleting = true;
        return true;
    }

    g_autofree char *series = device_series_name(track->device, track->name);
    if (!self->options->skip_late)
        return fail(error, PIPE_ERROR_DATA,
                    "%s: a delete changes samples and aggregates, and this stream lacks the points to make them anew; "
                    "--late skip goes on without",
                    series);
    self->late_deletes += aggregates(self);
    if (!aggregates(self) && range_holds(deletion->times, track->last.time))
        track->owing = false;
    return aggregates(self) || stream_write_deletion(out, deletion, error);
}

static bool pass_change(Reducer *self, const Frame *frame, StreamWriter *out, GError **error)
{
    const Change *change = frame->change;
    if (change->drop && !release(self, false, out, error))
        return false;
    return aggregates(self) ? aggregates_write_change(&self->recipe, change, out, error)
                            : stream_write_frame(out, frame, error);
}

static void tell_late(Reducer *self)
{
    if (self->late_points + self->late_deletes == 0)
        return;
    notice(NOTICE_WARNING, "--late skip has left out %" PRIu64 " points and %" PRIu64 " deletes", self->late_points,
           self->late_deletes);
    self->late_points = self->late_deletes = 0;
    self->late_told_at = g_get_monotonic_time();
}

static void move_updates(Mark *to, Mark *from)
{
    gsize count;
    g_autofree Update *updates = g_array_steal(from->updates, &count);
    g_array_append_vals(to->updates, updates, (guint)count);
}

/* A checkpoint must not count rows whose aggregates are not out. While following, those would be written anew at every
 * poll, so there the checkpoint waits instead. */
static bool pass_mark(Reducer *self, Mark *mark, StreamWriter *out, GError **error)
{
    int64_t now = g_get_monotonic_time();
    if (self->following && (!self->late_told_at || now - self->late_told_at >= LATE_NOTICE_GAP_US))
        tell_late(self);
    move_updates(self->held, mark);
    bool due = self->following && aggregates(self)
                   ? (double)(now - self->released_at) >= self->options->open_seconds * G_USEC_PER_SEC ||
                         self->held->updates->len >= MOST_HELD_UPDATES
                   : self->held->updates->len > 0;
    if (due || self->deleting) {
        if (!release(self, false, out, error))
            return false;
        move_updates(mark, self->held);
    }
    return stream_write_mark(out, mark, error);
}

static bool pass_header(Reducer *self, Header *header, StreamWriter *out, GError **error)
{
    if (g_hash_table_size(self->tracks) > 0 && header->precision != self->precision)
        return fail(error, PIPE_ERROR_DATA, "streams of two precisions cannot be sampled or aggregated as one");
    self->precision = header->precision;
    self->following = header->following;
    return recipe_begin(&self->recipe, self->options, self->zone, header, &self->restated, error) &&
           stream_write_header(out, header, error);
}

static bool pass(Stage *stage, Frame *frame, StreamWriter *out, GError **error)
{
    Reducer *self = (Reducer *)stage;
    if (frame->header)
        return pass_header(self, frame->header, out, error);
    if (frame->points)
        return pass_points(self, frame->points, out, error);
    if (frame->deletion)
        return pass_deletion(self, frame->deletion, out, error);
    if (frame->change)
        return pass_change(self, frame, out, error);
    if (frame->mark && !frame->mark->intent)
        return pass_mark(self, frame->mark, out, error);
    return frame->mark ? stream_write_frame(out, frame, error)
                       : fail(error, PIPE_ERROR_DATA, "the stream has a change that cannot be sampled or aggregated");
}

static bool end(Stage *stage, StreamWriter *out, GError **error)
{
    Reducer *self = (Reducer *)stage;
    tell_late(self);
    g_autoptr(Mark) mark = mark_new();
    move_updates(mark, self->held);
    return release(self, !self->restated, out, error) &&
           (mark->updates->len == 0 || stream_write_mark(out, mark, error));
}

static void reducer_free(Stage *stage)
{
    Reducer *self = (Reducer *)stage;
    recipe_clear(&self->recipe);
    g_ptr_array_unref(self->listed);
    g_hash_table_unref(self->tracks);
    mark_free(self->held);
    g_free(self);
}

Stage *reducer_new(const ReduceOptions *options, const char *zone, GError **error)
{
    Reducer *self = g_new(Reducer, 1);
    *self = (Reducer){
        .stage = { pass, end, reducer_free },
        .options = options,
        .zone = zone,
        .needs_precision = recipe_needs_precision(options),
        .tracks = g_hash_table_new_full(track_hash, track_equal, (GDestroyNotify)track_free, NULL),
        .listed = g_ptr_array_new(),
        .held = mark_new(),
        .released_at = g_get_monotonic_time(),
    };
    g_autoptr(Stage) stage = &self->stage;
    return recipe_init(&self->recipe, options, zone, error) ? g_steal_pointer(&stage) : NULL;
}
