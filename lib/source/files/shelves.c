/* A look: the times of each shelf, and the periods that they make. */
#include "source/files/store.h"

#include "base/stop.h"

void store_begin_look(Store *store)
{
    g_array_set_size(store->shelves, 0);
    g_array_set_size(store->periods, 0);
    store->snapshot_range = TIME_RANGE_EMPTY;
    store->source.unfinished_since = INT64_MAX;
    if (store->following)
        store_forget_mended(store);

    GHashTable *oldest = store->earlier_extents;
    store->earlier_extents = store->extents;
    store->extents = oldest;
    g_hash_table_remove_all(oldest);
}

/* Reads the whole index of the selected devices; until a series has matched, of the other shards' too. */
static bool scan_file(Store *store, StoredFile *file, TimeRange *times, GError **error)
{
    Selection selection = store->source.matched ? *store->selection : selection_unsharded(store->selection);
    g_autoptr(Snapshot) snapshot = snapshot_new(store->pool, &selection, store->database);
    if (!snapshot_add(snapshot, file, error))
        return false;
    for (size_t h = 0; h < snapshot->holdings->len; h++) {
        g_autoptr(StoredDevice) stored = snapshot_read_device(snapshot, snapshot_holding(snapshot, h), error);
        if (!stored)
            return false;
        store->source.matched |= stored->series->len > 0;
        for (size_t s = 0; s < stored->series->len; s++)
            for (size_t c = 0; c < stored_series_at(stored, s)->chunk_count; c++)
                *times = range_join(*times, stored_chunk_at(stored, stored_series_at(stored, s), c)->times);
    }
    return true;
}

/* Widens `times` by those of the file's selected series. Sets `moved` instead if its server has replaced it. */
static bool measure_file(Store *store, StoredFile *file, TimeRange *times, bool *moved, GError **error)
{
    if (store_is_bad(store, file))
        return true;
    const TimeRange *known = g_hash_table_lookup(store->earlier_extents, &file->state);
    TimeRange extent = known ? *known : TIME_RANGE_EMPTY;
    g_autoptr(GError) cause = NULL;
    if (!stop_check(error))
        return false;
    if (!known && !scan_file(store, file, &extent, &cause)) {
        *moved |= store_file_moved(file, cause);
        return store_file_moved(file, cause) || store_reject(store, file, cause, error);
    }
    g_hash_table_insert(store->extents, g_memdup2(&file->state, sizeof file->state), g_memdup2(&extent, sizeof extent));
    *times = range_join(*times, extent);
    return true;
}

static bool measure_shelf(Store *store, const Shelf *shelf, bool until_matched, TimeRange *times, GError **error)
{
    for (bool moved = true; moved;) {
        moved = false;
        g_autoptr(GPtrArray) files = stored_file_list_new();
        if (!store_list_shelf(store, shelf, files, error))
            return false;
        for (size_t i = 0; i < files->len && !(until_matched && store->source.matched); i++)
            if (!measure_file(store, files->pdata[i], times, &moved, error))
                return false;
    }
    return true;
}

static bool is_unbounded(TimeRange bounds)
{
    return range_covers(bounds, TIME_RANGE_ALL);
}

/* Where its folder tells a shelf's times, no file is opened. */
static bool add_shelf(Store *store, Shelf shelf, GError **error)
{
    g_array_append_val(store->shelves, shelf);
    TimeRange times = TIME_RANGE_EMPTY;
    if (!is_unbounded(shelf.times))
        return true;
    if (!measure_shelf(store, &shelf, false, &times, error))
        return false;
    g_array_index(store->shelves, Shelf, store->shelves->len - 1).times = times;
    if (range_is_empty(times))
        g_array_set_size(store->shelves, store->shelves->len - 1);
    return true;
}

bool store_add_file(Store *store, StoredFile *file, GError **error)
{
    return add_shelf(store, (Shelf){ .times = file->bounds, .file = stored_file_ref(file) }, error);
}

bool store_add_live_partition(Store *store, Partition *partition, GError **error)
{
    return add_shelf(store, (Shelf){ .times = partition->bounds, .partition = partition_ref(partition) }, error);
}

static int compare_starts(gconstpointer a, gconstpointer b)
{
    int64_t left = ((const Shelf *)a)->times.first, right = ((const Shelf *)b)->times.first;
    return (left > right) - (left < right);
}

static void make_periods(Store *store)
{
    g_array_sort(store->shelves, compare_starts);
    Partitioning partitioning = store->source.partitioning;
    GArray *periods = store->periods;
    for (size_t s = 0; s < store->shelves->len; s++) {
        TimeRange times = g_array_index(store->shelves, Shelf, s).times;
        times = range_join(partition_of(partitioning, times.first), partition_of(partitioning, times.last));
        Period *last = periods->len ? &g_array_index(periods, Period, periods->len - 1) : NULL;
        if (last && range_overlaps(last->times, times))
            *last = (Period){ range_join(last->times, times), last->first_shelf, s + 1 };
        else
            g_array_append_vals(periods, &(Period){ times, s, s + 1 }, 1);
    }
}

static bool estimate_size(Store *store, GError **error)
{
    TimeRange range;
    if (!selection_range(store->selection, store->source.precision, &range, NULL))
        range = TIME_RANGE_ALL;
    g_autoptr(GPtrArray) files = stored_file_list_new();
    for (size_t s = 0; s < store->shelves->len; s++) {
        const Shelf *shelf = &g_array_index(store->shelves, Shelf, s);
        if (range_overlaps(shelf->times, range) && !store_list_shelf(store, shelf, files, error))
            return false;
    }
    for (size_t i = 0; i < files->len; i++)
        store->source.size_hint += ((const StoredFile *)files->pdata[i])->size;
    store->sized = true;
    return true;
}

bool store_finish_look(Store *store, GError **error)
{
    make_periods(store);
    for (size_t s = 0; s < store->shelves->len && !store->source.matched; s++) {
        TimeRange times = TIME_RANGE_EMPTY;
        if (!measure_shelf(store, &g_array_index(store->shelves, Shelf, s), true, &times, error))
            return false;
    }
    return store->sized || estimate_size(store, error);
}

size_t store_seek_period(const Store *store, int64_t time)
{
    size_t low = 0, high = store->periods->len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (g_array_index(store->periods, Period, middle).times.last < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool store_next_period(Source *self, TimeRange range, TimeRange *period, GError **error G_GNUC_UNUSED)
{
    const Store *store = (const Store *)self;
    size_t index = store_seek_period(store, range.first);
    *period = index < store->periods->len ? g_array_index(store->periods, Period, index).times : TIME_RANGE_EMPTY;
    if (!range_overlaps(*period, range))
        *period = TIME_RANGE_EMPTY;
    return true;
}
