#include "source/source.h"

#include "iotdb/facts.h"

static void clear_series(gpointer series)
{
    g_free(((Series *)series)->name);
}

DeviceSeries *device_series_new(const Device *device, bool aligned)
{
    DeviceSeries *entry = g_new(DeviceSeries, 1);
    *entry = (DeviceSeries){ device_ref(device), aligned, g_array_new(false, false, sizeof(Series)) };
    g_array_set_clear_func(entry->series, clear_series);
    return entry;
}

void device_series_free(DeviceSeries *entry)
{
    if (!entry)
        return;
    device_unref(entry->device);
    g_array_unref(entry->series);
    g_free(entry);
}

Series *device_series_add(DeviceSeries *entry, const char *name, DataType type, TimeRange wanted)
{
    Series series = {
        .name = g_strdup(name),
        .type = type,
        .summary = { .times = wanted, .count = UINT64_MAX },
        .wanted = wanted,
    };
    g_array_append_val(entry->series, series);
    return series_at(entry, entry->series->len - 1);
}

GPtrArray *device_list_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)device_series_free);
}

DeviceSeries *device_list_entry(GPtrArray *devices, const DeviceSeries *model)
{
    DeviceSeries *last = devices->len ? devices->pdata[devices->len - 1] : NULL;
    if (!last || last->device != model->device)
        g_ptr_array_add(devices, last = device_series_new(model->device, model->aligned));
    return last;
}

bool source_adopt_server(Source *source, const ServerFacts *facts, Precision given, GError **error)
{
    if (given && given != facts->precision)
        return fail(error, PIPE_ERROR_USAGE, "the times of %s are in %s, but --precision has %s", source->name,
                    precision_name(facts->precision), precision_name(given));
    source->precision = facts->precision;
    source->partitioning = facts->partitioning;
    source->cluster_id = g_strdup(facts->cluster_id);
    source->endpoints = g_strdupv(facts->endpoints);
    source->identity = facts_identity(facts);
    return true;
}

void source_init(Source *source, const SourceOps *ops, const char *name)
{
    *source = (Source){
        .ops = ops,
        .name = g_strdup(name),
        .partitioning = partitioning_default(PRECISION_UNKNOWN),
        .bad_files = g_ptr_array_new_with_free_func((GDestroyNotify)g_error_free),
        .unfinished_since = INT64_MAX,
    };
}

void source_free(Source *source)
{
    if (!source)
        return;
    g_free(source->name);
    g_free(source->identity);
    g_free(source->cluster_id);
    g_strfreev(source->endpoints);
    g_ptr_array_unref(source->bad_files);
    g_clear_pointer(&source->changes, g_ptr_array_unref);
    source->ops->free(source);
}
