#include "track/ledger.h"

/* A series is followed in its newest partition, and at times in the one before or the one that the clock is in. */
#define REMEMBERED_RANGES 3

typedef struct {
    TimeRange ranges[REMEMBERED_RANGES];
    Totals totals[REMEMBERED_RANGES];
    size_t added;
} Remembered;

struct Ledger {
    Journal *journal;
    GByteArray *key, *value;
    GHashTable *remembered; /* series id to Remembered */
};

static bool put(Ledger *ledger, EntryKind kind, GBytes *owner, int64_t time, bool with_value, GError **error)
{
    entry_key(ledger->key, kind, owner, time);
    Bytes value = bytes_of_array(ledger->value);
    return journal_put(ledger->journal, bytes_of_array(ledger->key), with_value ? &value : NULL, error);
}

static GByteArray *fresh_value(Ledger *ledger)
{
    return g_byte_array_set_size(ledger->value, 0);
}

static bool take_window(Bytes key, Bytes value, void *window)
{
    return window_read(key, value, window);
}

bool ledger_window_before(Ledger *ledger, GBytes *series, int64_t time, Window *window, GError **error)
{
    *window = window_doubtful(TIME_RANGE_EMPTY);
    return journal_scan_back(ledger->journal, ENTRY_WINDOW, series, (TimeRange){ time, time }, take_window, window,
                             error);
}

bool ledger_window_from(Ledger *ledger, GBytes *series, int64_t time, Window *window, GError **error)
{
    *window = window_doubtful(TIME_RANGE_EMPTY);
    return journal_scan(ledger->journal, SCAN_FIRST, ENTRY_WINDOW, series, (TimeRange){ time, INT64_MAX }, take_window,
                        window, error);
}

static bool append_window(Bytes key, Bytes value, void *windows)
{
    Window window;
    return window_read(key, value, &window) && g_array_append_val((GArray *)windows, window);
}

GArray *ledger_windows(Ledger *ledger, GBytes *series, TimeRange range, GError **error)
{
    g_autoptr(GArray) windows = g_array_new(false, false, sizeof(Window));
    if (!journal_scan_back(ledger->journal, ENTRY_WINDOW, series, range, append_window, windows, error))
        return NULL;
    Window *all = (Window *)(void *)windows->data;
    if (windows->len > 0 && !range_overlaps(all[windows->len - 1].digest.times, range))
        g_array_remove_index(windows, windows->len - 1);
    for (size_t front = 0, back = windows->len; front + 1 < back; front++) {
        Window later = all[front];
        all[front] = all[--back];
        all[back] = later;
    }
    return g_steal_pointer(&windows);
}

/* `sign` is 1 or -1. The times only ever widen. */
static void count_window(Totals *totals, TimeRange range, const Window *window, int sign)
{
    if (!window || !range_overlaps(range, window->digest.times))
        return;
    const Digest *digest = &window->digest;
    totals->times = range_join(totals->times, digest->times);
    totals->count += (uint64_t)sign * digest->count;
    totals->hash += (uint64_t)sign * digest->hash;
    totals->sum += sign * (long double)digest->sum;
    totals->magnitude += sign * (long double)digest->magnitude;
    totals->doubtful += sign * window->doubtful;
    totals->straddling += sign * !range_covers(range, digest->times);
}

bool ledger_replace(Ledger *ledger, GBytes *series, const Window *old, const Window *new, GError **error)
{
    /* Only a window that grows can be accounted for; after any other change the totals are added up again. */
    Remembered *remembered = g_hash_table_lookup(ledger->remembered, series);
    if (remembered && old && (!new || old->digest.count >= new->digest.count))
        g_hash_table_remove(ledger->remembered, series);
    else
        for (size_t i = 0; remembered && i < MIN(remembered->added, REMEMBERED_RANGES); i++) {
            count_window(&remembered->totals[i], remembered->ranges[i], old, -1);
            count_window(&remembered->totals[i], remembered->ranges[i], new, 1);
        }

    bool same_key = old && new && old->digest.times.first == new->digest.times.first;
    if (old && !same_key && !put(ledger, ENTRY_WINDOW, series, old->digest.times.first, false, error))
        return false;
    if (!new)
        return true;
    window_write(new, fresh_value(ledger));
    return put(ledger, ENTRY_WINDOW, series, new->digest.times.first, true, error);
}

typedef struct {
    TimeRange range;
    Totals *totals;
} Addition;

static bool add_window(Bytes key, Bytes value, void *context)
{
    const Addition *addition = context;
    Window window;
    if (!window_read(key, value, &window))
        return false;
    count_window(addition->totals, addition->range, &window, 1);
    return true;
}

static Totals *recall(const Ledger *ledger, GBytes *series, TimeRange range)
{
    Remembered *remembered = g_hash_table_lookup(ledger->remembered, series);
    for (size_t i = 0; remembered && i < MIN(remembered->added, REMEMBERED_RANGES); i++)
        if (remembered->ranges[i].first == range.first && remembered->ranges[i].last == range.last)
            return &remembered->totals[i];
    return NULL;
}

bool ledger_totals(Ledger *ledger, GBytes *series, TimeRange range, bool remember, Totals *totals, GError **error)
{
    const Totals *known = remember ? recall(ledger, series, range) : NULL;
    *totals = known ? *known : (Totals){ .times = TIME_RANGE_EMPTY };
    if (known)
        return true;
    if (!journal_scan_back(ledger->journal, ENTRY_WINDOW, series, range, add_window, &(Addition){ range, totals },
                           error))
        return false;
    if (!remember)
        return true;

    Remembered *remembered = g_hash_table_lookup(ledger->remembered, series);
    if (!remembered)
        g_hash_table_insert(ledger->remembered, g_bytes_ref(series), remembered = g_new0(Remembered, 1));
    size_t place = remembered->added++ % REMEMBERED_RANGES;
    remembered->ranges[place] = range;
    remembered->totals[place] = *totals;
    return true;
}

void ledger_adopt_sum(Ledger *ledger, GBytes *series, TimeRange range, double sum)
{
    Totals *totals = recall(ledger, series, range);
    if (totals)
        totals->sum = sum;
}

static bool take_standing(G_GNUC_UNUSED Bytes key, Bytes value, void *standing)
{
    return standing_read(value, standing);
}

bool ledger_standing(Ledger *ledger, GBytes *series, int64_t period, Standing *standing, GError **error)
{
    *standing = (Standing){ 0 };
    return journal_scan(ledger->journal, SCAN_ALL, ENTRY_STANDING, series, (TimeRange){ period, period }, take_standing,
                        standing, error);
}

bool ledger_set_standing(Ledger *ledger, GBytes *series, int64_t period, const Standing *standing, GError **error)
{
    standing_write(standing, fresh_value(ledger));
    return put(ledger, ENTRY_STANDING, series, period, true, error);
}

static bool append_time(Bytes key, G_GNUC_UNUSED Bytes value, void *times)
{
    int64_t time;
    return entry_key_time(key, &time) && g_array_append_val((GArray *)times, time);
}

static bool remove_entries(Ledger *ledger, EntryKind kind, GBytes *owner, TimeRange range, GError **error)
{
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(int64_t));
    if (!journal_scan(ledger->journal, SCAN_ALL, kind, owner, range, append_time, times, error))
        return false;
    for (size_t i = 0; i < times->len; i++)
        if (!put(ledger, kind, owner, g_array_index(times, int64_t, i), false, error))
            return false;
    return true;
}

bool ledger_forget_before(Ledger *ledger, GBytes *series, int64_t time, GError **error)
{
    if (time == INT64_MIN)
        return true;
    TimeRange before = { INT64_MIN, time - 1 };
    g_autoptr(GArray) windows = ledger_windows(ledger, series, before, error);
    for (size_t i = 0; windows && i < windows->len; i++) {
        const Window *window = &g_array_index(windows, Window, i);
        if (window->digest.times.last < time && !ledger_replace(ledger, series, window, NULL, error))
            return false;
    }
    return windows && remove_entries(ledger, ENTRY_STANDING, series, before, error);
}

bool ledger_next_series(Ledger *ledger, GBytes **series, GError **error)
{
    if (*series)
        entry_key(ledger->key, ENTRY_WINDOW, *series, INT64_MAX);
    else
        put_u8(g_byte_array_set_size(ledger->key, 0), ENTRY_WINDOW);
    g_clear_pointer(series, g_bytes_unref);

    g_autoptr(GBytes) key = NULL;
    if (!journal_next_key(ledger->journal, bytes_of_array(ledger->key), &key, error))
        return false;
    size_t framing = 1 + sizeof(int64_t);
    if (key && g_bytes_get_size(key) > framing)
        *series = g_bytes_new_from_bytes(key, 1, g_bytes_get_size(key) - framing);
    return true;
}

static bool take_number(G_GNUC_UNUSED Bytes key, Bytes value, void *number)
{
    Cursor in = cursor_over(value);
    *(uint64_t *)number = (uint64_t)cursor_i64(&in);
    return cursor_finished(&in);
}

bool ledger_number(Ledger *ledger, EntryKind kind, int64_t time, uint64_t *number, GError **error)
{
    *number = 0;
    return journal_scan(ledger->journal, SCAN_ALL, kind, NULL, (TimeRange){ time, time }, take_number, number, error);
}

bool ledger_set_number(Ledger *ledger, EntryKind kind, int64_t time, uint64_t number, GError **error)
{
    put_i64(fresh_value(ledger), (int64_t)number);
    return put(ledger, kind, NULL, time, true, error);
}

bool ledger_forget_periods(Ledger *ledger, TimeRange times, GError **error)
{
    return remove_entries(ledger, ENTRY_PERIOD, NULL, times, error);
}

bool ledger_doubt(Ledger *ledger, GBytes *series, TimeRange times, GError **error)
{
    g_autoptr(GArray) windows = ledger_windows(ledger, series, times, error);
    for (size_t i = 0; windows && i < windows->len; i++) {
        const Window *window = &g_array_index(windows, Window, i);
        times = range_join(times, window->digest.times);
        if (!ledger_replace(ledger, series, window, NULL, error))
            return false;
    }
    Window doubtful = window_doubtful(times);
    return windows && ledger_replace(ledger, series, NULL, &doubtful, error) &&
           ledger_forget_periods(ledger, TIME_RANGE_ALL, error);
}

static bool doubt(GBytes *series, TimeRange times, void *ledger, GError **error)
{
    return ledger_doubt(ledger, series, times, error);
}

Ledger *ledger_open(Journal *journal, GError **error)
{
    g_autoptr(Ledger) ledger = g_new(Ledger, 1);
    *ledger = (Ledger){
        .journal = journal,
        .key = g_byte_array_new(),
        .value = g_byte_array_new(),
        .remembered = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free),
    };
    return journal_take_leftovers(journal, doubt, ledger, error) ? g_steal_pointer(&ledger) : NULL;
}

void ledger_free(Ledger *ledger)
{
    if (!ledger)
        return;
    g_byte_array_unref(ledger->key);
    g_byte_array_unref(ledger->value);
    g_hash_table_unref(ledger->remembered);
    g_free(ledger);
}

Journal *ledger_journal(const Ledger *ledger)
{
    return ledger->journal;
}
