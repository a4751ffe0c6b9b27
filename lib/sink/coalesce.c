#include "sink/coalesce.h"

#include "base/limits.h"

#define SMALL_ROWS (PAGE_ROWS / 10)
#define SMALL_PLAIN_BYTES (256 * KIB)

/* What a run may hold decoded. Cells count nulls too, which sparse columns would multiply. */
#define RUN_BYTES (4 * MIB)
#define RUN_CELLS (512 * KIB)

typedef struct {
    GPtrArray *layers; /* of Rows */
    Rows *merged;      /* with the columns of all the layers */
    GHashTable *names; /* of those */
    size_t rows, bytes;
} Run;

static void run_clear(Run *run)
{
    g_ptr_array_unref(run->layers);
    rows_free(run->merged);
    g_hash_table_unref(run->names);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static uint64_t row_count(const Points *points)
{
    return column_count(points->time_pages ? &(Column){ .pages = points->time_pages } : points_column(points, 0));
}

static bool is_small(const Points *points)
{
    size_t plain = 0;
    for (guint c = 0; c < points->columns->len; c++)
        for (guint i = 0; i < points_column(points, c)->pages->len; i++)
            plain += page_at(points_column(points, c)->pages, i)->plain_size;
    return row_count(points) <= SMALL_ROWS && plain <= SMALL_PLAIN_BYTES;
}

static bool run_takes(const Run *run, const Points *points)
{
    size_t columns = run->merged->columns->len;
    for (guint c = 0; c < points->columns->len; c++)
        columns += !g_hash_table_contains(run->names, points_column(points, c)->name);
    return is_small(points) && run->bytes < RUN_BYTES && (run->rows + row_count(points)) * columns <= RUN_CELLS;
}

static bool run_add(Run *run, const Points *points, GError **error)
{
    for (guint c = 0; c < points->columns->len; c++) {
        const Column *column = points_column(points, c);
        if (g_hash_table_add(run->names, column->name))
            rows_add_column(run->merged, column->name, column->type);
    }
    for (guint i = 0; i < points_column(points, 0)->pages->len; i++) {
        Rows *rows = points->time_pages ? points_decode_row(points, i, error) : points_decode_page(points, 0, i, error);
        if (!rows)
            return false;
        g_ptr_array_add(run->layers, rows);
        run->rows += rows_count(rows);
        run->bytes += rows_size(rows);
    }
    return true;
}

static Points *run_encode(const Run *run)
{
    g_autofree RowsSlice *slices = g_new(RowsSlice, run->layers->len);
    for (guint i = 0; i < run->layers->len; i++)
        slices[i] = (RowsSlice){ run->layers->pdata[i], 0, rows_count(run->layers->pdata[i]) };
    rows_overlay(run->merged, slices, run->layers->len);

    Points *points = points_new(run->merged->device, run->merged->aligned);
    for (guint c = 0; c < run->merged->columns->len; c++)
        points_add_column(points, rows_column(run->merged, c)->name, rows_column(run->merged, c)->values.type);
    points_encode(points, run->merged, 0, rows_count(run->merged));
    points_prune(points);
    return points;
}

/* Joins the small piece at `start` with some after it, frees those, and sets `end` past the last. */
static bool join_run(GPtrArray *pieces, guint start, guint *end, GError **error)
{
    const Points *first = pieces->pdata[start];
    g_auto(Run) run = {
        .layers = g_ptr_array_new_with_free_func((GDestroyNotify)rows_free),
        .merged = rows_new(first->device, first->time_pages != NULL),
        .names = g_hash_table_new(g_str_hash, g_str_equal),
    };
    for (*end = start; *end == start || (*end < pieces->len && run_takes(&run, pieces->pdata[*end])); (*end)++)
        if (!run_add(&run, pieces->pdata[*end], error))
            return false;

    Points *joined = run_encode(&run);
    joined->renamed = first->renamed;
    for (guint i = start; i < *end; i++)
        points_free(g_steal_pointer(&pieces->pdata[i]));
    pieces->pdata[start] = joined;
    return true;
}

bool coalesce(GPtrArray *pieces, GError **error)
{
    guint kept = 0;
    for (guint start = 0, end; start < pieces->len; start = end) {
        end = start + 1;
        if (end < pieces->len && is_small(pieces->pdata[start]) && is_small(pieces->pdata[end]) &&
            !join_run(pieces, start, &end, error))
            return false;
        Points *piece = g_steal_pointer(&pieces->pdata[start]);
        pieces->pdata[kept++] = piece;
    }
    g_ptr_array_set_size(pieces, (int)kept);
    return true;
}
