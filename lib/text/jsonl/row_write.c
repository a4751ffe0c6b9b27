/* Points as row lines. */
#include "text/jsonl/names.h"
#include "text/jsonl/writer.h"

/* The series of a device that is not aligned are joined by time, a page of each at once. So many at most: */
#define JOINED_COLUMNS 1024
#define JOINED_POINTS ((uint64_t)2 * 1000 * 1000)

typedef struct {
    JsonlWriter *writer;
    GString *start;     /* of every line, up to its time */
    GPtrArray *keys;    /* for each column, "name": */
    GString *types;     /* of the line that is being written */
    size_t value_count; /* likewise */
} RowWriter;

static void row_writer_clear(RowWriter *row)
{
    g_string_free(row->start, true);
    g_string_free(row->types, true);
    g_ptr_array_unref(row->keys);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RowWriter, row_writer_clear)

static void add_value(RowWriter *row, int64_t time, size_t column, const Vector *values, size_t index)
{
    GString *text = row->writer->text;
    bool first = row->value_count++ == 0;
    if (first) {
        g_string_append_len(text, row->start->str, (gssize)row->start->len);
        jsonl_put_integer(text, time);
    }
    g_string_append(text, first ? ",\"values\":{" : ",");
    jsonl_put_value(g_string_append(text, row->keys->pdata[column]), values, index);

    g_string_append(row->types, first ? "},\"types\":{" : ",");
    g_string_append(row->types, row->keys->pdata[column]);
    g_string_append_c(row->types, '"');
    g_string_append(row->types, type_name(values->type));
    g_string_append_c(row->types, '"');
}

static bool end_row(RowWriter *row, GError **error)
{
    size_t count = row->value_count;
    if (count == 0)
        return true;
    GString *text = g_string_append_len(row->writer->text, row->types->str, (gssize)row->types->len);
    line_end(g_string_append_c(text, '}'));
    g_string_truncate(row->types, 0);
    row->value_count = 0;
    return row->writer->after_line(row->writer->context, count, error);
}

static bool write_aligned(Rows *rows, void *context, GError **error)
{
    for (size_t index = 0; index < rows_count(rows); index++) {
        for (size_t column = 0; column < rows->columns->len; column++) {
            const Vector *values = &rows_column(rows, column)->values;
            if (values->present[index])
                add_value(context, rows_times(rows)[index], column, values, index);
        }
        if (!end_row(context, error))
            return false;
    }
    return true;
}

/* How far a column has been written. */
typedef struct {
    size_t column, next_page, index;
    Rows *page;
    int64_t time; /* at `index` */
} Place;

static void clear_place(gpointer place)
{
    rows_free(((Place *)place)->page);
}

/* Leaves `page` NULL after the last point. */
static bool advance(const Points *points, Place *place, GError **error)
{
    if (!place->page || ++place->index == rows_count(place->page)) {
        g_clear_pointer(&place->page, rows_free);
        if (place->next_page == points_column(points, place->column)->pages->len)
            return true;
        place->index = 0;
        place->page = points_decode_page(points, place->column, place->next_page++, error);
        if (!place->page)
            return false;
    }
    place->time = rows_times(place->page)[place->index];
    return true;
}

static bool write_joined(RowWriter *row, const Points *points, size_t first, size_t end, GError **error)
{
    g_autoptr(GArray) array = g_array_sized_new(false, true, sizeof(Place), (guint)(end - first));
    g_array_set_clear_func(g_array_set_size(array, (guint)(end - first)), clear_place);
    Place *places = &g_array_index(array, Place, 0);
    for (size_t i = 0; i < array->len; i++) {
        places[i].column = first + i;
        if (!advance(points, &places[i], error))
            return false;
    }

    for (;;) {
        const Place *earliest = NULL;
        for (size_t i = 0; i < array->len; i++)
            if (places[i].page && (!earliest || places[i].time < earliest->time))
                earliest = &places[i];
        if (!earliest)
            return true;

        int64_t time = earliest->time;
        bool sound = true;
        for (Place *place = places + (earliest - places); sound && place < places + array->len; place++) {
            if (!place->page || place->time != time)
                continue;
            add_value(row, time, place->column, &rows_column(place->page, 0)->values, place->index);
            sound = advance(points, place, error);
        }
        if (!end_row(row, sound ? error : NULL) || !sound)
            return false;
    }
}

static size_t joined_end(const Points *points, size_t first)
{
    size_t end = first;
    for (uint64_t held = 0; end < MIN(points->columns->len, first + JOINED_COLUMNS) && held < JOINED_POINTS; end++) {
        const GArray *pages = points_column(points, end)->pages;
        uint64_t longest = 0;
        for (size_t i = 0; i < pages->len; i++)
            longest = MAX(longest, MAX(page_at(pages, i)->statistics.count, page_at(pages, i)->plain_size / 16));
        held += longest;
    }
    return end;
}

static bool prepare(RowWriter *row, const Points *points, GError **error)
{
    g_autofree const char **names = g_new(const char *, points->columns->len);
    for (size_t i = 0; i < points->columns->len; i++) {
        names[i] = points_column(points, i)->name;
        GString *key = g_string_new(NULL);
        jsonl_put_text(key, bytes_of_string(names[i]));
        g_ptr_array_add(row->keys, g_string_free(g_string_append_c(key, ':'), false));
    }
    line_begin(row->start, "row");
    if (!names_put(row->start, points->device, names, points->columns->len, error))
        return false;
    line_put_flag(row->start, "aligned", points->time_pages != NULL);
    line_put_flag(row->start, "renamed", points->renamed);
    line_put_key(row->start, "time");
    return true;
}

bool jsonl_write_points(JsonlWriter *writer, const Points *points, GError **error)
{
    g_auto(RowWriter) row = { writer, g_string_new(NULL), g_ptr_array_new_with_free_func(g_free), g_string_new(NULL),
                              0 };
    if (!prepare(&row, points, error))
        return false;
    if (points->time_pages)
        return points_decode(points, write_aligned, &row, error);
    for (size_t first = 0, end; first < points->columns->len; first = end) {
        end = joined_end(points, first);
        if (!write_joined(&row, points, first, end, error))
            return false;
    }
    return true;
}
