#include "source/query/pieces.h"

#define PIECE_SERIES 2000
#define PIECE_ALIGNED_COLUMNS 96 /* of a device that is too big for one piece */
#define UNKNOWN_POINTS UINT32_MAX

typedef struct {
    PieceFunc take;
    void *context;
    GPtrArray *piece; /* NULL while it is empty */
    uint64_t points;
    size_t series;
} Cutter;

/* Some neighbouring series of one device. */
typedef struct {
    const DeviceSeries *entry;
    size_t start, end;
    uint64_t points;
    TimeRange times;
} Band;

uint64_t series_expected_points(const Series *series)
{
    return range_overlaps(series->summary.times, series->wanted) ? MIN(series->summary.count, UNKNOWN_POINTS) : 0;
}

uint64_t device_expected_points(const DeviceSeries *entry)
{
    uint64_t points = 0;
    for (size_t i = 0; i < entry->series->len; i++)
        points += series_expected_points(series_at(entry, i));
    return points;
}

static bool hand_on(Cutter *cutter, GError **error)
{
    cutter->points = cutter->series = 0;
    return !cutter->piece || cutter->take(g_steal_pointer(&cutter->piece), cutter->context, error);
}

static void add_slice(Cutter *cutter, const Band *band, TimeRange slice, uint64_t slices)
{
    for (size_t i = band->start; i < band->end; i++) {
        const Series *series = series_at(band->entry, i);
        TimeRange wanted = range_intersect(series->wanted, slice);
        if (range_is_empty(wanted))
            continue;
        if (!cutter->piece)
            cutter->piece = device_list_new();
        Series *part =
            device_series_add(device_list_entry(cutter->piece, band->entry), series->name, series->type, wanted);
        part->summary.count = series_expected_points(series) / slices;
        part->fresh = series->fresh;
        cutter->points += part->summary.count;
        cutter->series++;
    }
}

/* A series by itself streams through a piece of any size, so it is not sliced on a guess. */
static uint64_t count_slices(const Band *band)
{
    bool streams = band->end - band->start == 1 && band->points == UNKNOWN_POINTS;
    return streams ? 1 : MAX((band->points + PIECE_POINTS - 1) / PIECE_POINTS, 1);
}

static bool add_band(Cutter *cutter, const Band *band, GError **error)
{
    bool fits =
        cutter->points + band->points <= PIECE_POINTS && cutter->series + (band->end - band->start) <= PIECE_SERIES;
    if (!fits && !hand_on(cutter, error))
        return false;

    uint64_t slices = count_slices(band), length = slices > 1 ? range_span(band->times) / slices + 1 : 0;
    for (TimeRange rest = TIME_RANGE_ALL; !range_is_empty(rest);) {
        int64_t from = MAX(rest.first, band->times.first);
        bool last =
            length == 0 || from > band->times.last || range_span((TimeRange){ from, band->times.last }) < length;
        TimeRange slice = { rest.first, last ? INT64_MAX : (int64_t)((uint64_t)from + length - 1) };
        add_slice(cutter, band, slice, slices);
        if (slices > 1 && !hand_on(cutter, error))
            return false;
        rest = range_after(rest, slice.last);
    }
    return true;
}

/* The columns of an aligned device stay together as far as they can, so that they leave as rows. */
static Band next_band(const DeviceSeries *entry, size_t start, bool large)
{
    size_t most = !entry->aligned ? PIECE_SERIES : large ? PIECE_ALIGNED_COLUMNS : SIZE_MAX;
    Band band = { entry, start, start, 0, TIME_RANGE_EMPTY };
    for (; band.end < entry->series->len && band.end - start < most; band.end++) {
        const Series *series = series_at(entry, band.end);
        uint64_t points = series_expected_points(series);
        if (!entry->aligned && band.end > start && band.points + points > PIECE_POINTS)
            break;
        band.points += points;
        if (points > 0)
            band.times = range_join(band.times, range_intersect(series->summary.times, series->wanted));
    }
    return band;
}

bool pieces_cut(const GPtrArray *devices, PieceFunc take, void *context, GError **error)
{
    Cutter cutter = { .take = take, .context = context };
    for (size_t d = 0; d < devices->len; d++) {
        const DeviceSeries *entry = devices->pdata[d];
        bool large = device_expected_points(entry) > PIECE_POINTS;
        for (Band band = { 0 }; band.end < entry->series->len;) {
            band = next_band(entry, band.end, large);
            if (!add_band(&cutter, &band, error))
                return false;
        }
    }
    return hand_on(&cutter, error);
}
