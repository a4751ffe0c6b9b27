/* Cutting points by time: whole pages are shared, and only those across a border are recoded. */
#include "model/points.h"

/* An aligned device has one track of page rows; any other has a track of pages for each column. */
static size_t track_count(const Points *points)
{
    return points->time_pages ? 1 : points->columns->len;
}

static const GArray *track_pages(const Points *points, size_t track)
{
    return points->time_pages ? points->time_pages : points_column(points, track)->pages;
}

static Rows *decode(const Points *points, size_t track, size_t page, GError **error)
{
    return points->time_pages ? points_decode_row(points, page, error) : points_decode_page(points, track, page, error);
}

/* `to` was made like `from`. */
static void share(Points *to, const Points *from, size_t track, size_t page)
{
    if (from->time_pages)
        points_append_row(to, from, page);
    else
        page_append_copy(points_column(to, track)->pages, page_at(track_pages(from, track), page));
}

static void recode(Points *to, const Rows *rows, TimeRange range)
{
    size_t start = times_first_from(rows_times(rows), rows_count(rows), range.first);
    size_t end = times_first_after(rows_times(rows), rows_count(rows), range.last);
    points_encode(to, rows, start, end - start);
}

Points *points_slice(const Points *points, TimeRange range, bool strict, GError **error)
{
    g_autoptr(Points) slice = points_new_like(points);
    for (size_t track = 0; track < track_count(points); track++)
        for (size_t page = 0; page < track_pages(points, track)->len; page++) {
            TimeRange times = page_at(track_pages(points, track), page)->statistics.times;
            if (!range_overlaps(range, times))
                continue;
            if (!strict || range_covers(range, times)) {
                share(slice, points, track, page);
                continue;
            }
            g_autoptr(Rows) rows = decode(points, track, page, error);
            if (!rows)
                return NULL;
            recode(slice, rows, range);
        }
    points_prune(slice);
    return g_steal_pointer(&slice);
}

/* How far a split has come in one track. */
typedef struct {
    size_t page;
    Rows *rest;   /* the page, if it is decoded and partly taken */
    int64_t next; /* then its first time that is not */
} Place;

static void clear_place(gpointer place)
{
    rows_free(((Place *)place)->rest);
}

static bool advance(Place *place, const Points *points, size_t track, TimeRange partition, Points *part, GError **error)
{
    for (const GArray *pages = track_pages(points, track); place->page < pages->len; place->page++) {
        TimeRange times = page_at(pages, place->page)->statistics.times;
        if (times.first > partition.last)
            return true;
        if (range_covers(partition, times)) {
            share(part, points, track, place->page);
            continue;
        }

        if (!place->rest)
            place->rest = decode(points, track, place->page, error);
        if (!place->rest)
            return false;
        recode(part, place->rest, partition);
        if (times.last > partition.last) {
            const int64_t *decoded = rows_times(place->rest);
            place->next = decoded[times_first_after(decoded, rows_count(place->rest), partition.last)];
            return true;
        }
        g_clear_pointer(&place->rest, rows_free);
    }
    return true;
}

static TimeRange next_partition(const Points *points, const Place *places, Partitioning partitioning)
{
    TimeRange earliest = TIME_RANGE_EMPTY;
    for (size_t track = 0; track < track_count(points); track++) {
        const Place *place = &places[track];
        const GArray *pages = track_pages(points, track);
        if (place->page == pages->len)
            continue;
        int64_t next = place->rest ? place->next : page_at(pages, place->page)->statistics.times.first;
        earliest = range_join(earliest, (TimeRange){ next, next });
    }
    return range_is_empty(earliest) ? earliest : partition_of(partitioning, earliest.first);
}

bool points_split(const Points *points, Partitioning partitioning, PointsFunc take, void *context, GError **error)
{
    g_autoptr(GArray) owner = g_array_sized_new(false, true, sizeof(Place), 1);
    g_array_set_clear_func(owner, clear_place);
    g_array_set_size(owner, (guint)track_count(points));
    Place *places = &g_array_index(owner, Place, 0);

    for (;;) {
        TimeRange partition = next_partition(points, places, partitioning);
        if (range_is_empty(partition))
            return true;
        g_autoptr(Points) part = points_new_like(points);
        for (size_t track = 0; track < track_count(points); track++)
            if (!advance(&places[track], points, track, partition, part, error))
                return false;
        points_prune(part);
        if (part->columns->len > 0 && !take(g_steal_pointer(&part), context, error))
            return false;
    }
}
