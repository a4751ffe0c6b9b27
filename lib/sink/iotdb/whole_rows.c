#include "sink/iotdb/whole_rows.h"

#include "base/limits.h"
#include "iotdb/query.h"

#include <inttypes.h>

#define STATEMENT_SERIES 100
#define LISTED_TIMES 256 /* so few rows are asked for by their times, since they may be far apart */
/* Sources cut a device into groups of columns from about this size, and each group would then bring all the others. */
#define MOST_CELLS 1000000
#define MOST_GAINED_BYTES (16 * MIB)

typedef struct {
    Rows *shape;  /* every column, without rows */
    bool existed; /* before we wrote to it */
} Family;

struct Siblings {
    GHashTable *families; /* by the device's path */
};

typedef struct {
    TimeRange rows; /* what we have written and, once `asked`, what was there before */
    bool asked;
} Ceiling;

struct Ceilings {
    GHashTable *by_device;
};

static void family_free(gpointer family)
{
    rows_free(((Family *)family)->shape);
    g_free(family);
}

Siblings *siblings_new(void)
{
    Siblings *siblings = g_new(Siblings, 1);
    siblings->families = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, family_free);
    return siblings;
}

void siblings_free(Siblings *siblings)
{
    g_hash_table_unref(siblings->families);
    g_free(siblings);
}

bool whole_rows_has_gaps(const Points *points, size_t row, size_t width)
{
    uint64_t values = 0;
    for (size_t i = 0; i < points->columns->len; i++)
        values += page_at(points_column(points, i)->pages, row)->statistics.count;
    return values < width * page_at(points->time_pages, row)->statistics.count;
}

size_t siblings_note(Siblings *siblings, const Points *points, const KnownDevice *known)
{
    size_t width = g_hash_table_size(known->series);
    bool gaps = false;
    for (size_t row = 0; points->time_pages && row < points->time_pages->len; row++)
        gaps |= whole_rows_has_gaps(points, row, width);
    const Family *noted = gaps ? g_hash_table_lookup(siblings->families, points->device->name) : NULL;
    if (!gaps || (noted && noted->shape->columns->len == width))
        return 0;

    Family *family = g_new0(Family, 1);
    family->shape = rows_new(points->device, true);
    GHashTableIter all;
    g_hash_table_iter_init(&all, known->series);
    for (gpointer name, value; g_hash_table_iter_next(&all, &name, &value);) {
        const KnownSeries *series = value;
        if (series->kind != NAME_SERIES)
            continue;
        rows_add_column(family->shape, name, series->type);
        family->existed |= series->planned_in == 0;
    }
    g_hash_table_replace(siblings->families, family->shape->device->name, family);
    return noted ? 0 : 2 * rows_size(family->shape);
}

Ceilings *ceilings_new(void)
{
    Ceilings *ceilings = g_new(Ceilings, 1);
    ceilings->by_device = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return ceilings;
}

void ceilings_free(Ceilings *ceilings)
{
    g_hash_table_unref(ceilings->by_device);
    g_free(ceilings);
}

static Ceiling *ceiling_of(Ceilings *ceilings, const Device *device)
{
    Ceiling *ceiling = g_hash_table_lookup(ceilings->by_device, device->name);
    if (!ceiling) {
        ceiling = g_new(Ceiling, 1);
        *ceiling = (Ceiling){ .rows = TIME_RANGE_EMPTY };
        g_hash_table_insert(ceilings->by_device, g_strdup(device->name), ceiling);
    }
    return ceiling;
}

/* Asks for the newest time of one series, which widens `found`. */
typedef struct {
    const Device *device;
    const char *name;
    TimeRange *found;
} Probe;

typedef struct {
    const Server *server;
    const Probe *probes;
    size_t count;
    TimeRange within;
} Probing;

static bool attempt_probes(Connection *connection, void *context, GError **error)
{
    const Probing *probing = context;
    g_autoptr(GString) sql = g_string_new("SELECT ");
    for (size_t i = 0; i < probing->count; i++) {
        statement_append_series(g_string_append(sql, i ? "), max_time(" : "max_time("), probing->probes[i].device,
                                probing->probes[i].name);
    }
    statement_append_range(g_string_append_c(sql, ')'), probing->server, probing->within);

    g_autoptr(Query) query = query_open(connection, sql->str, error);
    const ResultBlock *block = NULL;
    if (!query || !query_next(query, &block, error))
        return false;
    for (const Probe *probe = probing->probes; block && probe < probing->probes + probing->count; probe++) {
        g_autofree char *name = g_strconcat("max_time(", probe->device->name, ".", probe->name, ")", NULL);
        int column = query_find_column(query, name);
        if (column >= 0 && block->columns[column].present[0])
            *probe->found =
                range_join(*probe->found, (TimeRange){ INT64_MIN, (int64_t)block->columns[column].cells[0] });
    }
    return true;
}

static bool run_probes(Server *server, const GArray *probes, TimeRange within, GError **error)
{
    for (size_t start = 0; start < probes->len; start += STATEMENT_SERIES) {
        Probing probing = { server, &g_array_index(probes, Probe, start), MIN(STATEMENT_SERIES, probes->len - start),
                            within };
        if (!server_run(server, attempt_probes, &probing, error))
            return false;
    }
    return true;
}

static bool learn_ceilings(Server *server, Ceilings *ceilings, const Siblings *siblings, const GPtrArray *file,
                           GError **error)
{
    g_autoptr(GArray) probes = g_array_new(false, false, sizeof(Probe));
    for (size_t i = 0; i < file->len; i++) {
        const Device *device = ((const Points *)file->pdata[i])->device;
        const Family *family = g_hash_table_lookup(siblings->families, device->name);
        Ceiling *ceiling = family && family->existed ? ceiling_of(ceilings, device) : NULL;
        if (!ceiling || ceiling->asked)
            continue;
        ceiling->asked = true;
        for (size_t c = 0; c < family->shape->columns->len; c++)
            g_array_append_vals(probes, &(Probe){ device, rows_column(family->shape, c)->name, &ceiling->rows }, 1);
    }
    return run_probes(server, probes, TIME_RANGE_ALL, error);
}

/* Reads the target's values of one column into the gaps of `rows`. */
typedef struct {
    const Server *server;
    Rows *rows;
    RowsColumn *column;
    uint64_t *gained;
    unsigned attempts;
} Filling;

size_t whole_rows_gain(const Rows *rows, Vector *ours, const int64_t *times, const Vector *theirs, size_t count)
{
    const int64_t *own = rows_times(rows);
    size_t end = rows_count(rows), gained = 0;
    for (size_t from = 0, row = 0; from < count; from++) {
        row += times_first_from(own + row, end - row, times[from]);
        if (row < end && own[row] == times[from] && !ours->present[row] && theirs->present[from]) {
            vector_copy_cell(ours, row, theirs, from);
            gained++;
        }
    }
    return gained;
}

static bool attempt_filling(Connection *connection, void *context, GError **error)
{
    Filling *filling = context;
    const Rows *rows = filling->rows;
    DataType type = filling->column->values.type;
    /* A server hangs up on a value that is over its frame limit, however often it is asked. */
    if (type_is_text(type) && ++filling->attempts > 2)
        return true;

    g_autoptr(GString) sql = g_string_new("SELECT ");
    statement_append_series(sql, rows->device, filling->column->name);
    statement_append_range(sql, filling->server, rows_range(rows));
    if (rows_count(rows) <= LISTED_TIMES && rows_range(rows).first >= 0) {
        for (size_t row = 0; row < rows_count(rows); row++)
            g_string_append_printf(sql, "%s%" PRId64, row ? "," : " AND time IN (", rows_times(rows)[row]);
        g_string_append_c(sql, ')');
    }

    g_autoptr(Query) query = query_open(connection, sql->str, error);
    if (!query || query_width(query) != 1 || query_column_type(query, 0) != type)
        return query;
    for (const ResultBlock *block; query_next(query, &block, error);) {
        if (!block || rows_size(rows) > MOST_CELLS * sizeof(Cell) + MOST_GAINED_BYTES)
            return true;
        *filling->gained += whole_rows_gain(rows, &filling->column->values, block->times, block->columns, block->rows);
    }
    return false;
}

/* `whole` has the columns of `points` first, and then their siblings. */
static bool fill_page_row(Server *server, const Points *points, size_t row, const TimeRange *held, Points *whole,
                          uint64_t *gained, GError **error)
{
    g_autoptr(Rows) rows = points_decode_row(points, row, error);
    if (!rows)
        return false;
    for (size_t i = 0; i < whole->columns->len; i++) {
        if (i == rows->columns->len)
            rows_add_column(rows, points_column(whole, i)->name, points_column(whole, i)->type);
        RowsColumn *column = rows_column(rows, i);
        bool wanted = range_overlaps(held[i], rows_range(rows)) &&
                      vector_count_present(&column->values, 0, rows_count(rows)) < rows_count(rows);
        if (wanted && !server_run(server, attempt_filling, &(Filling){ server, rows, column, gained, 0 }, error))
            return false;
    }
    points_encode(whole, rows, 0, rows_count(rows));
    return true;
}

void whole_rows_share(Points *whole, const Points *points, size_t row)
{
    page_append_copy(whole->time_pages, page_at(points->time_pages, row));
    for (size_t i = 0; i < whole->columns->len; i++)
        page_append_copy(points_column(whole, i)->pages,
                         i < points->columns->len ? page_at(points_column(points, i)->pages, row) : &PAGE_EMPTY);
}

static bool can_fill(const Points *points, size_t row, size_t width)
{
    return whole_rows_has_gaps(points, row, width) &&
           width * page_at(points->time_pages, row)->statistics.count <= MOST_CELLS;
}

/* Replaces `*points` if the target has any value within their times. */
static bool fill_points(Server *server, const Family *family, Points **points, uint64_t *gained, GError **error)
{
    g_autoptr(Points) whole = points_new_like(*points);
    for (size_t i = 0; i < family->shape->columns->len; i++)
        points_ensure_column(whole, rows_column(family->shape, i)->name, rows_column(family->shape, i)->values.type);
    size_t width = whole->columns->len;
    TimeRange times = TIME_RANGE_EMPTY;
    for (size_t row = 0; row < (*points)->time_pages->len; row++)
        if (can_fill(*points, row, width))
            times = range_join(times, page_at((*points)->time_pages, row)->statistics.times);
    if (range_is_empty(times))
        return true;

    g_autofree TimeRange *held = g_new(TimeRange, width);
    g_autoptr(GArray) probes = g_array_new(false, false, sizeof(Probe));
    for (size_t i = 0; i < width; i++) {
        held[i] = TIME_RANGE_EMPTY;
        g_array_append_vals(probes, &(Probe){ whole->device, points_column(whole, i)->name, &held[i] }, 1);
    }
    if (!run_probes(server, probes, times, error))
        return false;
    TimeRange any = TIME_RANGE_EMPTY;
    for (size_t i = 0; i < width; i++)
        any = range_join(any, held[i]);

    for (size_t row = 0; row < (*points)->time_pages->len; row++) {
        if (!can_fill(*points, row, width) ||
            !range_overlaps(any, page_at((*points)->time_pages, row)->statistics.times))
            whole_rows_share(whole, *points, row);
        else if (!fill_page_row(server, *points, row, held, whole, gained, error))
            return false;
    }
    points_prune(whole);
    points_free(*points);
    *points = g_steal_pointer(&whole);
    return true;
}

bool whole_rows_fill(Server *server, Ceilings *ceilings, const Siblings *siblings, GPtrArray *file, uint64_t *gained,
                     GError **error)
{
    if (!learn_ceilings(server, ceilings, siblings, file, error))
        return false;
    for (size_t i = 0; i < file->len; i++) {
        Points **points = (Points **)&file->pdata[i];
        if (!(*points)->time_pages)
            continue;
        const Family *family = g_hash_table_lookup(siblings->families, (*points)->device->name);
        Ceiling *ceiling = ceiling_of(ceilings, (*points)->device);
        TimeRange times = points_range(*points);
        if (family && range_overlaps(ceiling->rows, times) && !fill_points(server, family, points, gained, error))
            return false;
        ceiling->rows = range_join(ceiling->rows, times);
    }
    return true;
}
