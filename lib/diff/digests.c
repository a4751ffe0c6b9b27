/* Both sides are read at once, each into digests on the same grid of windows. Equal digests prove a window equal;
 * unequal ones only make it suspect. */
#include "diff/comparison.h"
#include "model/cast.h"
#include "track/digest.h"

#include <xxhash.h>

/* In one period, beyond one for each series. With more points than these hold, the windows grow. */
#define MOST_WINDOWS 500000

typedef struct {
    uint64_t count, hash; /* the hash is a sum over the points */
    bool foreign;         /* it has a value that the source's type cannot hold */
} Window;

typedef struct {
    const Pair *pair;
    Span span; /* where the surveys found points; what has come since is not compared */
    Instant width;
    size_t count;
    Window *windows[SIDES];
} Grid;

typedef struct {
    Comparison *comparison;
    GArray *grids;
} Digesting;

typedef struct {
    Receiver receiver;
    const Comparison *comparison;
    const Request *request;
} Digester;

static void clear_grid(gpointer data)
{
    Grid *grid = data;
    g_free(grid->windows[SIDE_SOURCE]);
    g_free(grid->windows[SIDE_TARGET]);
}

static double expected_points(const Pair *pair)
{
    return (double)MAX(pair->halves[SIDE_SOURCE].series->summary.count,
                       pair->halves[SIDE_TARGET].series->summary.count);
}

static GArray *lay_grids(const Comparison *comparison, const GPtrArray *pairs)
{
    double total = 0;
    for (size_t i = 0; i < pairs->len; i++)
        total += expected_points(pairs->pdata[i]);
    double window_points = MAX((double)comparison->options->window_points, total / MOST_WINDOWS);

    GArray *grids = g_array_sized_new(false, false, sizeof(Grid), pairs->len);
    g_array_set_clear_func(grids, clear_grid);
    for (size_t i = 0; i < pairs->len; i++) {
        Grid grid = { .pair = pairs->pdata[i], .span = SPAN_EMPTY };
        grid.count = (size_t)(expected_points(grid.pair) / window_points) + 1;
        for (SideId id = 0; id < SIDES; id++) {
            grid.span = span_join(grid.span, pair_extent(grid.pair, &comparison->sides[id]));
            grid.windows[id] = g_new0(Window, grid.count);
        }
        grid.width = (grid.span.last - grid.span.first) / grid.count + 1;
        g_array_append_val(grids, grid);
    }
    return grids;
}

static Span window_span(const Grid *grid, size_t index)
{
    Instant first = grid->span.first + grid->width * index;
    return span_intersect((Span){ first, first + grid->width - 1 }, grid->span);
}

static void add_to_window(Window *window, int64_t scale, const int64_t *times, const Vector *values, size_t start,
                          size_t end)
{
    uint64_t count = 0, hash = 0;
    bool text = type_is_text(values->type);
    for (size_t row = start; row < end; row++) {
        if (!values->present[row])
            continue;
        Cell cell =
            text ? XXH3_64bits(vector_text(values, row).data, vector_text(values, row).size) : values->cells[row];
        Instant instant = (Instant)times[row] * scale;
        uint64_t time = (uint64_t)instant + ((uint64_t)(instant >> 64) + 2) * UINT64_C(0x9e3779b97f4a7c15);
        hash += digest_mix(digest_mix(time) ^ cell);
        count++;
    }
    window->count += count;
    window->hash += hash;
}

static void add_column(const Grid *grid, const Side *side, const int64_t *times, const Vector *values)
{
    DataType type = grid->pair->halves[SIDE_SOURCE].series->type;
    bool comparable = values->type == type || (type_is_text(values->type) && type_is_text(type));
    g_auto(Vector) cast = { 0 };
    bool lossy = false;
    if (!comparable) {
        vector_init(&cast, type);
        lossy = cast_vector(values, &cast) > 0;
    }

    TimeRange range = side_range(side, grid->span);
    size_t stop = times_first_after(times, values->count, range.last);
    for (size_t start = times_first_from(times, stop, range.first), end; start < stop; start = end) {
        size_t index = (size_t)((side_instant(side, times[start]) - grid->span.first) / grid->width);
        end = times_first_after(times, stop, side_range(side, window_span(grid, index)).last);
        Window *window = &grid->windows[side->id][index];
        add_to_window(window, side->scale, times, comparable ? values : &cast, start, end);
        window->foreign |= lossy && memcmp(values->present + start, cast.present + start, end - start) != 0;
    }
}

static bool take_rows(Receiver *self, const Rows *rows, GError **error)
{
    const Digester *digester = (const Digester *)self;
    const Side *side = digester->request->side;
    for (size_t i = 0; i < rows->columns->len; i++) {
        const RowsColumn *column = rows_column(rows, i);
        add_column(request_find(digester->request, rows->device, column->name), side, rows_times(rows),
                   &column->values);
    }
    comparison_advance(digester->comparison, side, rows_count_points(rows));
    return side_check(side, error);
}

static bool digest_side(Side *side, void *context, GError **error)
{
    const Digesting *digesting = context;
    g_auto(Request) request = request_begin(side);
    for (size_t i = 0; i < digesting->grids->len; i++) {
        Grid *grid = &g_array_index(digesting->grids, Grid, i);
        request_add(&request, grid->pair, grid->pair->span, grid);
    }
    Digester digester = { { .take_rows = take_rows }, digesting->comparison, &request };
    return side_read(side, request.devices, &digester.receiver, error);
}

static bool is_suspect(const Grid *grid, size_t index)
{
    const Window *source = &grid->windows[SIDE_SOURCE][index], *target = &grid->windows[SIDE_TARGET][index];
    return source->count != target->count || source->hash != target->hash || source->foreign || target->foreign;
}

/* Suspect windows with no point between them are read together. */
static bool recheck_grid(Comparison *comparison, const Grid *grid, GError **error)
{
    Span suspect = SPAN_EMPTY;
    for (size_t i = 0; i < grid->count; i++) {
        if (is_suspect(grid, i)) {
            suspect = span_join(suspect, window_span(grid, i));
        } else if (grid->windows[SIDE_SOURCE][i].count > 0) {
            if (!span_is_empty(suspect) && !compare_points(comparison, grid->pair, suspect, error))
                return false;
            suspect = SPAN_EMPTY;
            report_interrupt(comparison->report, grid->pair);
        }
    }
    return span_is_empty(suspect) || compare_points(comparison, grid->pair, suspect, error);
}

bool compare_digests(Comparison *comparison, const GPtrArray *pairs, GError **error)
{
    g_autoptr(GArray) grids = lay_grids(comparison, pairs);
    if (!sides_run(comparison->sides, digest_side, &(Digesting){ comparison, grids }, error))
        return false;
    for (size_t i = 0; i < grids->len; i++)
        if (!recheck_grid(comparison, &g_array_index(grids, Grid, i), error))
            return false;
    return true;
}
