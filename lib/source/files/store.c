/* The store's life, its bad files and its snapshots. */
#include "source/files/store.h"

#include "base/notice.h"
#include "base/stop.h"
#include "source/files/folder.h"

#define MOST_RETAKES 1000

static void clear_shelf(gpointer data)
{
    Shelf *shelf = data;
    stored_file_unref(shelf->file);
    partition_unref(shelf->partition);
}

void store_init(Store *store, const SourceOps *ops, const char *name, const SourceOptions *options)
{
    *store = (Store){
        .selection = options->selection,
        .database = options->database,
        .local_only = options->local_only,
        .following = options->following,
        .shelves = g_array_new(false, false, sizeof(Shelf)),
        .periods = g_array_new(false, false, sizeof(Period)),
        .extents = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free),
        .earlier_extents = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free),
        .bad_states = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, (GDestroyNotify)g_error_free),
        .told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .pool = file_pool_new(),
        .snapshot_range = TIME_RANGE_EMPTY,
    };
    g_array_set_clear_func(store->shelves, clear_shelf);
    source_init(&store->source, ops, name);
}

void store_clear(Store *store)
{
    snapshot_free(store->snapshot);
    file_pool_free(store->pool);
    g_array_unref(store->shelves);
    g_array_unref(store->periods);
    g_hash_table_unref(store->extents);
    g_hash_table_unref(store->earlier_extents);
    g_hash_table_unref(store->bad_states);
    g_hash_table_unref(store->told);
}

static void tell(Store *store, const GError *fault)
{
    if (!g_hash_table_insert(store->told, g_strdup(fault->message), GUINT_TO_POINTER(store->looks)))
        return;
    g_ptr_array_add(store->source.bad_files, g_error_copy(fault));
    if (store->following)
        notice(NOTICE_WARNING, "%s", fault->message);
}

bool store_is_bad(Store *store, const StoredFile *file)
{
    const GError *fault = g_hash_table_lookup(store->bad_states, &file->state);
    if (fault)
        tell(store, fault);
    return fault;
}

void store_forget_mended(Store *store)
{
    GPtrArray *bad = store->source.bad_files;
    for (guint i = bad->len; i-- > 0;) {
        const char *message = ((const GError *)bad->pdata[i])->message;
        if (GPOINTER_TO_UINT(g_hash_table_lookup(store->told, message)) != store->looks) {
            g_hash_table_remove(store->told, message);
            g_ptr_array_remove_index(bad, i);
        }
    }
    store->looks++;
}

void store_report(Store *store, const GPtrArray *faults)
{
    for (size_t i = 0; i < faults->len; i++)
        tell(store, faults->pdata[i]);
}

bool store_file_moved(const StoredFile *file, const GError *cause)
{
    return file->live && cause->code == PIPE_ERROR_NO_INPUT;
}

bool store_reject(Store *store, const StoredFile *file, const GError *cause, GError **error)
{
    /* In a followed folder files come, grow and go. The next look tells what became of this one. */
    if (store->following && !file->live && !file->memtable &&
        (cause->code == PIPE_ERROR_NO_INPUT || !tsfile_is_sealed(file->path))) {
        store->snapshot_state = 0;
        store->source.unfinished_since = 0;
        return true;
    }
    if (store->lone) {
        g_propagate_error(error, g_error_copy(cause));
        return false;
    }
    g_hash_table_insert(store->bad_states, g_memdup2(&file->state, sizeof file->state), g_error_copy(cause));
    tell(store, cause);
    return true;
}

/* A server names a file for the millisecond in which it took its first row. */
static bool pass_over_unsealed(Store *store, const StoredFile *file)
{
    if (!file->live || file->sealed)
        return false;
    int64_t since = file->rank.named ? CLAMP(file->rank.time, 0, INT64_MAX / 1000) * 1000 : 0;
    store->source.unfinished_since = MIN(store->source.unfinished_since, since);
    return true;
}

bool store_list_shelf(Store *store, const Shelf *shelf, GPtrArray *files, GError **error)
{
    guint before = files->len;
    if (shelf->file) {
        g_ptr_array_add(files, stored_file_ref(shelf->file));
    } else {
        g_autoptr(GPtrArray) faults = fault_list_new();
        if (!partition_list_files(shelf->partition, files, faults, error))
            return false;
        store_report(store, faults);
    }
    for (guint i = files->len; i-- > before;)
        if (pass_over_unsealed(store, files->pdata[i]) || store_is_bad(store, files->pdata[i]))
            g_ptr_array_remove_index_fast(files, i);
    return true;
}

static int compare_ranks(gconstpointer a, gconstpointer b)
{
    return stored_file_compare(*(StoredFile *const *)a, *(StoredFile *const *)b);
}

static GPtrArray *list_files(Store *store, TimeRange range, GError **error)
{
    g_autoptr(GPtrArray) files = stored_file_list_new();
    for (size_t p = store_seek_period(store, range.first); p < store->periods->len; p++) {
        const Period *period = &g_array_index(store->periods, Period, p);
        if (period->times.first > range.last)
            break;
        for (size_t s = period->first_shelf; s < period->end_shelf; s++) {
            const Shelf *shelf = &g_array_index(store->shelves, Shelf, s);
            if (range_overlaps(shelf->times, range) && !store_list_shelf(store, shelf, files, error))
                return NULL;
        }
    }
    g_ptr_array_sort(files, compare_ranks);
    return g_steal_pointer(&files);
}

/* Never 0. */
static uint64_t state_of(const GPtrArray *files)
{
    uint64_t state = 0;
    for (size_t i = 0; i < files->len; i++)
        state = hash_more(state, &((const StoredFile *)files->pdata[i])->state, sizeof state);
    return MAX(state, 1);
}

bool store_stamp_period(Source *self, TimeRange period, uint64_t *stamp, GError **error)
{
    g_autoptr(GPtrArray) files = list_files((Store *)self, period, error);
    /* Once a file was left out, what was read is not what the files hold. */
    *stamp = files && self->bad_files->len == 0 ? state_of(files) : 0;
    return files != NULL;
}

static bool count_retake(Store *store, const GError *cause, GError **error)
{
    if (++store->retakes > MOST_RETAKES)
        return fail(error, PIPE_ERROR_IO, "the server's files change faster than they can be read: %s", cause->message);
    return true;
}

/* Leaves `snapshot` NULL if a file moved meanwhile. */
static bool open_files(Store *store, const GPtrArray *files, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_new(store->pool, store->selection, store->database);
    for (size_t i = 0; i < files->len; i++) {
        StoredFile *file = files->pdata[i];
        g_autoptr(GError) cause = NULL;
        bool from_pipe = false;
        if (!stop_check(error))
            return false;
        if (store->local_only && !file->sealed && !file->database)
            return fail(error, PIPE_ERROR_USAGE,
                        "%s: --forwarding-pipe-requests=false needs --data-dir, or each file's resource file beside "
                        "it: only that records that a pipe wrote it",
                        file->path);
        if ((!store->local_only || stored_file_is_from_pipe(file, &from_pipe, &cause)) &&
            (from_pipe || snapshot_add(snapshot, file, &cause)))
            continue;
        if (store_file_moved(file, cause))
            return count_retake(store, cause, error);
        if (!store_reject(store, file, cause, error))
            return false;
    }
    snapshot_seal(snapshot);
    store->snapshot = g_steal_pointer(&snapshot);
    return true;
}

bool store_take_snapshot(Store *store, TimeRange range, GError **error)
{
    store->snapshot_range = TIME_RANGE_EMPTY;
    do {
        g_autoptr(GPtrArray) files = list_files(store, range, error);
        if (!files)
            return false;
        uint64_t state = state_of(files);
        if (store->snapshot && store->snapshot_state == state)
            break;
        g_clear_pointer(&store->snapshot, snapshot_free);
        store->snapshot_state = state;
        if (!open_files(store, files, error))
            return false;
    } while (!store->snapshot);
    store->snapshot_range = range;
    return true;
}

bool store_recover(Store *store, OpenFile *culprit, const GError *cause, GError **error)
{
    if (store_file_moved(culprit->file, cause)) {
        store->snapshot_state = 0;
        return count_retake(store, cause, error) && store_take_snapshot(store, store->snapshot_range, error);
    }
    if (culprit->tsfile)
        culprit->tsfile->faulty = false;
    culprit->left_out = store_reject(store, culprit->file, cause, error);
    return culprit->left_out;
}

TimeRange store_alive_range(const Store *store, const Device *device, TimeRange range)
{
    if (store->source.ops->first_alive) {
        int64_t first_alive = store->source.ops->first_alive(&store->source, device);
        range.first = MAX(range.first, first_alive);
    }
    return range;
}
