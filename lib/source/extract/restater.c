#include "source/extract/restater.h"

#include "base/stop.h"
#include "model/intervals.h"
#include "stream/outlet.h"

typedef struct {
    GBytes *id;
    Device *device;
    char *name;
    DataType type;
    bool aligned, typed;

    bool flowing; /* the next stage has the series' newest interval, up to `reached` */
    int64_t reached;

    /* From before the reconciler's read, while it is expected. */
    bool expected;
    int64_t read_from;
    TimeRange newest; /* the last time that was sent, or empty */
    GArray *sent;     /* of Window, if deletes are carried */

    /* What is to be sent. */
    GArray *ranges; /* of TimeRange, in whole intervals */
    bool appends;   /* all that changed is after `newest` */
    bool goes_on;   /* from `reached` */
    TimeRange newest_now;
} Entry;

struct Restater {
    Ledger *ledger;
    Partitioning grid;
    bool deletes;
    StreamWriter *out;
    GHashTable *changes; /* a series' id to a GArray of TimeRange */
    GHashTable *entries; /* by id */
    GPtrArray *expected; /* of Entry, device by device */
};

static void entry_rest(Entry *entry)
{
    entry->expected = false;
    g_clear_pointer(&entry->sent, g_array_unref);
    g_clear_pointer(&entry->ranges, g_array_unref);
}

static void entry_free(Entry *entry)
{
    g_bytes_unref(entry->id);
    device_unref(entry->device);
    g_free(entry->name);
    g_free(entry);
}

Restater *restater_new(Ledger *ledger, Partitioning grid, bool deletes, StreamWriter *out)
{
    Restater *self = g_new(Restater, 1);
    *self = (Restater){
        .ledger = ledger,
        .grid = grid,
        .deletes = deletes,
        .out = out,
        .changes = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                         (GDestroyNotify)g_array_unref),
        .entries = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, NULL, (GDestroyNotify)entry_free),
        .expected = g_ptr_array_new_with_free_func((GDestroyNotify)entry_rest),
    };
    return self;
}

void restater_free(Restater *self)
{
    if (!self)
        return;
    g_ptr_array_unref(self->expected);
    g_hash_table_unref(self->entries);
    g_hash_table_unref(self->changes);
    g_free(self);
}

GHashTable *restater_changes(const Restater *self)
{
    return self->changes;
}

static bool find_newest(const Restater *self, const Entry *entry, TimeRange *newest, GError **error)
{
    Window last;
    if (!ledger_window_before(self->ledger, entry->id, INT64_MAX, &last, error))
        return false;
    *newest = last.digest.times;
    newest->first = MAX(newest->first, newest->last);
    return true;
}

bool restater_expect(Restater *self, const TallyPlan *plan, bool typed, GError **error)
{
    g_autoptr(GBytes) id = series_id_new(plan->device, plan->name);
    Entry *entry = g_hash_table_lookup(self->entries, id);
    if (!entry) {
        entry = g_new(Entry, 1);
        *entry = (Entry){ .id = g_bytes_ref(id), .name = g_strdup(plan->name) };
        g_hash_table_insert(self->entries, entry->id, entry);
    }
    Device *device = device_ref(plan->device); /* its table may have gained a tag */
    device_unref(entry->device);
    entry->device = device;
    entry->flowing &= entry->type == plan->type;
    entry->type = plan->type;
    entry->aligned = plan->aligned;
    entry->typed = typed;
    entry->read_from = plan->range.first;
    if (!entry->expected) {
        entry->expected = true;
        entry->sent = g_array_new(false, false, sizeof(Window));
        g_ptr_array_add(self->expected, entry);
        if (!find_newest(self, entry, &entry->newest, error))
            return false;
    }
    if (!self->deletes)
        return true;
    g_autoptr(GArray) near = ledger_windows(self->ledger, id, intervals_around(self->grid, plan->range), error);
    return near && g_array_append_vals(entry->sent, near->data, near->len);
}

static TimeRange *range_at(const GArray *ranges, size_t index)
{
    return &g_array_index(ranges, TimeRange, index);
}

/* A later stage may hold the end of the newest interval back until it sees a later point, so that interval goes along
 * with any such point. */
static bool passes_newest(const Entry *entry, GArray *changed)
{
    ranges_normalize(changed);
    return !range_is_empty(entry->newest) && range_at(changed, changed->len - 1)->last > entry->newest.last;
}

static bool plan_entry(Restater *self, Entry *entry, GArray *changed, GError **error)
{
    bool passes = passes_newest(entry, changed);
    entry->appends = range_at(changed, 0)->first > entry->newest.last;
    entry->goes_on = passes && entry->appends && entry->flowing && entry->reached == entry->newest.last;
    entry->flowing = false;
    entry->ranges = g_array_copy(changed);
    if (passes) {
        TimeRange context = entry->newest;
        if (entry->appends && entry->read_from <= context.last + 1) /* so nothing lies between */
            context.last = range_at(changed, changed->len - 1)->last;
        g_array_append_val(entry->ranges, context);
        journal_intend(ledger_journal(self->ledger), entry->id, entry->newest);
    }
    for (size_t i = 0; i < entry->ranges->len; i++)
        *range_at(entry->ranges, i) = intervals_around(self->grid, *range_at(entry->ranges, i));
    ranges_normalize(entry->ranges);
    return find_newest(self, entry, &entry->newest_now, error);
}

/* A series that has left a partition is known only by its name, but may have points in the same interval next door. */
static bool find_types(const Restater *self, Source *source, const GPtrArray *due, GError **error)
{
    TimeRange times = TIME_RANGE_EMPTY;
    for (size_t i = 0; i < due->len; i++) {
        const Entry *entry = due->pdata[i];
        for (size_t r = 0; !entry->typed && r < entry->ranges->len; r++)
            times = range_join(times, *range_at(entry->ranges, r));
    }
    if (range_is_empty(times))
        return true;
    g_autoptr(GPtrArray) devices = (source->ops->list ? source->ops->list : source->ops->survey)(source, times, error);
    for (size_t d = 0; devices && d < devices->len; d++) {
        const DeviceSeries *listed = devices->pdata[d];
        for (size_t i = 0; i < listed->series->len; i++) {
            g_autoptr(GBytes) id = series_id_new(listed->device, series_at(listed, i)->name);
            Entry *entry = g_hash_table_lookup(self->entries, id);
            if (entry && !entry->typed) {
                entry->type = series_at(listed, i)->type;
                entry->aligned = listed->aligned;
                entry->typed = true;
            }
        }
    }
    return devices;
}

static bool write_seek(const Restater *self, const Entry *entry, int64_t time, GError **error)
{
    g_autoptr(Deletion) seek = seek_new(entry->device, entry->name, time);
    return stream_write_deletion(self->out, seek, error);
}

/* What was made of these intervals before may no longer be right. */
static void add_deletion(const Restater *self, const Entry *entry, TimeRange range, GPtrArray *deletions)
{
    TimeRange stale = TIME_RANGE_EMPTY;
    for (size_t i = 0; !entry->appends && i < entry->sent->len; i++) {
        TimeRange sent = g_array_index(entry->sent, Window, i).digest.times;
        if (range_overlaps(sent, range))
            stale = range_join(stale, intervals_around(self->grid, range_intersect(sent, range)));
    }
    if (!range_is_empty(stale))
        g_ptr_array_add(deletions, deletion_new(entry->device, entry->name, stale));
}

/* No further than the ledger knows, or the next new rows would not go on from this read. */
static bool add_reading(const Restater *self, const Entry *entry, TimeRange range, GPtrArray *devices, GError **error)
{
    range.last = MIN(range.last, entry->newest_now.last);
    if (!entry->typed || range_is_empty(range))
        return true;
    Totals totals;
    if (!ledger_totals(self->ledger, entry->id, range, false, &totals, error))
        return false;
    DeviceSeries *last = devices->len ? devices->pdata[devices->len - 1] : NULL;
    if (!last || last->aligned != entry->aligned || !g_str_equal(last->device->key, entry->device->key))
        g_ptr_array_add(devices, last = device_series_new(entry->device, entry->aligned));
    Series *series = device_series_add(last, entry->name, entry->type, range);
    series->summary.times = range_intersect(totals.times, range);
    series->summary.count = totals.count + 1;
    return true;
}

static bool write_frame(Points *taken, void *out, GError **error)
{
    g_autoptr(Points) points = taken;
    return stop_check(error) && stream_write_points(out, points, error);
}

/* Sends one range of each entry. */
static bool send_round(Restater *self, Source *source, Witness *witness, const GPtrArray *due, size_t round,
                       GError **error)
{
    g_autoptr(GPtrArray) devices = device_list_new();
    g_autoptr(GPtrArray) deletions = g_ptr_array_new_with_free_func((GDestroyNotify)deletion_free);
    for (size_t i = 0; i < due->len; i++) {
        const Entry *entry = due->pdata[i];
        TimeRange range = *range_at(entry->ranges, round);
        add_deletion(self, entry, range, deletions);
        if (round == 0 && entry->goes_on)
            range = range_after(range, entry->reached);
        else if (!write_seek(self, entry, range.first, error))
            return false;
        if (!add_reading(self, entry, range, devices, error))
            return false;
    }
    if (deletions->len > 0 && !witness_vet(witness, deletions, error))
        return false;
    for (size_t i = 0; i < deletions->len; i++)
        if (!stream_write_deletion(self->out, deletions->pdata[i], error))
            return false;

    g_auto(Outlet) outlet = { 0 };
    outlet_init(&outlet, source->partitioning, write_frame, self->out);
    uint64_t progress = source->size_read;
    guint bad_files = source->bad_files->len;
    bool read = source->ops->read(source, devices, &outlet.receiver, error) && outlet_flush(&outlet, error);
    source->size_read = progress;
    return read && (source->bad_files->len == bad_files ||
                    fail(error, PIPE_ERROR_DATA, "%s", ((const GError *)source->bad_files->pdata[bad_files])->message));
}

static bool finish_entry(const Restater *self, Entry *entry, GError **error)
{
    TimeRange last = *range_at(entry->ranges, entry->ranges->len - 1);
    entry->reached = entry->newest_now.last;
    entry->flowing = range_overlaps(last, entry->newest_now);
    return entry->reached <= last.last || write_seek(self, entry, last.last + 1, error);
}

static void forget_changes(Restater *self)
{
    g_ptr_array_set_size(self->expected, 0);
    g_hash_table_remove_all(self->changes);
}

bool restater_send(Restater *self, Source *source, Witness *witness, GError **error)
{
    g_autoptr(GPtrArray) due = g_ptr_array_new();
    for (size_t i = 0; i < self->expected->len; i++) {
        Entry *entry = self->expected->pdata[i];
        GArray *changed = g_hash_table_lookup(self->changes, entry->id);
        if (changed && !plan_entry(self, entry, changed, error))
            return false;
        if (changed)
            g_ptr_array_add(due, entry);
    }
    g_autoptr(Mark) intent = journal_take_intent(ledger_journal(self->ledger));
    if ((intent && !stream_write_mark(self->out, intent, error)) || !find_types(self, source, due, error))
        return false;

    for (size_t round = 0; due->len > 0; round++) {
        if (!send_round(self, source, witness, due, round, error))
            return false;
        guint left = 0;
        for (size_t i = 0; i < due->len; i++) {
            Entry *entry = due->pdata[i];
            if (round + 1 < entry->ranges->len)
                due->pdata[left++] = entry;
            else if (!finish_entry(self, entry, error))
                return false;
        }
        g_ptr_array_set_size(due, (gint)left);
    }
    forget_changes(self);
    return true;
}

bool restater_abandon(Restater *self, GError **error)
{
    for (size_t i = 0; i < self->expected->len; i++) {
        Entry *entry = self->expected->pdata[i];
        GArray *changed = g_hash_table_lookup(self->changes, entry->id);
        if (!changed)
            continue;
        entry->flowing = false;
        if (passes_newest(entry, changed))
            g_array_append_val(changed, entry->newest);
        for (size_t r = 0; r < changed->len; r++)
            if (!ledger_doubt(self->ledger, entry->id, *range_at(changed, r), error))
                return false;
    }
    forget_changes(self);
    return true;
}
