#include "track/tally.h"

#include "base/limits.h"

/* A window of text ends at this size, so that one is never long to hold or to send again. */
#define WINDOW_TEXT_BYTES (256 * KIB)

struct Tally {
    TallyBook *book;
    GBytes *id;
    Rows *shape; /* no rows; the device and the one column */
    TimeRange range, to_read;
    Partitioning cuts[2];

    GArray *windows; /* those that overlap the range, as they were */
    size_t next;     /* the one that is being compared, or is still to come */
    Rows *held;      /* its points so far; or NULL */

    Window open;   /* the last window before that, to which new points may be added; its times are empty if none is */
    Window stored; /* `open` as the ledger has it */
    TimeRange intended;
    Rows *picked;
};

static Vector *values_of(const Rows *rows)
{
    return &rows_column(rows, 0)->values;
}

static Window *window_due(const Tally *tally)
{
    return tally->next < tally->windows->len ? &g_array_index(tally->windows, Window, tally->next) : NULL;
}

static void plan_ranges(Tally *tally, const TallyPlan *plan)
{
    tally->range = tally->to_read = plan->range;
    for (size_t i = 0; i < tally->windows->len; i++) {
        const Window *window = &g_array_index(tally->windows, Window, i);
        if (window->doubtful)
            continue;
        tally->to_read = range_join(tally->to_read, window->digest.times);
        tally->range.last = MAX(tally->range.last, MIN(window->digest.times.last, plan->may_reach));
    }
}

/* A window may only grow over times that are read, so the one to go on with must end right before the range. */
static bool load_windows(Tally *tally, TimeRange range, GError **error)
{
    TimeRange touched = range;
    touched.first -= !range_is_empty(range) && range.first > INT64_MIN;
    tally->windows = ledger_windows(tally->book->ledger, tally->id, touched, error);
    if (!tally->windows || tally->windows->len == 0)
        return tally->windows;

    Window first = g_array_index(tally->windows, Window, 0);
    if (first.digest.times.last < range.first) {
        g_array_remove_index(tally->windows, 0);
        if (!first.doubtful)
            tally->open = tally->stored = first;
    }
    return true;
}

Tally *tally_new(TallyBook *book, const TallyPlan *plan, GError **error)
{
    g_autoptr(Tally) tally = g_new(Tally, 1);
    *tally = (Tally){
        .book = book,
        .id = series_id_new(plan->device, plan->name),
        .shape = rows_new(plan->device, plan->aligned),
        .cuts = { plan->cuts[0], plan->cuts[1] },
        .open = { .digest = DIGEST_EMPTY },
        .stored = { .digest = DIGEST_EMPTY },
        .intended = TIME_RANGE_EMPTY,
    };
    rows_add_column(tally->shape, plan->name, plan->type);
    if (!load_windows(tally, plan->range, error))
        return NULL;
    plan_ranges(tally, plan);
    return g_steal_pointer(&tally);
}

void tally_free(Tally *tally)
{
    if (!tally)
        return;
    g_bytes_unref(tally->id);
    rows_free(tally->shape);
    g_clear_pointer(&tally->windows, g_array_unref);
    rows_free(tally->held);
    rows_free(tally->picked);
    g_free(tally);
}

TimeRange tally_range(const Tally *tally)
{
    return tally->range;
}

TimeRange tally_range_to_read(const Tally *tally)
{
    return tally->to_read;
}

static bool replace(const Tally *tally, const Window *old, const Window *new, GError **error)
{
    return ledger_replace(tally->book->ledger, tally->id, old, new, error);
}

static bool store_open(Tally *tally, GError **error)
{
    if (tally->open.digest.count == tally->stored.digest.count)
        return true;
    Window old = tally->stored;
    tally->stored = tally->open;
    return replace(tally, old.digest.count ? &old : NULL, &tally->open, error);
}

static void note_change(GHashTable *changes, GBytes *series, TimeRange times)
{
    GArray *ranges = g_hash_table_lookup(changes, series);
    if (!ranges)
        g_hash_table_insert(changes, g_bytes_ref(series), ranges = g_array_new(false, false, sizeof(TimeRange)));
    g_array_append_val(ranges, times);
}

static void note_intended(Tally *tally)
{
    if (range_is_empty(tally->intended))
        return;
    journal_intend(ledger_journal(tally->book->ledger), tally->id, tally->intended);
    if (tally->book->changes)
        note_change(tally->book->changes, tally->id, tally->intended);
    tally->intended = TIME_RANGE_EMPTY;
}

/* `window` is in the ledger, or empty. */
static bool go_on_from(Tally *tally, Window window, GError **error)
{
    bool stored = store_open(tally, error);
    tally->open = tally->stored = window;
    return stored;
}

static void pick(Tally *tally, const int64_t *times, const Vector *values, size_t start, size_t end)
{
    if (tally->book->changes)
        return;
    if (!tally->picked)
        tally->picked = rows_new_like(tally->shape);
    size_t size = rows_size(tally->picked);
    rows_append_present(tally->picked, times, values, start, end);
    tally->book->picked_size += rows_size(tally->picked) - size;
}

/* The last time that a window which starts at `first` may hold. */
static int64_t window_limit(const Tally *tally, int64_t first)
{
    return MIN(partition_of(tally->cuts[0], first).last, partition_of(tally->cuts[1], first).last);
}

static bool open_has_room(const Tally *tally, int64_t time)
{
    const Digest *open = &tally->open.digest;
    return open->count > 0 && open->count < WINDOW_POINTS && time <= window_limit(tally, open->times.first) &&
           !(values_of(tally->shape)->heap && open->magnitude >= WINDOW_TEXT_BYTES);
}

/* Puts points that no window holds into windows. */
static bool record_new(Tally *tally, const int64_t *times, const Vector *values, size_t row, size_t end, GError **error)
{
    while (row < end) {
        if (!values->present[row]) {
            row++;
            continue;
        }
        if (!open_has_room(tally, times[row]) && !go_on_from(tally, (Window){ .digest = DIGEST_EMPTY }, error))
            return false;

        Digest *open = &tally->open.digest;
        size_t count = values->heap ? 1 : MIN(end - row, WINDOW_POINTS - open->count);
        count = times_first_after(times + row, count, window_limit(tally, times[row]));
        digest_add(open, times, values, row, row + count);
        tally->intended = range_join(tally->intended, (TimeRange){ times[row], open->times.last });
        row += count;
    }
    return true;
}

/* Picks those of the rows that are in the range. */
static bool take_new(Tally *tally, const int64_t *times, const Vector *values, size_t start, size_t end, GError **error)
{
    start += times_first_from(times + start, end - start, tally->range.first);
    end = start + times_first_after(times + start, end - start, tally->range.last);
    pick(tally, times, values, start, end);
    return record_new(tally, times, values, start, end, error);
}

static bool keep_in_doubt(const Tally *tally, TimeRange times, GError **error)
{
    Window doubtful = window_doubtful(times);
    return range_is_empty(times) || replace(tally, NULL, &doubtful, error);
}

static void delete_all_but(Tally *tally, TimeRange times, const Rows *held)
{
    tally->intended = range_join(tally->intended, times);
    if (tally->book->changes)
        return;
    Deletion *deletion = deletion_new(held->device, rows_column(held, 0)->name, times);
    g_array_append_vals(deletion->kept, held->times->data, held->times->len);
    deletion_trim(deletion, times);
    g_ptr_array_add(tally->book->deletions, deletion);
    tally->book->picked_size += sizeof(Deletion) + deletion->kept->len * sizeof(int64_t);
}

/* Sends the window's points up to `until` again. What is left of it, and what lies outside the range, is in doubt. */
static bool renew(Tally *tally, Window *window, int64_t until, bool may_have_lost, GError **error)
{
    g_autoptr(Rows) held = tally->held ? g_steal_pointer(&tally->held) : rows_new_like(tally->shape);
    TimeRange whole = window->digest.times;
    TimeRange renewed = range_intersect((TimeRange){ whole.first, until }, tally->range);
    TimeRange before =
        whole.first < tally->range.first ? (TimeRange){ whole.first, tally->range.first - 1 } : TIME_RANGE_EMPTY;
    TimeRange after = range_after(whole, MAX(renewed.last, before.last));
    if (!replace(tally, window, NULL, error) || !keep_in_doubt(tally, before, error) ||
        !keep_in_doubt(tally, after, error))
        return false;

    if (may_have_lost && tally->book->deletions && !range_is_empty(renewed))
        delete_all_but(tally, renewed, held);
    if (range_overlaps(after, tally->range))
        *window = window_doubtful(after);
    else
        tally->next++;
    return take_new(tally, rows_times(held), values_of(held), 0, rows_count(held), error);
}

static bool mend_lone_change(Tally *tally, const Window *window, const Digest *seen, size_t row, GError **error)
{
    const Rows *held = tally->held;
    int64_t time = rows_times(held)[row];
    if (!range_holds(tally->range, time))
        return go_on_from(tally, *window, error);

    pick(tally, rows_times(held), values_of(held), row, row + 1);
    tally->intended = (TimeRange){ time, time };
    Window mended = { .digest = *seen };
    return replace(tally, window, &mended, error) && go_on_from(tally, mended, error);
}

/* All points of the window that is due have come. */
static bool compare(Tally *tally, Window *window, GError **error)
{
    const Rows *held = tally->held;
    Digest seen = DIGEST_EMPTY;
    if (held)
        digest_add(&seen, rows_times(held), values_of(held), 0, rows_count(held));
    bool equal = !window->doubtful && digest_equal(&seen, &window->digest);
    ptrdiff_t lone = held && !window->doubtful && !equal
                         ? digest_find_lone_change(&window->digest, &seen, rows_times(held), rows_count(held))
                         : -1;
    if (!equal && lone < 0) {
        if (seen.count < window->digest.count && range_covers(tally->range, window->digest.times))
            tally->book->vanished += window->digest.count - seen.count;
        bool same_times = !window->doubtful && seen.time_hash == window->digest.time_hash;
        return renew(tally, window, window->digest.times.last, !same_times, error);
    }

    note_intended(tally);
    bool done = equal ? go_on_from(tally, *window, error) : mend_lone_change(tally, window, &seen, (size_t)lone, error);
    g_clear_pointer(&tally->held, rows_free);
    tally->next++;
    return done;
}

/* Holds rows of the window that is due, from `*row`, which is one of them, and moves that on. */
static bool hold(Tally *tally, Window *window, const int64_t *times, const Vector *values, size_t *row, GError **error)
{
    if (!tally->held)
        tally->held = rows_new_like(tally->shape);
    size_t count = values->heap ? 1 : MIN(values->count - *row, WINDOW_POINTS);
    count = times_first_after(times + *row, count, window->digest.times.last);
    rows_append_present(tally->held, times, values, *row, *row + count);
    *row += count;

    /* Beyond this it cannot be the window that it was, and there is no telling how much more will come. */
    const Vector *held = values_of(tally->held);
    bool outgrown = held->count > MAX(window->digest.count + 1, WINDOW_POINTS) ||
                    (held->heap && held->heap->len > 4 * WINDOW_TEXT_BYTES + window->digest.magnitude);
    int64_t reached = times[*row - 1];
    if (reached == window->digest.times.last)
        return compare(tally, window, error);
    return !outgrown || renew(tally, window, reached, true, error);
}

bool tally_wants_all(const Tally *tally, TimeRange times)
{
    const Window *due = window_due(tally);
    return range_covers(tally->range, times) && (!due || times.last < due->digest.times.first);
}

bool tally_take(Tally *tally, const int64_t *times, const Vector *values, bool passed_on, GError **error)
{
    if (passed_on)
        return record_new(tally, times, values, 0, values->count, error);

    for (size_t row = 0; row < values->count;) {
        Window *due = window_due(tally);
        size_t end =
            due ? row + times_first_from(times + row, values->count - row, due->digest.times.first) : values->count;
        bool taken;
        if (!due || end > row) {
            taken = take_new(tally, times, values, row, end, error);
            row = end;
        } else if (times[row] > due->digest.times.last) {
            taken = compare(tally, due, error);
        } else {
            taken = hold(tally, due, times, values, &row, error);
        }
        if (!taken)
            return false;
    }
    return true;
}

bool tally_finish(Tally *tally, GError **error)
{
    for (Window *due; (due = window_due(tally));)
        if (!compare(tally, due, error))
            return false;
    return true;
}

bool tally_settle(Tally *tally, Rows **picked, GError **error)
{
    if (tally->picked && rows_count(tally->picked) == 0)
        g_clear_pointer(&tally->picked, rows_free);
    *picked = g_steal_pointer(&tally->picked);
    note_intended(tally);
    return store_open(tally, error);
}
