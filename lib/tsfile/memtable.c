#include "tsfile/memtable.h"

#include "base/limits.h"
#include "model/merge.h"

#include <xxhash.h>

/* Of all points that are not encoded yet. */
#define LOOSE_BYTES (32 * MIB)
#define LOOSE_POINT_BYTES 17

/* A page of points that arrived together. */
typedef struct {
    Span span;
    const MemtableSeries *series;
    DataType type;
    Page page;
    GArray *deleted; /* or NULL */
} Run;

struct MemtableSeries {
    const Device *device;
    char *name;
    DataType type;
    uint64_t deletions_seen;
    GArray *times; /* with `loose`: points in order of arrival; NULL while there are none */
    Vector loose;
    GPtrArray *runs; /* of Run, oldest first */
};

typedef struct {
    Device *device;
    bool aligned;
    GHashTable *series; /* by name; until finished */
    Points *points;     /* once finished; never aligned */
} MemtableDevice;

struct Memtable {
    char *database;
    const Selection *selection;
    Mods *deletions;
    GPtrArray *devices;
    GHashTable *devices_by_key;
    size_t loose_size;
};

static void run_free(gpointer data)
{
    Run *run = data;
    page_clear(&run->page);
    g_clear_pointer(&run->deleted, g_array_unref);
    g_free(run);
}

static void series_free(gpointer data)
{
    MemtableSeries *series = data;
    g_free(series->name);
    g_clear_pointer(&series->times, g_array_unref);
    vector_clear(&series->loose);
    g_ptr_array_unref(series->runs);
    g_free(series);
}

static void device_free(gpointer data)
{
    MemtableDevice *entry = data;
    g_hash_table_unref(entry->series);
    g_clear_pointer(&entry->points, points_free);
    device_unref(entry->device);
    g_free(entry);
}

Memtable *memtable_new(const char *database, const Selection *selection)
{
    Memtable *memtable = g_rc_box_new(Memtable);
    *memtable = (Memtable){
        .database = g_strdup(database),
        .selection = selection,
        .deletions = mods_new(),
        .devices = g_ptr_array_new_with_free_func(device_free),
        .devices_by_key = g_hash_table_new(g_str_hash, g_str_equal),
    };
    return memtable;
}

Memtable *memtable_ref(Memtable *memtable)
{
    return g_rc_box_acquire(memtable);
}

static void clear_memtable(gpointer data)
{
    Memtable *memtable = data;
    g_free(memtable->database);
    mods_free(memtable->deletions);
    g_hash_table_unref(memtable->devices_by_key);
    g_ptr_array_unref(memtable->devices);
}

void memtable_unref(Memtable *memtable)
{
    if (memtable)
        g_rc_box_release_full(memtable, clear_memtable);
}

const char *memtable_database(const Memtable *memtable)
{
    return memtable->database;
}

void memtable_reset(Memtable *memtable)
{
    for (size_t i = 0; i < memtable->devices->len; i++)
        g_hash_table_remove_all(((MemtableDevice *)memtable->devices->pdata[i])->series);
    memtable->loose_size = 0;
}

Mods *memtable_deletions(Memtable *memtable)
{
    return memtable->deletions;
}

static Points *load_run(const Span *self, GError **error G_GNUC_UNUSED)
{
    const Run *run = (const Run *)self;
    Points *points = points_new(run->series->device, false);
    page_append_copy(points_add_column(points, run->series->name, run->type)->pages, &run->page);
    return points;
}

static const GArray *run_deletions(const Span *self, const char *column G_GNUC_UNUSED)
{
    return ((const Run *)self)->deleted;
}

typedef struct {
    int64_t time;
    size_t row;
} Arrival;

static int compare_arrivals(gconstpointer a, gconstpointer b)
{
    int64_t left = ((const Arrival *)a)->time, right = ((const Arrival *)b)->time;
    return (left > right) - (left < right);
}

static Page encode_loose(const MemtableSeries *series)
{
    g_autoptr(GArray) arrivals = g_array_sized_new(false, false, sizeof(Arrival), series->times->len);
    for (size_t row = 0; row < series->times->len; row++)
        if (series->loose.present[row])
            g_array_append_vals(arrivals, &(Arrival){ g_array_index(series->times, int64_t, row), row }, 1);
    g_array_sort(arrivals, compare_arrivals); /* stable, so the last of one time is the latest */

    g_autofree int64_t *times = g_new(int64_t, arrivals->len + 1);
    g_auto(Vector) values = { 0 };
    vector_init(&values, series->type);
    for (size_t i = 0; i < arrivals->len; i++) {
        const Arrival *arrival = &g_array_index(arrivals, Arrival, i);
        if (i + 1 < arrivals->len && arrival[1].time == arrival->time)
            continue;
        times[values.count] = arrival->time;
        vector_append(&values, &series->loose, arrival->row, 1);
    }
    return values.count ? page_encode(times, &values, 0, values.count) : PAGE_EMPTY;
}

static void seal(Memtable *memtable, MemtableSeries *series)
{
    if (!series->times)
        return;
    Page page = encode_loose(series);
    if (page.stored) {
        Run run = { { page.statistics.times, 0, load_run, run_deletions }, series, series->type, page, NULL };
        g_ptr_array_add(series->runs, g_memdup2(&run, sizeof run));
    }
    memtable->loose_size -=
        series->loose.count * LOOSE_POINT_BYTES + (series->loose.heap ? series->loose.heap->len : 0);
    g_clear_pointer(&series->times, g_array_unref);
    vector_clear(&series->loose);
}

static void seal_all(Memtable *memtable)
{
    for (size_t i = 0; i < memtable->devices->len; i++) {
        GHashTableIter each;
        g_hash_table_iter_init(&each, ((MemtableDevice *)memtable->devices->pdata[i])->series);
        for (gpointer series; g_hash_table_iter_next(&each, NULL, &series);)
            seal(memtable, series);
    }
}

static void delete_from_run(Run *run, const GArray *deleted)
{
    TimeRange times = run->span.times;
    while (!range_is_empty(times)) {
        TimeRange hit = range_intersect(deleted_from(deleted, times.first), times);
        if (range_is_empty(hit))
            break;
        if (!run->deleted)
            run->deleted = g_array_new(false, false, sizeof(TimeRange));
        g_array_append_val(run->deleted, hit);
        times = range_after(times, hit.last);
    }
}

/* Applies the deletions that came since the series was last written, so that a deletion need not seek its series. */
static void catch_up(const Memtable *memtable, MemtableSeries *series)
{
    g_autoptr(GArray) deleted = mods_find(memtable->deletions, series->device, series->name, series->deletions_seen, 0);
    series->deletions_seen = mods_count(memtable->deletions);
    if (!deleted)
        return;
    for (size_t row = 0; row < series->loose.count; row++) {
        int64_t time = g_array_index(series->times, int64_t, row);
        series->loose.present[row] &= !range_holds(deleted_from(deleted, time), time);
    }
    for (size_t i = 0; i < series->runs->len; i++)
        delete_from_run(series->runs->pdata[i], deleted);
}

static MemtableDevice *find_device(Memtable *memtable, const Device *device)
{
    MemtableDevice *entry = g_hash_table_lookup(memtable->devices_by_key, device->key);
    if (!entry) {
        entry = g_new0(MemtableDevice, 1);
        entry->device = device_ref(device);
        entry->series = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, series_free);
        g_ptr_array_add(memtable->devices, entry);
        g_hash_table_insert(memtable->devices_by_key, entry->device->key, entry);
    }
    return entry;
}

MemtableSeries *memtable_series(Memtable *memtable, const Device *device, bool aligned, const char *name, DataType type)
{
    if (!selection_has_series(memtable->selection, device, name))
        return NULL;
    MemtableDevice *entry = find_device(memtable, device);
    entry->aligned = aligned;
    MemtableSeries *series = g_hash_table_lookup(entry->series, name);
    if (!series) {
        series = g_new(MemtableSeries, 1);
        *series = (MemtableSeries){ .device = entry->device,
                                    .name = g_strdup(name),
                                    .deletions_seen = mods_count(memtable->deletions),
                                    .runs = g_ptr_array_new_with_free_func(run_free) };
        g_hash_table_insert(entry->series, series->name, series);
    }
    catch_up(memtable, series);
    if (series->type != type)
        seal(memtable, series);
    series->type = type;
    return series;
}

void memtable_insert(Memtable *memtable, MemtableSeries *series, int64_t time, Cell cell, Bytes text)
{
    Vector *loose = &series->loose;
    if (!series->times) {
        series->times = g_array_new(false, false, sizeof(int64_t));
        vector_init(loose, series->type);
    }
    g_array_append_val(series->times, time);
    if (loose->heap)
        cell = vector_store_text(loose, text);
    *vector_grow(loose, 1) = cell;
    memtable->loose_size += LOOSE_POINT_BYTES + (loose->heap ? text.size : 0);

    if (loose->count >= PAGE_ROWS || (loose->heap && loose->heap->len >= PAGE_TEXT_BYTES))
        seal(memtable, series);
    else if (memtable->loose_size > LOOSE_BYTES)
        seal_all(memtable);
}

typedef struct {
    Receiver receiver;
    Points *points; /* of one series */
} Collector;

static bool collect_pages(Receiver *self, const Points *points, GError **error G_GNUC_UNUSED)
{
    page_append_copy(points_column(((Collector *)self)->points, 0)->pages, page_at(points_column(points, 0)->pages, 0));
    return true;
}

static bool collect_rows(Receiver *self, const Rows *rows, GError **error G_GNUC_UNUSED)
{
    points_encode(((Collector *)self)->points, rows, 0, rows_count(rows));
    return true;
}

static bool finish_series(Memtable *memtable, MemtableSeries *series, Points *into, GError **error)
{
    catch_up(memtable, series);
    seal(memtable, series);
    for (size_t i = 0; i < series->runs->len; i++) {
        Run *run = series->runs->pdata[i];
        run->span.rank = i;
        if (run->deleted)
            ranges_normalize(run->deleted);
    }

    g_autoptr(Rows) shape = rows_new(series->device, false);
    rows_add_column(shape, series->name, series->type);
    g_autoptr(Points) merged = points_new(series->device, false);
    points_add_column(merged, series->name, series->type);
    Collector collector = { { collect_pages, collect_rows }, merged };
    if (!merge_spans(series->runs, shape, TIME_RANGE_ALL, true, &collector.receiver, error))
        return false;

    Column *column = points_add_column(into, series->name, series->type);
    GArray *none = column->pages;
    column->pages = points_column(merged, 0)->pages;
    points_column(merged, 0)->pages = none;
    return true;
}

bool memtable_finish(Memtable *memtable, GError **error)
{
    for (size_t i = 0; i < memtable->devices->len; i++) {
        MemtableDevice *entry = memtable->devices->pdata[i];
        entry->points = points_new(entry->device, false);
        GHashTableIter each;
        g_hash_table_iter_init(&each, entry->series);
        for (gpointer series; g_hash_table_iter_next(&each, NULL, &series); g_hash_table_iter_remove(&each))
            if (!finish_series(memtable, series, entry->points, error))
                return false;
    }
    return true;
}

void memtable_list_devices(const Memtable *memtable, DeviceVisit visit, void *context)
{
    for (size_t i = 0; i < memtable->devices->len; i++)
        visit(((const MemtableDevice *)memtable->devices->pdata[i])->device, (DevicePlace){ .offset = i }, context);
}

StoredDevice *memtable_read_device(const Memtable *memtable, DevicePlace place)
{
    const MemtableDevice *entry = memtable->devices->pdata[place.offset];
    StoredDevice *stored = stored_device_new(NULL);
    stored->aligned = entry->aligned;
    for (size_t c = 0; c < entry->points->columns->len; c++) {
        const Column *column = points_column(entry->points, c);
        StoredSeries series = { column->name, column->type, stored->chunks->len, column->pages->len };
        g_array_append_val(stored->series, series);
        for (size_t p = 0; p < column->pages->len; p++) {
            const Page *page = page_at(column->pages, p);
            Bytes bytes = bytes_of(page->stored);
            Chunk chunk = { .times = page->statistics.times,
                            .count = page->statistics.count,
                            .offset = XXH3_64bits(bytes.data, bytes.size),
                            .page = page };
            g_array_append_val(stored->chunks, chunk);
        }
    }
    stored_device_sort(stored);
    return stored;
}
