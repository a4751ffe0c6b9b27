#include "sink/batch.h"

#include "model/table_change.h"
#include "sink/coalesce.h"

struct Batch {
    Partitioning partitioning;
    GHashTable *devices; /* from a key to a GPtrArray of Points, oldest first */
    GHashTable *tables;  /* from table_of() to the Device with the most tags */
    size_t size;
};

/* Points, and which file they go to. */
typedef struct {
    Points *points;
    int64_t partition;
    guint layer; /* the file's place among those of the partition */
    TimeRange times;
} Placed;

GPtrArray *points_array_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)points_free);
}

static void copy_pages(GArray *to, const GArray *from)
{
    for (guint i = 0; from && i < from->len; i++)
        page_append_copy(to, page_at(from, i));
}

Points *points_of_columns(const Points *points, size_t first, size_t count)
{
    Points *part = points_new(points->device, points->time_pages != NULL);
    part->renamed = points->renamed;
    copy_pages(part->time_pages, points->time_pages);
    for (size_t c = first; c < first + count; c++) {
        const Column *from = points_column(points, c);
        copy_pages(points_add_column(part, from->name, from->type)->pages, from->pages);
    }
    points_prune(part);
    return part;
}

Batch *batch_new(Partitioning partitioning)
{
    Batch *batch = g_new0(Batch, 1);
    batch->partitioning = partitioning;
    batch->devices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    batch->tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)device_unref);
    return batch;
}

void batch_free(Batch *batch)
{
    if (!batch)
        return;
    g_hash_table_unref(batch->devices);
    g_hash_table_unref(batch->tables);
    g_free(batch);
}

static char *table_of(const Device *device)
{
    return table_describe(device->database ? device->database : "", device->table);
}

bool batch_takes(const Batch *batch, const Device *device)
{
    g_autofree char *table = device->table ? table_of(device) : NULL;
    const Device *model = table ? g_hash_table_lookup(batch->tables, table) : NULL;
    for (size_t i = 0; model && i < MIN(model->tag_count, device->tag_count); i++)
        if (!g_str_equal(model->tag_names[i], device->tag_names[i]))
            return false;
    return true;
}

static void note_table(Batch *batch, const Device *device)
{
    g_autofree char *table = table_of(device);
    const Device *model = g_hash_table_lookup(batch->tables, table);
    if (!model || model->tag_count < device->tag_count)
        g_hash_table_insert(batch->tables, g_steal_pointer(&table), device_ref(device));
}

void batch_add(Batch *batch, Points *points)
{
    if (points->device->table)
        note_table(batch, points->device);
    GPtrArray *frames = g_hash_table_lookup(batch->devices, points->device->key);
    if (!frames) {
        frames = points_array_new();
        g_hash_table_insert(batch->devices, g_strdup(points->device->key), frames);
    }
    g_ptr_array_add(frames, points);
    batch->size += points_size(points);
}

size_t batch_size(const Batch *batch)
{
    return batch->size;
}

bool points_overlap(const Points *points, const char *measurement, TimeRange range)
{
    for (guint c = 0; c < points->columns->len; c++)
        if (g_str_equal(points_column(points, c)->name, measurement))
            return range_overlaps(column_range(points_column(points, c)), range);
    return false;
}

bool batch_overlaps(const Batch *batch, const Device *device, const char *measurement, TimeRange range)
{
    const GPtrArray *frames = g_hash_table_lookup(batch->devices, device->key);
    for (guint i = 0; frames && i < frames->len; i++)
        if (points_overlap(frames->pdata[i], measurement, range))
            return true;
    return false;
}

static int64_t partition_start(const Batch *batch, const Points *points)
{
    return partition_of(batch->partitioning, points_range(points).first).first;
}

static int compare_partitions(const void *a, const void *b, void *batch)
{
    int64_t left = partition_start(batch, *(Points *const *)a), right = partition_start(batch, *(Points *const *)b);
    return (left > right) - (left < right);
}

/* Where the frames from `start` stop sharing a partition, an alignment and their types. */
static guint run_end(const Batch *batch, const GPtrArray *frames, guint start)
{
    const Points *first = frames->pdata[start];
    int64_t partition = partition_start(batch, first);
    g_autoptr(GHashTable) columns = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = start; i < frames->len; i++) {
        const Points *points = frames->pdata[i];
        if (partition_start(batch, points) != partition || !points->time_pages != !first->time_pages)
            return i;
        for (guint c = 0; c < points->columns->len; c++) {
            Column *column = points_column(points, c);
            const Column *known = g_hash_table_lookup(columns, column->name);
            if (known && known->type != column->type)
                return i;
            if (!known)
                g_hash_table_insert(columns, column->name, column);
        }
    }
    return frames->len;
}

/* Takes those frames over as tracks: lists of pieces that may not overlap in a file. An aligned device is one track,
 * and so is each other series. */
static GPtrArray *take_tracks(GPtrArray *frames, guint start, guint end)
{
    GPtrArray *tracks = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    if (end - start == 1 || ((const Points *)frames->pdata[start])->time_pages) {
        g_ptr_array_add(tracks, points_array_new());
        for (guint i = start; i < end; i++)
            g_ptr_array_add(tracks->pdata[0], g_steal_pointer(&frames->pdata[i]));
        return tracks;
    }

    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = start; i < end; i++) {
        g_autoptr(Points) points = g_steal_pointer(&frames->pdata[i]);
        for (guint c = 0; c < points->columns->len; c++) {
            Points *piece = points_of_columns(points, c, 1);
            GPtrArray *track = g_hash_table_lookup(by_name, points_column(piece, 0)->name);
            if (!track) {
                track = points_array_new();
                g_hash_table_insert(by_name, points_column(piece, 0)->name, track);
                g_ptr_array_add(tracks, track);
            }
            g_ptr_array_add(track, piece);
        }
    }
    return tracks;
}

/* Puts each piece in the lowest layer from `lowest` that is above all older pieces that it overlaps. Returns the
 * first layer that stays free. */
static guint place_track(const Batch *batch, GPtrArray *track, guint lowest, GArray *placed)
{
    guint first = placed->len, unused = lowest;
    TimeRange covered = TIME_RANGE_EMPTY;
    for (guint i = 0; i < track->len; i++) {
        Points *points = g_steal_pointer(&track->pdata[i]);
        Placed piece = { points, partition_start(batch, points), lowest, points_range(points) };
        for (guint p = range_overlaps(covered, piece.times) ? first : placed->len; p < placed->len; p++) {
            const Placed *older = &g_array_index(placed, Placed, p);
            if (range_overlaps(older->times, piece.times))
                piece.layer = MAX(piece.layer, older->layer + 1);
        }
        covered = range_join(covered, piece.times);
        unused = MAX(unused, piece.layer + 1);
        g_array_append_val(placed, piece);
    }
    return unused;
}

static bool place_device(Batch *batch, GPtrArray *frames, GArray *placed, GError **error)
{
    g_ptr_array_sort_with_data(frames, compare_partitions, batch); /* stable */
    guint unused = 0;
    int64_t partition = 0;
    for (guint start = 0, end; start < frames->len; start = end) {
        int64_t next = partition_start(batch, frames->pdata[start]);
        guint lowest = next == partition ? unused : 0;
        partition = next;
        unused = lowest;
        end = run_end(batch, frames, start);

        g_autoptr(GPtrArray) tracks = take_tracks(frames, start, end);
        for (guint i = 0; i < tracks->len; i++) {
            if (!coalesce(tracks->pdata[i], error))
                return false;
            guint above = place_track(batch, tracks->pdata[i], lowest, placed);
            unused = MAX(unused, above);
        }
    }
    return true;
}

static int compare_files(const void *a, const void *b)
{
    const Placed *left = a, *right = b;
    const Device *one = left->points->device, *other = right->points->device;
    if (left->partition != right->partition)
        return left->partition < right->partition ? -1 : 1;
    if (!one->table != !other->table)
        return one->table ? 1 : -1;
    int order = g_strcmp0(one->database, other->database);
    return order ? order : (left->layer > right->layer) - (left->layer < right->layer);
}

GPtrArray *batch_take_files(Batch *batch, GError **error)
{
    g_autoptr(GArray) placed = g_array_new(false, false, sizeof(Placed));
    bool sound = true;
    GHashTableIter each;
    g_hash_table_iter_init(&each, batch->devices);
    for (void *frames; sound && g_hash_table_iter_next(&each, NULL, &frames);)
        sound = place_device(batch, frames, placed, error);
    g_hash_table_remove_all(batch->devices);
    g_hash_table_remove_all(batch->tables);
    batch->size = 0;

    g_array_sort(placed, compare_files);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < placed->len; i++) {
        const Placed *piece = &g_array_index(placed, Placed, i);
        if (i == 0 || compare_files(piece - 1, piece) != 0)
            g_ptr_array_add(files, points_array_new());
        g_ptr_array_add(files->pdata[files->len - 1], piece->points);
    }
    return sound ? g_steal_pointer(&files) : NULL;
}
