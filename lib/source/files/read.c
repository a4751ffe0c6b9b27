/* Delivers the points of each device, a group of series at a time. If a file goes away or turns out bad meanwhile,
 * the group is taken up again after its last delivered time. */
#include "source/files/device_view.h"

#include "base/limits.h"
#include "base/stop.h"
#include "tsfile/spans.h"

/* An aligned device is split only where one decoded page row would be larger. */
#define PAGE_ROW_BYTES (8 * MIB)
#define DECODED_CELL_BYTES (sizeof(Cell) + 1)

typedef struct {
    Receiver tracker; /* passes points on to `receiver`, and moves `remaining` past them */
    Receiver *receiver;
    Store *store;
    const DeviceSeries *entry;
    DeviceView view;
    GPtrArray *wanted;             /* of Series; those of one group are together */
    size_t group_start, group_end; /* equal while no group is chosen */
    TimeRange remaining;
} Reading;

static void reading_clear(Reading *reading)
{
    device_view_clear(&reading->view);
    g_ptr_array_unref(reading->wanted);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

static bool advance(Reading *reading, TimeRange delivered, GError **error)
{
    reading->remaining = range_after(reading->remaining, delivered.last);
    reading->store->retakes = 0;
    return stop_check(error);
}

static bool track_pages(Receiver *self, const Points *points, GError **error)
{
    Reading *reading = (Reading *)self;
    return receiver_take_pages(reading->receiver, points, error) && advance(reading, points_range(points), error);
}

static bool track_rows(Receiver *self, const Rows *rows, GError **error)
{
    Reading *reading = (Reading *)self;
    return receiver_take_rows(reading->receiver, rows, error) && advance(reading, rows_range(rows), error);
}

static const Series *wanted_at(const Reading *reading, size_t index)
{
    return reading->wanted->pdata[index];
}

static SpanRequest request_for(const Reading *reading, const Part *part)
{
    return (SpanRequest){ part->stored, reading->entry->device, reading->remaining, part->file,
                          snapshot_file(reading->store->snapshot, part->file)->file->verify };
}

/* Takes the next series, and of an aligned device as many more with the same wanted times as fit a page row. */
static bool choose_group(Reading *reading, GError **error)
{
    TimeRange wanted = wanted_at(reading, reading->group_start)->wanted;
    reading->remaining = store_alive_range(reading->store, reading->entry->device, wanted);
    uint64_t rows = 0, text_size = 0;
    size_t end = reading->group_start;
    for (; reading->entry->aligned && end < reading->wanted->len; end++) {
        if (range_compare(wanted_at(reading, end)->wanted, wanted) != 0)
            break;
        uint64_t column_text_size = 0;
        size_t first, count = device_view_find(&reading->view, wanted_at(reading, end)->name, &first);
        for (size_t i = first; i < first + count; i++) {
            const Part *part = device_view_part(&reading->view, i);
            SpanRequest request = request_for(reading, part);
            if (!spans_measure(&request, part->series, &rows, &column_text_size, error))
                return false;
        }
        text_size += column_text_size;
        if ((end - reading->group_start + 1) * rows * DECODED_CELL_BYTES + text_size > PAGE_ROW_BYTES)
            break;
    }
    reading->group_end = MAX(end, reading->group_start + 1);
    return true;
}

/* By file, and within one in the order of its series. */
static int compare_places(gconstpointer a, gconstpointer b)
{
    const Part *left = a, *right = b;
    if (left->stored != right->stored)
        return (uintptr_t)left->stored < (uintptr_t)right->stored ? -1 : 1;
    return (left->series > right->series) - (left->series < right->series);
}

static bool add_spans(const Reading *reading, GArray *parts, GPtrArray *spans, GError **error)
{
    g_array_sort(parts, compare_places);
    g_autoptr(GPtrArray) series = g_ptr_array_new();
    for (size_t i = 0; i < parts->len; i++) {
        const Part *part = &g_array_index(parts, Part, i);
        g_ptr_array_add(series, (gpointer)part->series);
        if (i + 1 < parts->len && part[1].stored == part->stored)
            continue;
        SpanRequest request = request_for(reading, part);
        if (!spans_add(spans, &request, (const StoredSeries *const *)series->pdata, series->len, error))
            return false;
        g_ptr_array_set_size(series, 0);
    }
    return true;
}

static bool merge_group(Reading *reading, GError **error)
{
    g_autoptr(Rows) shape = rows_new(reading->entry->device, reading->entry->aligned);
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(Part));
    for (size_t i = reading->group_start; i < reading->group_end; i++) {
        const Series *series = wanted_at(reading, i);
        rows_add_column(shape, series->name, series->type);
        size_t first, count = device_view_find(&reading->view, series->name, &first);
        if (count > 0)
            g_array_append_vals(parts, device_view_part(&reading->view, first), (guint)count);
    }
    /* A whole page must bring back neither expired points nor delivered ones. */
    bool strict = reading->store->selection->strict ||
                  reading->remaining.first != wanted_at(reading, reading->group_start)->wanted.first;
    g_autoptr(GPtrArray) spans = span_list_new();
    return add_spans(reading, parts, spans, error) &&
           merge_spans(spans, shape, reading->remaining, strict, &reading->tracker, error);
}

static bool read_groups(Reading *reading, GError **error)
{
    for (; reading->group_start < reading->wanted->len; reading->group_start = reading->group_end)
        if ((reading->group_end == reading->group_start && !choose_group(reading, error)) ||
            !merge_group(reading, error))
            return false;
    return true;
}

static OpenFile *file_of_holding(const Reading *reading, size_t index)
{
    const Snapshot *snapshot = reading->store->snapshot;
    return snapshot_file(snapshot, snapshot_holding(snapshot, index)->file);
}

static OpenFile *find_culprit(const Reading *reading)
{
    for (size_t i = reading->view.first_holding; i < reading->view.end_holding; i++)
        if (file_of_holding(reading, i)->tsfile && file_of_holding(reading, i)->tsfile->faulty)
            return file_of_holding(reading, i);
    return NULL;
}

static void note_progress(const Reading *reading)
{
    Source *source = &reading->store->source;
    for (size_t i = reading->view.first_holding; i < reading->view.end_holding; i++)
        source->size_read += file_of_holding(reading, i)->file->size / file_of_holding(reading, i)->device_count;
    source->size_read = MIN(source->size_read, source->size_hint);
}

static int compare_wanted(gconstpointer a, gconstpointer b)
{
    return range_compare((*(const Series *const *)a)->wanted, (*(const Series *const *)b)->wanted);
}

static bool read_device(Store *store, const DeviceSeries *entry, Receiver *receiver, GError **error)
{
    g_auto(Reading) reading = { { track_pages, track_rows }, receiver, store, entry, .wanted = g_ptr_array_new() };
    for (size_t i = 0; i < entry->series->len; i++)
        if (!range_is_empty(series_at(entry, i)->wanted))
            g_ptr_array_add(reading.wanted, series_at(entry, i));
    if (reading.wanted->len == 0)
        return true;
    if (entry->aligned)
        g_ptr_array_sort(reading.wanted, compare_wanted);

    while (device_view_open(&reading.view, store, entry->device, error)) {
        g_autoptr(GError) cause = NULL;
        if (read_groups(&reading, &cause)) {
            note_progress(&reading);
            return true;
        }
        OpenFile *culprit = find_culprit(&reading);
        if (!culprit)
            g_propagate_error(error, g_steal_pointer(&cause));
        if (!culprit || !store_recover(store, culprit, cause, error))
            break;
    }
    return false;
}

static TimeRange wanted_range(const GPtrArray *devices)
{
    TimeRange range = TIME_RANGE_EMPTY;
    for (size_t d = 0; d < devices->len; d++) {
        const DeviceSeries *entry = devices->pdata[d];
        for (size_t s = 0; s < entry->series->len; s++)
            if (!range_is_empty(series_at(entry, s)->wanted))
                range = range_join(range, series_at(entry, s)->wanted);
    }
    return range;
}

bool store_read(Source *self, const GPtrArray *devices, Receiver *receiver, GError **error)
{
    Store *store = (Store *)self;
    TimeRange range = wanted_range(devices);
    if (range_is_empty(range))
        return true;
    if (!range_covers(store->snapshot_range, range) && !store_take_snapshot(store, range, error))
        return false;
    for (size_t i = 0; i < devices->len; i++)
        if (!read_device(store, devices->pdata[i], receiver, error))
            return false;
    return true;
}
