#include "track/reconciler.h"

#include "base/limits.h"
#include "base/stop.h"
#include "stream/outlet.h"

#define PARCEL_BYTES (4 * MIB)
#define PARCEL_UPDATE_BYTES (1 * MIB)

struct Reconciler {
    Receiver receiver;
    ReconcilerOptions options;
    TallyBook book;
    GPtrArray *tallies;    /* in the order in which they were expected, which keeps a device's together */
    GHashTable *by_device; /* a device's key to a table from names to tallies */

    Outlet outlet;
    GPtrArray *frames; /* of Points */
    size_t frames_size;
    int64_t updated_at;
};

static bool keep_frame(Points *points, void *context, G_GNUC_UNUSED GError **error)
{
    Reconciler *self = context;
    self->frames_size += points_size(points);
    g_ptr_array_add(self->frames, points);
    return true;
}

/* The columns of an aligned device leave together, or the target would need a file for each. */
static bool pack_picked(Reconciler *self, GPtrArray *picked, GError **error)
{
    if (picked->len == 0)
        return true;
    const Rows *first = picked->pdata[0];
    g_autoptr(Rows) joined = rows_new(first->device, true);
    g_autofree RowsSlice *layers = g_new(RowsSlice, picked->len);
    for (size_t i = 0; i < picked->len; i++) {
        const Rows *rows = picked->pdata[i];
        layers[i] = (RowsSlice){ rows, 0, rows_count(rows) };
        rows_add_column(joined, rows_column(rows, 0)->name, rows_column(rows, 0)->values.type);
    }
    rows_overlay(joined, layers, picked->len);
    g_ptr_array_set_size(picked, 0);
    return receiver_take_rows(&self->outlet.receiver, joined, error);
}

static bool settle_tallies(Reconciler *self, GError **error)
{
    g_autoptr(GPtrArray) aligned = g_ptr_array_new_with_free_func((GDestroyNotify)rows_free);
    size_t joined_rows = 0; /* if the columns share no time */
    for (size_t i = 0; i < self->tallies->len; i++) {
        g_autoptr(Rows) picked = NULL;
        if (!tally_settle(self->tallies->pdata[i], &picked, error))
            return false;
        if (!picked)
            continue;

        joined_rows += rows_count(picked);
        if (aligned->len > 0 && (((const Rows *)aligned->pdata[0])->device != picked->device ||
                                 joined_rows * aligned->len > PARCEL_BYTES)) {
            joined_rows = rows_count(picked);
            if (!pack_picked(self, aligned, error))
                return false;
        }
        if (picked->aligned)
            g_ptr_array_add(aligned, g_steal_pointer(&picked));
        else if (!receiver_take_rows(&self->outlet.receiver, picked, error))
            return false;
    }
    self->book.picked_size = 0;
    return pack_picked(self, aligned, error);
}

static bool write_data(Reconciler *self, GError **error)
{
    StreamWriter *out = self->options.out;
    GPtrArray *deletions = self->book.deletions;
    if (deletions && deletions->len > 0 && !self->options.vet_deletions(deletions, self->options.context, error))
        return false;

    g_autoptr(Mark) intent = journal_take_intent(ledger_journal(self->options.ledger));
    if (intent && !stream_write_mark(out, intent, error))
        return false;
    for (size_t i = 0; deletions && i < deletions->len; i++)
        if (!stream_write_deletion(out, deletions->pdata[i], error))
            return false;
    for (size_t i = 0; i < self->frames->len; i++)
        if (!stream_write_points(out, self->frames->pdata[i], error))
            return false;

    if (deletions)
        g_ptr_array_set_size(deletions, 0);
    g_ptr_array_set_size(self->frames, 0);
    self->frames_size = 0;
    return true;
}

static bool awaits_caller(const Reconciler *self)
{
    return self->options.changes && g_hash_table_size(self->options.changes) > 0;
}

bool reconciler_send(Reconciler *self, bool settle, GError **error)
{
    if (!settle_tallies(self, error) || !outlet_flush(&self->outlet, error))
        return false;
    bool small = self->frames->len > 0 && self->frames_size < PARCEL_BYTES / 4;
    if (!write_data(self, error))
        return false;

    Journal *journal = ledger_journal(self->options.ledger);
    g_autoptr(Mark) mark = mark_new();
    int64_t now = g_get_monotonic_time();
    if (!awaits_caller(self) && (settle || !small || now - self->updated_at >= self->options.gather_us)) {
        journal_take_updates(journal, mark);
        self->updated_at = now;
    }
    self->options.describe(mark, self->options.context);
    return stream_write_mark(self->options.out, mark, error);
}

static bool send_if_full(Reconciler *self, GError **error)
{
    bool full = self->frames_size + self->book.picked_size >= PARCEL_BYTES ||
                journal_pending_size(ledger_journal(self->options.ledger)) >= PARCEL_UPDATE_BYTES;
    return stop_check(error) && (!full || awaits_caller(self) || reconciler_send(self, true, error));
}

static Tally *find_tally(const Reconciler *self, const Device *device, const char *name)
{
    GHashTable *by_name = g_hash_table_lookup(self->by_device, device->key);
    return by_name ? g_hash_table_lookup(by_name, name) : NULL;
}

typedef struct {
    Reconciler *reconciler;
    bool passed_on;
} Intake;

static bool tally_rows(Rows *rows, void *context, GError **error)
{
    const Intake *intake = context;
    for (size_t i = 0; i < rows->columns->len; i++) {
        const RowsColumn *column = rows_column(rows, i);
        Tally *tally = find_tally(intake->reconciler, rows->device, column->name);
        if (tally && !tally_take(tally, rows_times(rows), &column->values, intake->passed_on, error))
            return false;
    }
    return true;
}

static bool wants_all(const Reconciler *self, const Device *device, const char *name, TimeRange times)
{
    const Tally *tally = find_tally(self, device, name);
    return tally && tally_wants_all(tally, times);
}

/* Pages that are new in whole are decoded only for their digests, and go out as they came. */
static bool take_pages(Receiver *receiver, const Points *points, GError **error)
{
    Reconciler *self = (Reconciler *)receiver;
    Intake intake = { self, true };
    for (size_t i = 0; i < points->columns->len; i++) {
        const Column *column = points_column(points, i);
        intake.passed_on &=
            column_count(column) == 0 || wants_all(self, points->device, column->name, column_range(column));
    }
    return (!intake.passed_on || self->options.changes || receiver_take_pages(&self->outlet.receiver, points, error)) &&
           points_decode(points, tally_rows, &intake, error) && send_if_full(self, error);
}

static bool take_rows(Receiver *receiver, const Rows *rows, GError **error)
{
    Reconciler *self = (Reconciler *)receiver;
    Intake intake = { self, true };
    for (size_t i = 0; i < rows->columns->len; i++)
        intake.passed_on &= wants_all(self, rows->device, rows_column(rows, i)->name, rows_range(rows));
    return (!intake.passed_on || self->options.changes || receiver_take_rows(&self->outlet.receiver, rows, error)) &&
           tally_rows((Rows *)rows, &intake, error) && send_if_full(self, error);
}

Reconciler *reconciler_new(const ReconcilerOptions *options)
{
    Reconciler *self = g_new(Reconciler, 1);
    *self = (Reconciler){
        .receiver = { take_pages, take_rows },
        .options = *options,
        .book = { .ledger = options->ledger, .changes = options->changes },
        .tallies = g_ptr_array_new_with_free_func((GDestroyNotify)tally_free),
        .by_device = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref),
        .frames = g_ptr_array_new_with_free_func((GDestroyNotify)points_free),
    };
    if (options->vet_deletions)
        self->book.deletions = g_ptr_array_new_with_free_func((GDestroyNotify)deletion_free);
    outlet_init(&self->outlet, options->partitioning, keep_frame, self);
    return self;
}

void reconciler_free(Reconciler *self)
{
    if (!self)
        return;
    outlet_clear(&self->outlet);
    g_clear_pointer(&self->book.deletions, g_ptr_array_unref);
    g_ptr_array_unref(self->frames);
    g_hash_table_unref(self->by_device);
    g_ptr_array_unref(self->tallies);
    g_free(self);
}

const Tally *reconciler_expect(Reconciler *self, const TallyPlan *plan, GError **error)
{
    /* A parcel's deletes go before its points, so it must not hold points from an earlier read than its deletes. */
    bool holds_points = self->frames->len > 0 || self->outlet.filling;
    if (self->book.deletions && self->tallies->len == 0 && holds_points && !reconciler_send(self, false, error))
        return NULL;

    Tally *tally = tally_new(&self->book, plan, error);
    if (!tally)
        return NULL;
    GHashTable *by_name = g_hash_table_lookup(self->by_device, plan->device->key);
    if (!by_name) {
        by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_hash_table_insert(self->by_device, g_strdup(plan->device->key), by_name);
    }
    g_hash_table_insert(by_name, g_strdup(plan->name), tally);
    g_ptr_array_add(self->tallies, tally);
    return tally;
}

Receiver *reconciler_receiver(Reconciler *self)
{
    return &self->receiver;
}

bool reconciler_end_read(Reconciler *self, bool whole, GError **error)
{
    bool ended = true;
    for (size_t i = 0; whole && ended && i < self->tallies->len; i++)
        ended = tally_finish(self->tallies->pdata[i], error) && send_if_full(self, error);
    ended = settle_tallies(self, ended ? error : NULL) && ended;
    g_hash_table_remove_all(self->by_device);
    g_ptr_array_set_size(self->tallies, 0);
    return ended && send_if_full(self, error);
}

uint64_t reconciler_take_vanished(Reconciler *self)
{
    uint64_t vanished = self->book.vanished;
    self->book.vanished = 0;
    return vanished;
}
