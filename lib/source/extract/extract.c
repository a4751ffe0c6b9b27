#include "source/extract/extract.h"

#include "base/notice.h"
#include "source/extract/pass.h"

#include <inttypes.h>

static Header *make_header(const ExtractOptions *options, const Source *source)
{
    Header *header = header_new();
    header->source = g_strdup(source->name);
    header->identity = g_strdup(source->identity);
    header->cluster_id = g_strdup(source->cluster_id);
    for (char **endpoint = source->endpoints; endpoint && *endpoint; endpoint++)
        g_ptr_array_add(header->endpoints, g_strdup(*endpoint));
    header->precision = source->precision;
    header->following = options->source.following;

    /* No times: unlike the paths, they may move from one run to the next. */
    g_autofree char *paths = selection_describe_paths(options->source.selection);
    g_ptr_array_add(header->steps, g_strconcat("pipe-extract", *paths ? " " : "", paths, NULL));
    return header;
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

static bool check_outcome(const Source *source, const Selection *selection, GError **error)
{
    const GPtrArray *bad = source->bad_files;
    if (bad->len == 1)
        return fail(error, PIPE_ERROR_DATA, "%s", ((const GError *)bad->pdata[0])->message);
    for (size_t i = 0; i < bad->len; i++)
        notice(NOTICE_WARNING, "%s", ((const GError *)bad->pdata[i])->message);
    if (bad->len > 0)
        return fail(error, PIPE_ERROR_DATA, "%s: %u files could not be read, and were left out", source->name,
                    bad->len);
    if (source->matched || selection->paths->len == 0)
        return true;

    g_autofree char *paths = selection_describe_paths(selection);
    bool open_ended = g_str_has_suffix(pattern_text(selection->paths->pdata[0]), "*");
    return fail(error, PIPE_ERROR_NO_INPUT, "%s: no series matches %s%s", source->name, paths,
                open_ended ? "" : "; a pattern for all below a path ends in .**");
}

bool extract_run(const ExtractOptions *options, StreamWriter *out, GError **error)
{
    const Selection *selection = options->source.selection;
    g_autoptr(Source) source = source_open(options->addresses, &options->source, error);
    TimeRange range;
    if (!source || !selection_range(selection, source->precision, &range, error))
        return false;

    g_autoptr(Header) header = make_header(options, source);
    return stream_write_header(out, header, error) && source->ops->look(source, error) &&
           check_dates_apply(source, selection, error) && pass_run(source, range, out, error) &&
           check_outcome(source, selection, error) && stream_write_end(out, error);
}
