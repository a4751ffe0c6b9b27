#include "track/journal.h"

struct Journal {
    TrackStore *store;
    GBytes *run;                     /* or NULL */
    GByteArray *low, *enough, *high; /* keys */

    GHashTable *pending; /* key to value, or to NULL */
    size_t pending_size;
    GByteArray *intended; /* a run of series ids and times */
    int64_t intents;
};

Journal *journal_new(TrackStore *store, const char *run)
{
    Journal *journal = g_new(Journal, 1);
    *journal = (Journal){
        .store = store,
        .run = run ? g_bytes_new(run, strlen(run)) : NULL,
        .low = g_byte_array_new(),
        .enough = g_byte_array_new(),
        .high = g_byte_array_new(),
        .pending = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                         (GDestroyNotify)g_bytes_unref),
        .intended = g_byte_array_new(),
    };
    return journal;
}

void journal_free(Journal *journal)
{
    if (!journal)
        return;
    track_store_free(journal->store);
    g_bytes_unref(journal->run);
    g_byte_array_unref(journal->low);
    g_byte_array_unref(journal->enough);
    g_byte_array_unref(journal->high);
    g_hash_table_unref(journal->pending);
    g_byte_array_unref(journal->intended);
    g_free(journal);
}

static void add_pending(Journal *journal, Bytes key, const Bytes *value)
{
    if (journal->run && g_hash_table_insert(journal->pending, g_bytes_new(key.data, key.size),
                                            value ? g_bytes_new(value->data, value->size) : NULL))
        journal->pending_size += key.size + (value ? value->size : 0);
}

bool journal_put(Journal *journal, Bytes key, const Bytes *value, GError **error)
{
    add_pending(journal, key, value);
    return track_store_put(journal->store, key, value, error);
}

bool journal_scan(Journal *journal, ScanKind scan, EntryKind kind, GBytes *owner, TimeRange times, EntryVisit visit,
                  void *context, GError **error)
{
    entry_key(journal->low, kind, owner, times.first);
    entry_key(journal->high, kind, owner, times.last);
    return track_store_scan(journal->store, scan, bytes_of_array(journal->low), bytes_of_array(journal->high), visit,
                            context, error);
}

bool journal_scan_back(Journal *journal, EntryKind kind, GBytes *owner, TimeRange times, EntryVisit visit,
                       void *context, GError **error)
{
    entry_key(journal->low, kind, owner, INT64_MIN);
    entry_key(journal->enough, kind, owner, times.first);
    entry_key(journal->high, kind, owner, times.last);
    return track_store_scan_back(journal->store, bytes_of_array(journal->low), bytes_of_array(journal->enough),
                                 bytes_of_array(journal->high), visit, context, error);
}

bool journal_scan_keys(Journal *journal, Bytes low, Bytes high, EntryVisit visit, void *context, GError **error)
{
    return track_store_scan(journal->store, SCAN_ALL, low, high, visit, context, error);
}

static bool copy_key(Bytes key, G_GNUC_UNUSED Bytes value, void *copy)
{
    *(GBytes **)copy = g_bytes_new(key.data, key.size);
    return true;
}

bool journal_next_key(Journal *journal, Bytes after, GBytes **key, GError **error)
{
    uint8_t next_kind = (uint8_t)(after.data[0] + 1);
    put_bytes(g_byte_array_set_size(journal->low, 0), after);
    put_u8(journal->low, 0);
    *key = NULL;
    return track_store_scan(journal->store, SCAN_FIRST, bytes_of_array(journal->low), (Bytes){ &next_kind, 1 },
                            copy_key, key, error);
}

void journal_intend(Journal *journal, GBytes *series, TimeRange times)
{
    if (!journal->run)
        return;
    put_var_bytes(journal->intended, bytes_of(series));
    put_i64(journal->intended, times.first);
    put_i64(journal->intended, times.last);
}

/* Sets `series` to its place in `in`. */
static TimeRange read_intended(Cursor *in, Bytes *series)
{
    *series = cursor_var_bytes(in);
    TimeRange times;
    times.first = cursor_i64(in);
    times.last = cursor_i64(in);
    return times;
}

static bool copy_intended(G_GNUC_UNUSED Bytes key, Bytes value, void *copy)
{
    Cursor in = cursor_over(value);
    for (Bytes series; in.left > 0;)
        if (range_is_empty(read_intended(&in, &series)) || series.size == 0)
            return false;
    put_bytes(copy, value);
    return !in.broken;
}

bool journal_take_leftovers(Journal *journal, DoubtFunc doubt, void *context, GError **error)
{
    for (;;) {
        g_autoptr(GBytes) key = NULL;
        if (!journal_next_key(journal, (Bytes){ &(uint8_t){ ENTRY_INTENT }, 1 }, &key, error))
            return false;
        if (!key)
            return true;

        g_autoptr(GByteArray) intended = g_byte_array_new();
        if (!track_store_scan(journal->store, SCAN_ALL, bytes_of(key), bytes_of(key), copy_intended, intended, error))
            return false;
        for (Cursor in = cursor_over(bytes_of_array(intended)); in.left > 0;) {
            Bytes id;
            TimeRange times = read_intended(&in, &id);
            g_autoptr(GBytes) series = g_bytes_new(id.data, id.size);
            if (!doubt(series, times, context, error))
                return false;
        }
        if (!journal_put(journal, bytes_of(key), NULL, error))
            return false;
    }
}

Mark *journal_take_intent(Journal *journal)
{
    if (journal->intended->len == 0)
        return NULL;
    entry_key(journal->low, ENTRY_INTENT, journal->run, journal->intents++);
    Bytes key = bytes_of_array(journal->low), value = bytes_of_array(journal->intended);
    Mark *mark = mark_new();
    mark->intent = true;
    mark_add_update(mark, key, &value);
    add_pending(journal, key, NULL);
    g_byte_array_set_size(journal->intended, 0);
    return mark;
}

static int compare_updates(gconstpointer a, gconstpointer b)
{
    return g_bytes_compare(((const Update *)a)->key, ((const Update *)b)->key);
}

void journal_take_updates(Journal *journal, Mark *mark)
{
    GHashTableIter all;
    g_hash_table_iter_init(&all, journal->pending);
    for (gpointer key, value; g_hash_table_iter_next(&all, &key, &value); g_hash_table_iter_steal(&all))
        g_array_append_vals(mark->updates, &(Update){ key, value }, 1);
    g_array_sort(mark->updates, compare_updates); /* the order in which they are cheapest to store and to compress */
    journal->pending_size = 0;
}

size_t journal_pending_size(const Journal *journal)
{
    return journal->pending_size;
}
