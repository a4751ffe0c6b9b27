/* Sorts the pages that were given into devices and series. */
#include "tsfile/write_parts.h"

static void chunk_clear(void *chunk)
{
    statistics_clear(&((WrittenChunk *)chunk)->statistics);
}

static FileSeries *add_series(FileDevice *device, const char *name, DataType type, uint8_t column_marker)
{
    FileSeries *series = g_new(FileSeries, 1);
    *series =
        (FileSeries){ name, type, column_marker, g_ptr_array_new(), g_array_new(false, false, sizeof(WrittenChunk)) };
    g_array_set_clear_func(series->chunks, chunk_clear);
    g_ptr_array_add(device->series, series);
    return series;
}

static void series_free(void *item)
{
    FileSeries *series = item;
    g_ptr_array_unref(series->pages);
    g_array_unref(series->chunks);
    g_free(series);
}

static void file_device_free(void *item)
{
    FileDevice *device = item;
    g_ptr_array_unref(device->segments);
    g_ptr_array_unref(device->points);
    g_ptr_array_unref(device->series);
    g_free(device);
}

static int compare_devices(const void *a, const void *b, void *version)
{
    const FileDevice *left = *(FileDevice *const *)a, *right = *(FileDevice *const *)b;
    return *(unsigned *)version == 3 ? key_compare(left->device->name, right->device->name)
                                     : segments_compare(left->segments, right->segments);
}

static int compare_series(const void *a, const void *b)
{
    return key_compare((*(FileSeries *const *)a)->name, (*(FileSeries *const *)b)->name);
}

static int compare_pages(const void *a, const void *b)
{
    int64_t left = (*(Page *const *)a)->statistics.times.first, right = (*(Page *const *)b)->statistics.times.first;
    return (left > right) - (left < right);
}

static int compare_points(const void *a, const void *b)
{
    int64_t left = points_range(*(Points *const *)a).first, right = points_range(*(Points *const *)b).first;
    return (left > right) - (left < right);
}

static GPtrArray *gather_devices(const GPtrArray *all, unsigned version)
{
    GPtrArray *devices = g_ptr_array_new_with_free_func(file_device_free);
    g_autoptr(GHashTable) by_id =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (guint i = 0; i < all->len; i++) {
        Points *points = all->pdata[i];
        /* By id, not by key: a table's device keeps its id when the table gains a tag. */
        g_autoptr(GPtrArray) segments = segments_of_device(points->device);
        GByteArray *packed = g_byte_array_new();
        segments_write(segments, packed);
        g_autoptr(GBytes) id = g_byte_array_free_to_bytes(packed);

        FileDevice *device = g_hash_table_lookup(by_id, id);
        if (!device) {
            device = g_new(FileDevice, 1);
            *device = (FileDevice){ points->device, g_steal_pointer(&segments), g_ptr_array_new(),
                                    g_ptr_array_new_with_free_func(series_free) };
            g_hash_table_insert(by_id, g_steal_pointer(&id), device);
            g_ptr_array_add(devices, device);
        }
        g_ptr_array_add(device->points, points);
    }
    g_ptr_array_sort_with_data(devices, compare_devices, &version);
    return devices;
}

static void append_pages(FileSeries *series, const GArray *pages)
{
    for (guint i = 0; i < pages->len; i++)
        g_ptr_array_add(series->pages, page_at(pages, i)->stored ? page_at(pages, i) : NULL);
}

static bool series_fail(const FileDevice *device, const char *name, const char *fault, GError **error)
{
    g_autofree char *series = *name ? device_series_name(device->device, name) : g_strdup(device->device->name);
    return fail(error, PIPE_ERROR_DATA, "%s: one TsFile cannot hold %s", series, fault);
}

static bool pages_ascend(const GPtrArray *pages)
{
    for (guint i = 1; i < pages->len; i++) {
        const Page *before = pages->pdata[i - 1], *page = pages->pdata[i];
        if (page->statistics.times.first <= before->statistics.times.last)
            return false;
    }
    return true;
}

/* Pads an aligned device's columns with empty pages, since all must have one for each time page. */
static bool order_pages(FileDevice *device, const FileSeries *times, GError **error)
{
    for (guint i = 0; i < device->series->len; i++) {
        FileSeries *series = device->series->pdata[i];
        if (times)
            g_ptr_array_set_size(series->pages, (int)times->pages->len);
        else
            g_ptr_array_sort(series->pages, compare_pages);
        if (series->column_marker != MARKER_VALUE_COLUMN && !pages_ascend(series->pages))
            return series_fail(device, series->name, "pages that overlap", error);
    }
    return true;
}

static bool gather_series(FileDevice *device, unsigned version, GError **error)
{
    if (version == 3 && device->device->table)
        return series_fail(device, "", "a table in version 3", error);

    FileSeries *times = NULL;
    if (((const Points *)device->points->pdata[0])->time_pages) {
        times = add_series(device, "", TYPE_TIME, MARKER_TIME_COLUMN);
        g_ptr_array_sort(device->points, compare_points);
    }

    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < device->points->len; i++) {
        const Points *points = device->points->pdata[i];
        if (!points->time_pages != !times)
            return series_fail(device, "", "a device both aligned and not", error);

        for (guint c = 0; c < points->columns->len; c++) {
            const Column *column = points_column(points, c);
            FileSeries *series = g_hash_table_lookup(by_name, column->name);
            if (!series) {
                series = add_series(device, column->name, column->type, times ? MARKER_VALUE_COLUMN : 0);
                g_hash_table_insert(by_name, column->name, series);
            }
            if (series->type != column->type)
                return series_fail(device, column->name, "a series with two types", error);
            if (!tsfile_holds_type(version, column->type))
                return series_fail(device, column->name, "this type in version 3", error);
            if (times)
                g_ptr_array_set_size(series->pages, (int)times->pages->len);
            append_pages(series, column->pages);
        }
        if (times)
            append_pages(times, points->time_pages);
    }
    g_ptr_array_sort(device->series, compare_series);
    return order_pages(device, times, error);
}

void write_device_id(const FileDevice *device, unsigned version, GByteArray *out)
{
    if (version == 3)
        put_var_string(out, device->device->name);
    else
        segments_write(device->segments, out);
}

bool tsfile_write(const GPtrArray *points, unsigned version, TsFileOutput output, void *context, GError **error)
{
    g_assert(points->len > 0 && (version == 3 || version == 4));
    g_autoptr(GPtrArray) devices = gather_devices(points, version);
    for (guint i = 0; i < devices->len; i++)
        if (!gather_series(devices->pdata[i], version, error))
            return false;

    Output out = { .take = output, .context = context };
    output_put(&out, bytes_of_string(TSFILE_MAGIC));
    output_put(&out, (Bytes){ &(uint8_t){ (uint8_t)version }, 1 });
    for (guint i = 0; i < devices->len && !out.fault; i++)
        write_chunk_group(&out, devices->pdata[i], version);
    if (!out.fault && !write_index(&out, devices, version, error)) {
        g_clear_error(&out.fault);
        return false;
    }
    if (out.fault)
        g_propagate_error(error, out.fault);
    return !out.fault;
}
