/* The series of one device, and their chunk lists. */
#include "tsfile/index.h"

#include "tsfile/index_node.h"

#include <xxhash.h>

static void clear_chunk(gpointer data)
{
    Chunk *chunk = data;
    g_clear_pointer(&chunk->deleted, g_array_unref);
    g_free(chunk->pages);
}

StoredDevice *stored_device_new(TsFile *file)
{
    StoredDevice *stored = g_new(StoredDevice, 1);
    *stored = (StoredDevice){
        .file = file,
        .series = g_array_new(false, false, sizeof(StoredSeries)),
        .chunks = g_array_new(false, false, sizeof(Chunk)),
        .buffers = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
    };
    g_array_set_clear_func(stored->chunks, clear_chunk);
    return stored;
}

void stored_device_free(StoredDevice *stored)
{
    if (!stored)
        return;
    g_array_unref(stored->series);
    g_array_unref(stored->chunks);
    g_ptr_array_unref(stored->buffers);
    g_free(stored);
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp(((const StoredSeries *)a)->name, ((const StoredSeries *)b)->name);
}

void stored_device_sort(StoredDevice *stored)
{
    g_array_sort(stored->series, compare_names);
}

void stored_device_apply_mods(StoredDevice *stored, const Device *device, const Mods *mods)
{
    for (size_t s = 0; s < stored->series->len; s++) {
        const StoredSeries *series = stored_series_at(stored, s);
        g_autoptr(GArray) common = mods_find(mods, device, series->name, 0, 0);
        for (size_t c = 0; common && c < series->chunk_count; c++) {
            Chunk *chunk = stored_chunk_at(stored, series, c);
            g_autoptr(GArray) deleted = stored->file && !mods_all_reach(mods, chunk->offset)
                                            ? mods_find(mods, device, series->name, 0, chunk->offset)
                                            : g_array_ref(common);
            TimeRange first = deleted_from(deleted, chunk->times.first);
            if (range_covers(first, chunk->times))
                chunk->count = 0;
            else if (range_overlaps(first, chunk->times))
                chunk->deleted = g_steal_pointer(&deleted);
        }
    }
}

typedef struct {
    IndexWalk walk;
    const Device *device;
    const Selection *selection;
    StoredDevice *stored;
    uint64_t least_offset; /* of any chunk */
} Reading;

/* A chunk with all but its offset. */
static Chunk read_statistics(Cursor *in, DataType type)
{
    Cursor start = *in;
    g_auto(Statistics) statistics = statistics_read(in, type);
    if (statistics.count > INT32_MAX || (statistics.count > 0 && range_is_empty(statistics.times)))
        cursor_break(in);
    return (Chunk){ .times = statistics.times,
                    .count = statistics.count,
                    .statistics = { start.next, start.left - in->left } };
}

/* Reads a record from its statistics on; false if it is malformed or its chunks do not add up to the series. */
static bool read_chunks(Reading *reading, Cursor *in, uint8_t flags, StoredSeries *series)
{
    uint64_t list_size = cursor_uvarint(in);
    Chunk whole = read_statistics(in, series->type), sum = { .times = TIME_RANGE_EMPTY };
    Cursor list = cursor_over(cursor_bytes(in, list_size));
    series->first_chunk = reading->stored->chunks->len;
    while (list.left > 0) {
        uint64_t offset = (uint64_t)cursor_i64(&list);
        Chunk chunk = flags & MARKER_KIND_MASK ? read_statistics(&list, series->type) : whole;
        chunk.offset = offset;
        if (offset < TSFILE_HEAD_SIZE || offset >= reading->walk.file->footer_offset)
            return false;
        reading->least_offset = MIN(reading->least_offset, offset);
        sum.count += chunk.count;
        sum.times = range_join(sum.times, chunk.times);
        g_array_append_val(reading->stored->chunks, chunk);
        series->chunk_count++;
    }
    return !in->broken && !list.broken && sum.count == whole.count && sum.times.first == whole.times.first &&
           sum.times.last == whole.times.last;
}

static bool read_series(Reading *reading, Cursor *in, GError **error)
{
    StoredDevice *stored = reading->stored;
    uint8_t flags = cursor_u8(in);
    Bytes name = cursor_var_bytes(in);
    uint8_t type = cursor_u8(in);
    if (in->broken || !name.data || memchr(name.data, 0, name.size))
        return tsfile_refuse(stored->file, error, "damaged: the index of %s is malformed", reading->device->name);

    /* The name ends where the type was, so that it needs no copy. The buffer is ours alone. */
    ((uint8_t *)name.data)[name.size] = 0;
    StoredSeries series = { .name = (const char *)name.data, .type = (DataType)type };
    bool known = type == TYPE_TIME || type_name(type);
    if (!known || !read_chunks(reading, in, flags, &series) || (type == TYPE_TIME && stored->aligned)) {
        g_autofree char *full_name = device_series_name(reading->device, series.name);
        return known ? tsfile_refuse(stored->file, error, "damaged: the index of %s is malformed", full_name)
                     : tsfile_refuse(stored->file, error, "%s has the unknown type %u", full_name, type);
    }

    if (type == TYPE_TIME) {
        stored->aligned = true;
        stored->time_column = series;
    } else if (selection_has_series(reading->selection, reading->device, series.name)) {
        g_array_append_val(stored->series, series);
    } else {
        g_array_set_size(stored->chunks, series.first_chunk);
    }
    return true;
}

static bool visit_records(IndexWalk *walk, const IndexEntry *entry, GError **error)
{
    Reading *reading = (Reading *)walk;
    g_autoptr(GBytes) records = tsfile_read(walk->file, entry->offset, entry->size, error);
    if (!records)
        return false;
    g_ptr_array_add(reading->stored->buffers, g_bytes_ref(records));
    for (Cursor in = cursor_over(bytes_of(records)); in.left > 0;)
        if (!read_series(reading, &in, error))
            return false;
    return true;
}

/* Nothing else would notice a flipped bit in a device's name. */
static bool check_id(const Reading *reading, DevicePlace place, GError **error)
{
    TsFile *file = reading->walk.file;
    if (reading->least_offset == UINT64_MAX)
        return true;
    g_autoptr(GBytes) id = tsfile_read(file, reading->least_offset - place.id_size, place.id_size, error);
    if (id && XXH32(bytes_of(id).data, place.id_size, 0) != place.id_hash)
        return tsfile_refuse(file, error, "damaged: the index has %s where the data has another device",
                             reading->device->name);
    return id != NULL;
}

StoredDevice *tsfile_read_device(TsFile *file, const Device *device, DevicePlace place, const Selection *selection,
                                 bool verify, GError **error)
{
    g_autoptr(StoredDevice) stored = stored_device_new(file);
    Reading reading = { { .file = file, .visit_leaf = visit_records }, device, selection, stored, UINT64_MAX };
    g_autoptr(GBytes) root = tsfile_read(file, place.offset, place.size, error);
    if (!root || !index_walk(&reading.walk, bytes_of(root), error) || (verify && !check_id(&reading, place, error)))
        return NULL;

    stored_device_sort(stored);
    for (size_t i = 1; i < stored->series->len; i++) {
        if (compare_names(stored_series_at(stored, i - 1), stored_series_at(stored, i)) == 0) {
            (void)tsfile_refuse(file, error, "damaged: the index lists a series of %s twice", device->name);
            return NULL;
        }
    }
    return g_steal_pointer(&stored);
}
