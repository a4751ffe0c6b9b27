#include "source/query/query_source.h"

#include "base/notice.h"
#include "iotdb/catalog.h"
#include "iotdb/rights.h"
#include "iotdb/table_sight.h"
#include "source/query/crew.h"
#include "source/query/pieces.h"
#include "source/query/table_series.h"

typedef struct {
    Source source;
    Asker asker;
    Crew *crew; /* NULL until a read is large enough */
    bool following;
    Roster roster;
    TableRoster *tables;
    Ttls *ttls;

    /* A device list of the series with points from `charted.first` on, and their summaries; NULL after a look. */
    GPtrArray *chart;
    TimeRange charted;
    bool dense;       /* the last summaries had points, so the next partition is worth asking about */
    bool told_denied; /* when following */
} QuerySource;

static TableShare share_of(const QuerySource *self, const GPtrArray *devices)
{
    TableShare share = { .server = self->asker.server, .devices = devices };
    share.table =
        table_roster_table(self->tables, ((const DeviceSeries *)devices->pdata[0])->device, &share.population);
    return share;
}

static bool look(Source *source, GError **error)
{
    QuerySource *self = (QuerySource *)source;
    g_clear_pointer(&self->chart, g_ptr_array_unref);
    g_clear_pointer(&self->ttls, ttls_free);
    if (!table_roster_refresh(self->tables, self->asker.server, error) ||
        !roster_refresh(&self->roster, self->asker.server, error))
        return false;
    self->asker.alignment_unknown = self->roster.alignment_unknown;
    source->matched = self->roster.matched;
    self->ttls = catalog_ttls(self->asker.server, error);
    return self->ttls;
}

/* A single pass must have every series that it lists. A follower goes on with the others. */
static bool mind_unreadable(QuerySource *self, const Device *device, const char *measurement, GError **error)
{
    g_autofree char *series = device_series_label(device, measurement);
    g_autofree char *cause = g_strdup_printf("%s: %s: the login lacks %s on it, or it was just dropped",
                                             self->source.name, series, device->table ? "SELECT" : "READ_DATA");
    if (!self->following)
        return fail(error, PIPE_ERROR_DENIED, "%s", cause);
    if (!self->told_denied)
        notice(NOTICE_WARNING, "%s; the points of such series are not followed", cause);
    self->told_denied = true;
    return true;
}

static bool summarize(Source *source, const GPtrArray *devices, GError **error)
{
    QuerySource *self = (QuerySource *)source;
    g_auto(Models) models = models_split(devices);
    if (!summarize_series(&self->asker, models.tree, error))
        return false;
    for (size_t t = 0; t < models.tables->len; t++) {
        TableShare share = share_of(self, models.tables->pdata[t]);
        if (!summarize_table(&share, error))
            return false;
    }
    for (size_t d = 0; d < devices->len; d++) {
        const DeviceSeries *entry = devices->pdata[d];
        for (size_t i = 0; i < entry->series->len; i++) {
            const Series *series = series_at(entry, i);
            self->dense |= series->summary.count > 0;
            if (series->summary.stamp == 0 && !mind_unreadable(self, entry->device, series->name, error))
                return false;
        }
    }
    return true;
}

/* A device list of the series that may have points in `range` and are wanted there. */
static GPtrArray *narrow(const GPtrArray *devices, TimeRange range, bool by_summary)
{
    GPtrArray *narrowed = device_list_new();
    for (size_t d = 0; d < devices->len; d++) {
        const DeviceSeries *entry = devices->pdata[d];
        for (size_t i = 0; i < entry->series->len; i++) {
            const Series *series = series_at(entry, i);
            if (range_overlaps(by_summary ? series->summary.times : series->wanted, range))
                device_series_add(device_list_entry(narrowed, entry), series->name, series->type, range)->summary =
                    series->summary;
        }
    }
    return narrowed;
}

static bool draw_chart(QuerySource *self, TimeRange range, GError **error)
{
    bool goes_on = self->chart && range_covers(self->charted, range);
    g_autoptr(GPtrArray) asked = narrow(goes_on ? self->chart : self->roster.devices, range, goes_on);
    if (!summarize(&self->source, asked, error))
        return false;
    g_clear_pointer(&self->chart, g_ptr_array_unref);
    self->chart = narrow(asked, range, true);
    self->charted = range;
    if (goes_on)
        return true;

    self->source.size_hint = self->source.size_read = 0;
    for (size_t d = 0; d < self->chart->len; d++) {
        const DeviceSeries *entry = self->chart->pdata[d];
        for (size_t i = 0; i < entry->series->len; i++)
            self->source.size_hint += series_at(entry, i)->summary.count;
    }
    return true;
}

static bool next_period(Source *source, TimeRange range, TimeRange *period, GError **error)
{
    QuerySource *self = (QuerySource *)source;
    bool usable = self->chart && range_covers(self->charted, range) && self->dense;
    if (!usable && !draw_chart(self, range, error))
        return false;
    self->dense = false;

    TimeRange times = TIME_RANGE_EMPTY;
    for (size_t d = 0; d < self->chart->len; d++) {
        const DeviceSeries *entry = self->chart->pdata[d];
        for (size_t i = 0; i < entry->series->len; i++)
            if (range_overlaps(series_at(entry, i)->summary.times, range))
                times = range_join(times, range_intersect(series_at(entry, i)->summary.times, range));
    }
    *period = range_is_empty(times) ? times : partition_of(source->partitioning, times.first);
    return true;
}

static GPtrArray *list(Source *source, TimeRange range, G_GNUC_UNUSED GError **error)
{
    const QuerySource *self = (QuerySource *)source;
    bool charted = self->chart && range_covers(self->charted, range);
    return narrow(charted ? self->chart : self->roster.devices, range, charted);
}

/* Whether the summaries that list() took from the chart are about nothing but `range`. */
static bool chart_suffices(const QuerySource *self, const GPtrArray *devices, TimeRange range)
{
    bool suffices = self->chart && range_covers(self->charted, range);
    for (size_t d = 0; suffices && d < devices->len; d++) {
        const DeviceSeries *entry = devices->pdata[d];
        for (size_t i = 0; i < entry->series->len; i++)
            suffices &= (self->asker.rough || series_at(entry, i)->summary.exact) &&
                        range_covers(range, series_at(entry, i)->summary.times);
    }
    return suffices;
}

static GPtrArray *survey(Source *source, TimeRange range, GError **error)
{
    QuerySource *self = (QuerySource *)source;
    g_autoptr(GPtrArray) devices = list(source, range, error);
    if (chart_suffices(self, devices, range))
        self->dense |= devices->len > 0;
    else if (!summarize(source, devices, error))
        return NULL;
    return narrow(devices, range, true);
}

static bool read_tree(QuerySource *self, const GPtrArray *devices, Receiver *receiver, GError **error)
{
    Source *source = &self->source;
    uint64_t points = 0;
    for (size_t d = 0; self->asker.rough && d < devices->len; d++)
        points += device_expected_points(devices->pdata[d]);
    if (points <= PIECE_POINTS)
        return read_series(&self->asker, devices, receiver, &source->size_read, error);

    if (!self->crew)
        self->crew = crew_new(self->asker.server);
    return crew_read(self->crew, &self->asker, devices, receiver, &source->size_read, error);
}

static bool read_wanted(Source *source, const GPtrArray *devices, Receiver *receiver, GError **error)
{
    QuerySource *self = (QuerySource *)source;
    g_auto(Models) models = models_split(devices);
    for (size_t t = 0; t < models.tables->len; t++) {
        TableShare share = share_of(self, models.tables->pdata[t]);
        if (!read_table(&share, receiver, &source->size_read, error))
            return false;
    }
    return read_tree(self, models.tree, receiver, error);
}

static int64_t first_alive(const Source *source, const Device *device)
{
    const QuerySource *self = (const QuerySource *)source;
    if (!self->ttls)
        return INT64_MIN;
    if (!device->table)
        return ttls_first_alive(self->ttls, device->name);
    const Change *table = table_roster_table(self->tables, device, NULL);
    return table ? ttls_first_alive_within(self->ttls, table->ttl_ms) : INT64_MIN;
}

static bool find_newest(Source *source, NewestVisit visit, void *context, GError **error)
{
    QuerySource *self = (QuerySource *)source;
    bool found = roster_find_newest(&self->roster, self->asker.server, visit, context, error);
    self->asker.alignment_unknown = self->roster.alignment_unknown;
    return found && table_roster_find_newest(self->tables, self->asker.server, visit, context, error);
}

static bool attempt_sight(Connection *connection, void *context, GError **error)
{
    const QuerySource *self = context;
    const GPtrArray *paths = self->roster.selection->paths;
    for (size_t i = 0; i < MAX(paths->len, 1); i++) {
        const char *pattern = paths->len ? pattern_text(paths->pdata[i]) : "root.**";
        bool shown;
        if (!rights_show_all(connection, pattern, &shown, error))
            return false;
        if (!shown)
            return fail(error, PIPE_ERROR_DENIED, "%s: the login lacks READ_DATA or READ_SCHEMA on part of %s",
                        self->source.name, pattern);
    }
    return true;
}

static bool check_sight(Source *source, GError **error)
{
    QuerySource *self = (QuerySource *)source;
    const Selection *selection = self->roster.selection;
    return (!selection_reaches_tree(selection) || server_run(self->asker.server, attempt_sight, self, error)) &&
           tables_check_sight(self->asker.server, selection, error);
}

static void free_source(Source *source)
{
    QuerySource *self = (QuerySource *)source;
    g_clear_pointer(&self->chart, g_ptr_array_unref);
    ttls_free(self->ttls);
    table_roster_free(self->tables);
    roster_clear(&self->roster);
    g_clear_pointer(&self->crew, crew_free);
    server_free(self->asker.server);
    g_free(self);
}

static const SourceOps ops = {
    .look = look,
    .next_period = next_period,
    .survey = survey,
    .read = read_wanted,
    .free = free_source,
    .first_alive = first_alive,
    .list = list,
    .summarize = summarize,
    .find_newest = find_newest,
    .check_sight = check_sight,
};

Source *query_source_open(const Address *address, const SourceOptions *options, GError **error)
{
    QuerySource *self = g_new0(QuerySource, 1);
    source_init(&self->source, &ops, address->text);
    roster_init(&self->roster, options->selection);
    self->tables = table_roster_new(&self->roster, options->following);
    g_autoptr(Source) source = &self->source;
    self->following = options->following;
    self->asker.rough = options->one_pass;
    self->asker.server = server_open(address, &options->connect, error);
    if (!self->asker.server ||
        !source_adopt_server(source, server_facts(self->asker.server), options->precision, error))
        return NULL;
    return g_steal_pointer(&source);
}
