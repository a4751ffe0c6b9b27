#include "source/extract/extract.h"

#include "base/notice.h"
#include "source/extract/follow.h"
#include "source/extract/outage.h"
#include "source/extract/pass.h"
#include "source/extract/sweep.h"
#include "source/header.h"
#include "track/checkpoint.h"
#include "track/lock.h"

#include <inttypes.h>

static Header *make_header(const ExtractOptions *options, const Source *source)
{
    Header *header = source_header_new(source);
    header->following = options->source.following;

    /* No times: unlike the paths, they may move from one run to the next. */
    g_autofree char *paths = selection_describe_paths(options->source.selection);
    const char *database = options->source.database;
    g_ptr_array_add(header->steps,
                    g_strconcat("pipe-extract", *paths ? " " : "", paths, database ? " --database " : "",
                                database ? database : "",
                                options->source.local_only ? " --forwarding-pipe-requests=false" : "", NULL));
    return header;
}

/* It ends the step, where pipe-filter looks for it. */
static bool declare_intervals(const Selection *selection, Header *header, GError **error)
{
    Partitioning grid;
    if (!selection->intervals.length)
        return true;
    if (!intervals_resolve(&selection->intervals, selection->zone, header->precision, &grid, error))
        return false;
    g_autofree char *step = header->steps->pdata[0], *options = intervals_describe(grid);
    header->steps->pdata[0] = g_strconcat(step, " ", options, NULL);
    return true;
}

/* Dates select milliseconds where the files do not say, so their times must be believable as that. */
static bool check_dates_apply(Source *source, const Selection *selection, GError **error)
{
    if (source->precision != PRECISION_UNKNOWN || !selection_needs_precision(selection))
        return true;
    for (TimeRange rest = TIME_RANGE_ALL, period; !range_is_empty(rest); rest = range_after(rest, period.last)) {
        if (!source->ops->next_period(source, rest, &period, error))
            return false;
        if (range_is_empty(period))
            break;
        if (!range_looks_like_ms(period))
            return fail(error, PIPE_ERROR_USAGE,
                        "%s: the times do not look like milliseconds, so a date cannot select them; give --precision",
                        source->name);
    }
    return true;
}

static bool check_outcome(Source *source, const Selection *selection, GError **error)
{
    if (source->ops->confirm && !source->ops->confirm(source, error))
        return false;
    const GPtrArray *bad = source->bad_files;
    if (bad->len == 1)
        return fail(error, PIPE_ERROR_DATA, "%s", ((const GError *)bad->pdata[0])->message);
    for (size_t i = 0; i < bad->len; i++)
        notice(NOTICE_WARNING, "%s", ((const GError *)bad->pdata[i])->message);
    if (bad->len > 0)
        return fail(error, PIPE_ERROR_DATA, "%s: %u files could not be read, and were left out", source->name,
                    bad->len);
    return source->matched || !selection_has_patterns(selection) ||
           selection_fail_unmatched(selection, source->name, error);
}

static Source *open_source(const ExtractOptions *options, const SourceOptions *source_options, GError **error)
{
    for (Outage outage = { 0 };;) {
        GError *cause = NULL;
        Source *source = source_open(options->addresses, source_options, &cause);
        if (source || !outage_endure(&outage, NULL, options->patience_seconds, cause, error))
            return source;
    }
}

/* The catalogue is read last, so that it has every series that the source has found. `mirror` may be NULL. */
static bool look_once(const ExtractOptions *options, Source *source, Mirror *mirror, GError **error)
{
    if ((options->scopes & SCOPE_INSERT) &&
        !(source->ops->look(source, error) && check_dates_apply(source, options->source.selection, error)))
        return false;
    return !mirror || mirror_update(mirror, error);
}

/* Users and TTLs are worth a run whatever the paths hold. */
static bool note_matched(const ExtractOptions *options, Source *source, const Mirror *mirror)
{
    source->matched |= (mirror && mirror_has_matched(mirror)) ||
                       !(options->scopes & (SCOPE_INSERT | SCOPE_DATABASE | SCOPE_TIMESERIES));
    return true;
}

static bool follow(const ExtractOptions *options, Tracker *tracker, Source *source, GError **error)
{
    if (!(options->scopes & SCOPE_INSERT))
        return follow_catalog(tracker, error);
    if (source->ops->find_newest)
        return follow_server(tracker, source, NULL, error);
    if (!options->source.data_dir || !options->streaming)
        return follow_files(tracker, source, error);
    /* An interval that is read from the files could lack rows that were sent by query. */
    Source *history = tracker->restater ? NULL : source;

    SourceOptions by_query = options->source;
    by_query.data_dir = NULL;
    by_query.sealed_only = false;
    g_autoptr(Source) server = open_source(options, &by_query, error);
    return server && follow_server(tracker, server, history, error);
}

static bool connect_tracker(Tracker *tracker, StreamWriter *out, GError **error)
{
    const ExtractOptions *options = tracker->options;
    for (Outage outage = { 0 };;) {
        GError *cause = NULL;
        if (tracker_connect(tracker, options->checkpoint != NULL, out, &cause))
            return true;
        if (!outage_endure(&outage, NULL, options->patience_seconds, cause, error))
            return false;
    }
}

static bool begin_stream(StreamWriter *out, const Header *header, const Source *source, GError **error)
{
    bool written = stream_write_header(out, header, error);
    for (size_t i = 0; written && source->changes && i < source->changes->len; i++)
        written = stream_write_change(out, source->changes->pdata[i], error);
    return written;
}

static bool run_tracked(const ExtractOptions *options, Source *source, Header *header, StreamWriter *out,
                        GError **error)
{
    TrackStore *store = options->checkpoint ? checkpoint_read(options->checkpoint, header, error)
                                            : track_store_open_private(NULL, error);
    g_auto(Tracker) tracker = { 0 };
    if (!store || !tracker_init(&tracker, options, source, store, header->run, out, error) ||
        !connect_tracker(&tracker, out, error) || !begin_stream(out, header, source, error))
        return false;
    if (options->source.following)
        return follow(options, &tracker, source, error);

    tracker.measured = source;
    g_autoptr(Sweep) sweep = sweep_new(&tracker, source, AUDIT_THOROUGH);
    return look_once(options, source, tracker.mirror, error) &&
           (options->scopes & SCOPE_INSERT ? sweep_finish(sweep, error) : tracker_send(&tracker, true, error)) &&
           note_matched(options, source, tracker.mirror);
}

static bool run_untracked(const ExtractOptions *options, Source *source, const Header *header, StreamWriter *out,
                          GError **error)
{
    g_autoptr(Mirror) mirror = NULL;
    if (mirror_is_needed(options->addresses[0], options->source.selection, options->scopes) &&
        !(mirror = mirror_open(&(MirrorOptions){ options->addresses[0], &options->source, options->scopes, .out = out },
                               error)))
        return false;
    TimeRange range;
    return selection_range(options->source.selection, source->precision, &range, error) &&
           begin_stream(out, header, source, error) && look_once(options, source, mirror, error) &&
           (!(options->scopes & SCOPE_INSERT) || pass_run(source, range, out, error)) &&
           note_matched(options, source, mirror);
}

bool extract_run(const ExtractOptions *options, StreamWriter *out, GError **error)
{
    g_autofree char *run = options->checkpoint ? g_uuid_string_random() : NULL;
    g_autoptr(TrackLock) lock = run ? track_lock_source(options->checkpoint, run, error) : NULL;
    g_autoptr(Source) source = lock || !run ? open_source(options, &options->source, error) : NULL;
    if (!source)
        return false;

    const Selection *selection = options->source.selection;
    g_autoptr(Header) header = make_header(options, source);
    header->run = g_steal_pointer(&run);
    bool tracked = options->checkpoint || options->source.following;
    return declare_intervals(selection, header, error) &&
           (tracked ? run_tracked(options, source, header, out, error)
                    : run_untracked(options, source, header, out, error)) &&
           check_outcome(source, selection, error) && stream_write_end(out, error);
}
