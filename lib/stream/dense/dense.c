#include "stream/dense/dense.h"

#include "stream/dense/integers.h"
#include "stream/dense/values.h"
#include "stream/layout.h"

/* A few bytes can stand for any number of rows, so these bound what a frame may ask of its reader. */
#define MOST_PAGE_ROWS (1 * MIB)
#define MOST_FRAME_BYTES (128 * MIB) /* decoded: a Cell for each row of each recoded page, and the texts */

#define MOST_PLAIN_BYTES (16 * MIB) /* a larger page is not even decoded */

typedef enum {
    PAGE_TIMES,  /* of an aligned device */
    PAGE_VALUES, /* likewise; they go with the times before */
    PAGE_BOTH
} PageKind;

/* What the pages of one frame share, in writing and in reading. */
typedef struct {
    GArray *times; /* of int64_t: of the page in hand; empty if they could not be decoded */
    GArray *words; /* of uint64_t: scratch */
    GByteArray *recoded;
    uint64_t room; /* what is left of MOST_FRAME_BYTES */
} Work;

static Work work_new(void)
{
    return (Work){ g_array_new(false, false, sizeof(int64_t)), g_array_new(false, false, sizeof(uint64_t)),
                   g_byte_array_new(), MOST_FRAME_BYTES };
}

static void work_clear(Work *work)
{
    g_array_unref(work->times);
    g_array_unref(work->words);
    g_byte_array_unref(work->recoded);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Work, work_clear)

static int64_t *work_times(const Work *work)
{
    return (int64_t *)work->times->data;
}

static uint64_t *work_words(Work *work, size_t count)
{
    return (uint64_t *)g_array_set_size(work->words, (guint)count)->data;
}

static bool take_room(Work *work, uint64_t size)
{
    if (size > work->room)
        return false;
    work->room -= size;
    return true;
}

static bool is_modest(const Page *page)
{
    return page->statistics.count > 0 && page->statistics.count <= MOST_PAGE_ROWS &&
           page->plain_size <= MOST_PLAIN_BYTES;
}

static void put_times(Work *work)
{
    size_t rows = work->times->len;
    dense_put_integers(work->recoded, memcpy(work_words(work, rows), work_times(work), rows * sizeof(int64_t)), rows);
}

/* Says which rows have a value, and closes the gaps. */
static void put_presence(Work *work, Vector *values)
{
    uint64_t *flags = work_words(work, values->count);
    size_t kept = 0;
    for (size_t row = 0; row < values->count; row++) {
        values->cells[kept] = values->cells[row];
        kept += flags[row] = values->present[row];
    }
    dense_put_integers(work->recoded, flags, values->count);
    values->count = kept;
}

static bool decode(Work *work, const Page *page, PageKind kind, Vector *values)
{
    if (kind == PAGE_VALUES)
        return work->times->len > 0 && is_modest(page) && take_room(work, work->times->len * sizeof(Cell)) &&
               page_decode_values(page, work_times(work), work->times->len, values, NULL);
    g_array_set_size(work->times, 0);
    if (is_modest(page) && take_room(work, page->statistics.count * sizeof(Cell)) &&
        (kind == PAGE_TIMES ? page_decode_times(page, work->times, NULL)
                            : page_decode(page, work->times, values, NULL)))
        return true;
    g_array_set_size(work->times, 0);
    return false;
}

static bool recode(Work *work, const Page *page, PageKind kind, DataType type)
{
    g_auto(Vector) values = { 0 };
    vector_init(&values, type);
    if (!decode(work, page, kind, &values))
        return false;
    uint64_t text_size = dense_text_size(&values);
    if (text_size > DENSE_PAGE_TEXT_BYTES || !take_room(work, text_size))
        return false;

    put_uvarint(g_byte_array_set_size(work->recoded, 0), page->statistics.count);
    if (kind != PAGE_VALUES)
        put_times(work);
    else if (page->statistics.count < values.count)
        put_presence(work, &values);
    if (kind != PAGE_TIMES)
        dense_put_values(work->recoded, &values);
    return true;
}

static void write_page(Work *work, const Page *page, PageKind kind, DataType type, GByteArray *out)
{
    guint start = out->len;
    put_uvarint(out, 0);
    points_page_write(page, type, out);
    if (recode(work, page, kind, type) && work->recoded->len < out->len - start)
        put_bytes(g_byte_array_set_size(out, start), bytes_of_array(work->recoded));
}

void dense_write(const Points *points, GByteArray *out)
{
    g_autoptr(Points) outline = points_new_like(points);
    g_auto(Work) work = work_new();
    points_write(outline, work.recoded);
    put_var_bytes(out, bytes_of_array(work.recoded));

    if (points->time_pages)
        put_uvarint(out, points->time_pages->len);
    for (size_t row = 0; points->time_pages && row < points->time_pages->len; row++) {
        write_page(&work, page_at(points->time_pages, row), PAGE_TIMES, TYPE_TIME, out);
        for (size_t i = 0; i < points->columns->len; i++) {
            const Column *column = points_column(points, i);
            write_page(&work, page_at(column->pages, row), PAGE_VALUES, column->type, out);
        }
    }
    for (size_t i = 0; !points->time_pages && i < points->columns->len; i++) {
        const Column *column = points_column(points, i);
        put_uvarint(out, column->pages->len);
        for (size_t page = 0; page < column->pages->len; page++)
            write_page(&work, page_at(column->pages, page), PAGE_BOTH, column->type, out);
    }
}

typedef struct {
    Work work;
    Cursor in;
    GBytes *payload;
    const Page *kept_times; /* a time page that was not recoded, until a value page needs its times */
} Reading;

static void read_times(Reading *reading, size_t rows)
{
    int64_t *times = (int64_t *)g_array_set_size(reading->work.times, (guint)rows)->data;
    dense_read_integers(&reading->in, (uint64_t *)times, rows);
    bool ascending = true;
    for (size_t row = 1; row < rows; row++)
        ascending &= times[row - 1] < times[row];
    if (!ascending)
        cursor_break(&reading->in);
}

/* Reads `count` values for the times in hand, and which of them they go with. */
static void read_values(Reading *reading, Vector *values, size_t count)
{
    size_t rows = reading->work.times->len, present = 0;
    uint64_t *flags = count < rows ? work_words(&reading->work, rows) : NULL;
    if (flags) {
        dense_read_integers(&reading->in, flags, rows);
        for (size_t row = 0; row < rows; row++)
            present += flags[row] != 0;
        if (present != count)
            cursor_break(&reading->in);
    }
    dense_read_values(&reading->in, values, count);
    if (!reading->in.broken && !take_room(&reading->work, dense_text_size(values)))
        cursor_break(&reading->in);
    if (!flags || reading->in.broken)
        return;

    vector_grow(values, rows - count);
    for (size_t row = rows; row-- > 0;) {
        values->present[row] = flags[row] != 0;
        values->cells[row] = flags[row] ? values->cells[--count] : 0;
    }
}

/* The number of rows of a recoded page with `count` points; 0 if there can be no such page. */
static size_t count_rows(Reading *reading, PageKind kind, uint64_t count)
{
    Work *work = &reading->work;
    const Page *kept = g_steal_pointer(&reading->kept_times);
    if (kind == PAGE_VALUES && kept && !decode(work, kept, PAGE_TIMES, NULL))
        return 0;
    uint64_t rows = kind == PAGE_VALUES ? work->times->len : count;
    return count <= rows && rows <= MOST_PAGE_ROWS && take_room(work, rows * sizeof(Cell)) ? rows : 0;
}

static bool read_page(Reading *reading, PageKind kind, DataType type, GArray *pages, GError **error)
{
    g_array_append_vals(pages, &PAGE_EMPTY, 1);
    Page *page = page_at(pages, pages->len - 1);
    uint64_t count = cursor_uvarint(&reading->in);
    if (count == 0) {
        reading->kept_times = kind == PAGE_TIMES ? page : reading->kept_times;
        return points_page_read(&reading->in, reading->payload, type, page, error);
    }

    g_auto(Vector) values = { 0 };
    vector_init(&values, type);
    size_t rows = count_rows(reading, kind, count);
    if (rows && kind != PAGE_VALUES)
        read_times(reading, rows);
    if (rows && kind != PAGE_TIMES)
        read_values(reading, &values, count);
    if (rows == 0 || reading->in.broken)
        return fail_malformed(&reading->in, "dense points", error);

    const int64_t *times = work_times(&reading->work);
    *page = kind == PAGE_TIMES    ? page_encode_times(times, 0, rows)
            : kind == PAGE_VALUES ? page_encode_values(times, &values, 0, rows)
                                  : page_encode(times, &values, 0, rows);
    return true;
}

static size_t read_page_count(Reading *reading)
{
    return cursor_count(&reading->in, (int64_t)cursor_uvarint(&reading->in), 2);
}

static bool read_pages(Reading *reading, Points *points, GError **error)
{
    for (size_t left = points->time_pages ? read_page_count(reading) : 0; left > 0; left--) {
        if (!read_page(reading, PAGE_TIMES, TYPE_TIME, points->time_pages, error))
            return false;
        for (size_t i = 0; i < points->columns->len; i++)
            if (!read_page(reading, PAGE_VALUES, points_column(points, i)->type, points_column(points, i)->pages,
                           error))
                return false;
    }
    for (size_t i = 0; !points->time_pages && i < points->columns->len; i++)
        for (size_t left = read_page_count(reading); left > 0; left--)
            if (!read_page(reading, PAGE_BOTH, points_column(points, i)->type, points_column(points, i)->pages, error))
                return false;
    return cursor_finished(&reading->in) || fail_malformed(&reading->in, "dense points", error);
}

Points *dense_read(GBytes *payload, GError **error)
{
    Reading reading = { .in = cursor_over(bytes_of(payload)), .payload = payload };
    g_autoptr(GBytes) outline = bytes_share(payload, cursor_var_bytes(&reading.in));
    g_autoptr(Points) points = points_read(outline, error);
    if (!points)
        return NULL;

    reading.work = work_new();
    bool read = read_pages(&reading, points, error) || fail_within(error, "%s", points->device->name);
    work_clear(&reading.work);
    return read ? g_steal_pointer(&points) : NULL;
}
