#include "source/listen/translate.h"

#include "base/stop.h"
#include "stream/outlet.h"

char *known_table_name(const char *database, const char *table)
{
    return g_strconcat(database, ".", table, NULL);
}

static bool write_points(Points *taken, void *context, GError **error)
{
    const Translator *translator = context;
    g_autoptr(Points) points = taken;
    for (size_t i = 0; i < points->columns->len; i++) {
        const Column *column = points_column(points, i);
        Remembered *series = memory_series(translator->memory, points->device, column->name);
        series->times = range_join(series->times, column_range(column));
        series->count += column_count(column);
    }
    return stop_check(error) && stream_write_points(translator->out, points, error);
}

static bool translate_points(const Translator *translator, const Request *request, GError **error)
{
    g_auto(Outlet) outlet = { 0 };
    outlet_init(&outlet, partitioning_default(translator->source.precision), write_points, (void *)translator);
    return request_read_points(request, &translator->source, &outlet.receiver, error) && outlet_flush(&outlet, error);
}

bool translate_deletion(const Translator *translator, Remembered *series, TimeRange times, GError **error)
{
    times = range_intersect(times, series->times);
    if (range_is_empty(times))
        return true;
    if (range_covers(times, series->times)) {
        series = memory_series(translator->memory, series->device, series->measurement);
        series->times = TIME_RANGE_EMPTY;
        series->count = 0;
    }
    g_autoptr(Deletion) deletion = deletion_new(series->device, series->measurement, times);
    return stream_write_deletion(translator->out, deletion, error);
}

typedef struct {
    const Mods *deletes;
    const char *database;
} Reach;

static GArray *find_deleted(const Reach *reach, const Remembered *series)
{
    bool in_reach = !range_is_empty(series->times) && g_strcmp0(series->device->database, reach->database) == 0;
    return in_reach ? mods_find(reach->deletes, series->device, series->measurement, 0, 0) : NULL;
}

static bool is_reached(const Remembered *series, const void *reach)
{
    g_autoptr(GArray) deleted = find_deleted(reach, series);
    return deleted;
}

bool translate_deletes(const Translator *translator, const Mods *deletes, const char *database, GStrv paths,
                       GError **error)
{
    TimeRange selected;
    if (!selection_range(translator->source.selection, translator->source.precision, &selected, error))
        return false;
    Reach reach = { deletes, database };
    g_autoptr(GPtrArray) reached =
        memory_find_series(translator->memory, (const char *const *)paths, is_reached, &reach);
    for (guint i = 0; i < reached->len; i++) {
        g_autoptr(GArray) deleted = find_deleted(&reach, reached->pdata[i]);
        for (guint r = 0; r < deleted->len; r++)
            if (!translate_deletion(translator, reached->pdata[i],
                                    range_intersect(g_array_index(deleted, TimeRange, r), selected), error))
                return false;
    }
    return true;
}

bool translate_request(const Translator *translator, const Request *request, GError **error)
{
    if (!(request_scopes(request) & translator->scopes))
        return true;
    memory_choose_sender(translator->memory, request->sender);
    if (request->deletes)
        return translate_deletes(translator, request->deletes, request->database, request->deleted_series, error);
    if (!request->relay)
        return translate_points(translator, request, error);

    if (request->relay->scopes & SCOPE_TIMESERIES)
        memory_set(translator->memory, KNOWN_SENDER, request->sender, "");
    g_autoptr(Relay) relay = relay_within(request->relay, translator->scopes);
    return !relay || translate_relay(translator, relay, error);
}
