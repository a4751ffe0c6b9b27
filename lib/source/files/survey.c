/* What the indexes and mods tell of each series in a range. */
#include "source/files/device_view.h"

/* The points of a chunk in a range are decided by its file, its place there, and the deletions that touch them. */
static uint64_t stamp_chunk(uint64_t stamp, const StoredFile *file, const Chunk *chunk, TimeRange times)
{
    uint64_t facts[] = { file->identity, chunk->offset, (uint64_t)times.first, (uint64_t)times.last };
    stamp = hash_more(stamp, facts, sizeof facts);
    while (!range_is_empty(times)) {
        TimeRange deleted = range_intersect(deleted_from(chunk->deleted, times.first), times);
        if (range_is_empty(deleted))
            break;
        stamp = hash_more(stamp, &deleted, sizeof deleted);
        times = range_after(times, deleted.last);
    }
    return stamp;
}

/* Returns whether the part has any point in `range` that is not plainly deleted. */
static bool summarize_part(const Part *part, const StoredFile *file, TimeRange range, Summary *summary)
{
    bool any = false;
    for (size_t c = 0; c < part->series->chunk_count; c++) {
        const Chunk *chunk = stored_chunk_at(part->stored, part->series, c);
        TimeRange times = range_intersect(chunk->times, range);
        if (chunk->count == 0 || range_is_empty(times) ||
            range_covers(deleted_from(chunk->deleted, times.first), times))
            continue;
        summary->exact &=
            !chunk->deleted && range_covers(range, chunk->times) && !range_overlaps(summary->times, times);
        summary->times = range_join(summary->times, times);
        summary->count += chunk->count;
        summary->stamp = stamp_chunk(summary->stamp, file, chunk, times);
        any = true;
    }
    return any;
}

static const StoredFile *file_of(const Store *store, const Part *part)
{
    return snapshot_file(store->snapshot, part->file)->file;
}

static const Part *newer_of(const Store *store, const Part *known, const Part *other)
{
    return !known || (other && stored_file_is_newer(file_of(store, other), file_of(store, known))) ? other : known;
}

/* A series that was dropped and made again has its old points deleted, so the newest part with points has its type.
 * Returns that part, or NULL. */
static const Part *add_series(const Store *store, const Part *parts, size_t count, TimeRange range, TimeRange alive,
                              DeviceSeries *entry)
{
    Summary summary = { .times = TIME_RANGE_EMPTY, .exact = true, .proof = true };
    const Part *newest = NULL;
    for (const Part *part = parts; part < parts + count; part++)
        if (summarize_part(part, file_of(store, part), alive, &summary))
            newest = newer_of(store, newest, part);
    if (newest) {
        summary.stamp = MAX(summary.stamp, 1);
        device_series_add(entry, newest->series->name, newest->series->type, range)->summary = summary;
    }
    return newest;
}

/* Labels the entry with the device as the part's file has it. */
static bool label(Store *store, const DeviceView *view, const Part *part, DeviceSeries *entry, GError **error)
{
    const Holding *holding = snapshot_holding(store->snapshot, view->first_holding);
    while (holding->file != part->file)
        holding++;
    Device *device = snapshot_complete_device(store->snapshot, holding->device);
    if (!device)
        return fail(error, PIPE_ERROR_DATA,
                    "%s: the WAL does not name the TAG columns of table %s; start the server once to have it flushed",
                    file_of(store, part)->path, holding->device->table);
    device_unref(entry->device);
    entry->device = device;
    entry->aligned = part->stored->aligned;
    return true;
}

static bool survey_device(Store *store, const DeviceView *view, const Device *device, TimeRange range,
                          GPtrArray *devices, GError **error)
{
    g_autoptr(DeviceSeries) entry = device_series_new(device, false);
    TimeRange alive = store_alive_range(store, device, range);
    const Part *newest = NULL;
    for (size_t first = 0, count; first < view->parts->len; first += count) {
        const Part *parts = device_view_part(view, first);
        count = device_view_find(view, parts->series->name, &first);
        newest = newer_of(store, newest, add_series(store, parts, count, range, alive, entry));
    }
    if (!newest)
        return true;
    if (!label(store, view, newest, entry, error))
        return false;
    store->source.matched = true;
    g_ptr_array_add(devices, g_steal_pointer(&entry));
    return true;
}

bool store_count_devices(Source *self, TimeRange range, size_t *count, GError **error)
{
    Store *store = (Store *)self;
    if (!store_take_snapshot(store, range, error))
        return false;
    *count = store->snapshot->holdings->len;
    return true;
}

GPtrArray *store_survey(Source *self, TimeRange range, GError **error)
{
    Store *store = (Store *)self;
    if (!store_take_snapshot(store, range, error))
        return NULL;
    g_autoptr(GPtrArray) devices = device_list_new();
    for (size_t next = 0; next < store->snapshot->holdings->len;) {
        g_autoptr(Device) device = device_ref(snapshot_holding(store->snapshot, next)->device);
        if (self->surveys && !self->surveys(device, self->surveys_context)) {
            next++;
            continue;
        }
        g_auto(DeviceView) view = { 0 };
        if (!device_view_open(&view, store, device, error) ||
            !survey_device(store, &view, device, range, devices, error))
            return NULL;
        next = view.end_holding;
        store->retakes = 0;
    }
    if (store->update_types && devices->len > 0 && !store->update_types(store, devices, error))
        return NULL;
    return g_steal_pointer(&devices);
}
