#include "stream/outlet.h"

#include "base/limits.h"

#define FRAME_BYTES (1 * MIB)

bool outlet_flush(Outlet *outlet, GError **error)
{
    g_autoptr(Points) points = g_steal_pointer(&outlet->filling);
    outlet->size = 0;
    return !points || points_split(points, outlet->partitioning, outlet->take_frame, outlet->context, error);
}

static bool same_columns(const Points *a, const Points *b)
{
    if (a->columns->len != b->columns->len)
        return false;
    for (size_t i = 0; i < a->columns->len; i++)
        if (points_column(a, i)->type != points_column(b, i)->type ||
            strcmp(points_column(a, i)->name, points_column(b, i)->name) != 0)
            return false;
    return true;
}

static bool pages_follow(const GArray *pages, const GArray *later)
{
    return pages->len == 0 || later->len == 0 ||
           page_at(pages, pages->len - 1)->statistics.times.last < page_at(later, 0)->statistics.times.first;
}

static bool can_join(Points *filling, const Points *more)
{
    if (strcmp(filling->device->key, more->device->key) != 0 || !filling->time_pages != !more->time_pages)
        return false;
    if (more->time_pages)
        return same_columns(filling, more) && pages_follow(filling->time_pages, more->time_pages);

    for (size_t i = 0; i < more->columns->len; i++) {
        const Column *later = points_column(more, i);
        const Column *column = points_ensure_column(filling, later->name, later->type);
        if (column->type != later->type || !pages_follow(column->pages, later->pages))
            return false;
    }
    return true;
}

static bool take_pages(Receiver *self, const Points *points, GError **error)
{
    Outlet *outlet = (Outlet *)self;
    if (outlet->filling && !can_join(outlet->filling, points) && !outlet_flush(outlet, error))
        return false;
    if (!outlet->filling)
        outlet->filling = points_new_like(points);

    for (size_t row = 0; points->time_pages && row < points->time_pages->len; row++)
        points_append_row(outlet->filling, points, row);
    for (size_t i = 0; !points->time_pages && i < points->columns->len; i++) {
        const Column *from = points_column(points, i);
        Column *to = points_ensure_column(outlet->filling, from->name, from->type);
        for (size_t page = 0; page < from->pages->len; page++)
            page_append_copy(to->pages, page_at(from->pages, page));
    }
    outlet->size += points_size(points);
    return outlet->size < FRAME_BYTES || outlet_flush(outlet, error);
}

static bool take_rows(Receiver *self, const Rows *rows, GError **error)
{
    const Outlet *outlet = (Outlet *)self;
    /* Cut here, since pages across a border would have to be decoded again. */
    for (size_t start = 0, end; start < rows_count(rows); start = end) {
        TimeRange partition = partition_of(outlet->partitioning, rows_times(rows)[start]);
        end = times_first_after(rows_times(rows), rows_count(rows), partition.last);

        g_autoptr(Points) points = points_new(rows->device, rows->aligned);
        for (size_t i = 0; rows->aligned && i < rows->columns->len; i++)
            points_add_column(points, rows_column(rows, i)->name, rows_column(rows, i)->values.type);
        points_encode(points, rows, start, end - start);
        if (!take_pages(self, points, error))
            return false;
    }
    return true;
}

void outlet_init(Outlet *outlet, Partitioning partitioning, PointsFunc take_frame, void *context)
{
    *outlet = (Outlet){ { take_pages, take_rows }, partitioning, take_frame, context, NULL, 0 };
}

void outlet_clear(Outlet *outlet)
{
    g_clear_pointer(&outlet->filling, points_free);
}
