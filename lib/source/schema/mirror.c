#include "source/schema/mirror.h"

#include "base/stop.h"
#include "iotdb/catalog.h"
#include "iotdb/show.h"
#include "model/table_change.h"
#include "source/schema/losses.h"

#define CHANGES_PER_MARK 10000
#define DEVICES_LISTED_SINGLY 16

/* An item can go between two statements of a look, and the second is then refused. */
#define LOOK_TRIES 3

/* A follower looks this often, or as much less often as keeps the looks to a share of the time. */
#define LOOK_INTERVAL_US (3 * G_TIME_SPAN_SECOND)
#define IDLE_REST_PER_COST 30
#define BUSY_REST_PER_COST 3    /* when the number of series has changed */
#define LISTING_US_PER_ITEM 100 /* at most, on a server that is well */

struct Mirror {
    MirrorOptions options;
    Server *server;
    Record *record;
    GStrv patterns; /* of the selection, for statements */
    GHashTable *told;
    GHashTable *sought;   /* series and devices that were looked for in vain, since the last listing of all */
    GPtrArray *databases; /* as of the last look */
    GHashTable *tables;   /* likewise */
    Look listed;          /* by mirror_list() */
    unsigned looks;
    bool matched;

    int64_t look_due, listed_at, listing_cost; /* monotonic; the last two are about all series */
    uint64_t series_count;                     /* at that listing */
    int64_t look_took, listing_took;           /* the last time, believed or not */
};

typedef struct {
    Mirror *mirror;
    Look look;
    Losses losses;
    int64_t series_cost;
} Round;

static void round_clear(Round *round)
{
    look_clear(&round->look);
    losses_clear(&round->losses);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Round, round_clear)

static bool is_selectable(ChangeKind kind)
{
    return kind == CHANGE_DATABASE || kind == CHANGE_SERIES || kind == CHANGE_TABLE_DATABASE || kind == CHANGE_TABLE;
}

/* --- Looking --- */

static bool look_once(Round *round, Connection *connection, GError **error)
{
    Mirror *mirror = round->mirror;
    Look *look = &round->look;
    look_begin(look, connection);
    losses_clear(&round->losses);
    look->number = ++mirror->looks;

    /* Series first, so that the database and the template of each are found too. */
    int64_t began = g_get_monotonic_time();
    if (!look_at_rights(look, error) || !look_at_series(look, error))
        return false;
    round->series_cost = g_get_monotonic_time() - began;
    if (!look_at_the_rest(look, error))
        return false;
    began = g_get_monotonic_time();
    if (look->devices && !look_at_devices(look, error))
        return false;
    round->series_cost += g_get_monotonic_time() - began;
    return losses_find(&round->losses, look, look->patterns == (const char *const *)mirror->patterns, mirror->record,
                       mirror->options.ledger, error);
}

static bool attempt_look(Connection *connection, void *round, GError **error)
{
    for (unsigned tries = 1;; tries++) {
        g_autoptr(GError) fault = NULL;
        if (look_once(round, connection, &fault))
            return true;
        if ((fault->code != PIPE_ERROR_DATA && fault->code != PIPE_ERROR_DENIED) || tries == LOOK_TRIES) {
            g_propagate_error(error, g_steal_pointer(&fault));
            return false;
        }
    }
}

/* `patterns` are of the series to list. Devices are listed with all series. */
static Round round_for(Mirror *mirror, GStrv patterns)
{
    const MirrorOptions *options = &mirror->options;
    return (Round){
        .mirror = mirror,
        .look = { options->source->selection, options->scopes, server_facts(mirror->server),
                  record_known(mirror->record), mirror->told,
                  .patterns = options->scopes & SCOPE_TIMESERIES ? (const char *const *)patterns : NULL,
                  .devices = patterns == mirror->patterns },
    };
}

GPtrArray *mirror_list(Mirror *mirror, const char *side, GError **error)
{
    g_auto(Round) round = round_for(mirror, mirror->patterns);
    round.look.side = side;
    if (!server_run(mirror->server, attempt_look, &round, error))
        return NULL;
    GPtrArray *items = change_list_new();
    for (size_t i = 0; i < round.look.fresh->len; i++) {
        Change *item = g_steal_pointer(&g_array_index(round.look.fresh, Fresh, i).change);
        mirror->matched |= is_selectable(item->kind);
        g_ptr_array_add(items, item);
    }
    look_clear(&mirror->listed);
    mirror->listed = round.look;
    round.look = (Look){ 0 };
    return items;
}

bool mirror_would_list(const Mirror *mirror, const Change *item)
{
    return look_would_find(&mirror->listed, &mirror->listed.sight, mirror->listed.table_rights, item);
}

/* --- Writing --- */

static int compare_fresh(gconstpointer a, gconstpointer b)
{
    return change_compare(((const Fresh *)a)->change, ((const Fresh *)b)->change);
}

static bool settle(const Mirror *mirror, GError **error)
{
    return !mirror->options.settle || mirror->options.settle(mirror->options.context, error);
}

static bool write_intent(Mirror *mirror, const Fresh *some, size_t count, GError **error)
{
    g_autofree const Change **changes = g_new(const Change *, count);
    for (size_t i = 0; i < count; i++)
        changes[i] = some[i].change;
    g_autoptr(Mark) intent = record_intend(mirror->record, changes, count, error);
    return intent && stream_write_mark(mirror->options.out, intent, error);
}

static bool write_some(Mirror *mirror, const Fresh *some, size_t count, GError **error)
{
    if (!stop_check(error) || (mirror->options.checkpointed && !write_intent(mirror, some, count, error)))
        return false;
    for (size_t i = 0; i < count; i++) {
        Change *change = some[i].change;
        mirror->matched |= is_selectable(change->kind);
        if ((change->drop && (change->kind == CHANGE_SERIES || change->kind == CHANGE_VALUES) &&
             !losses_take_sent(mirror->options.ledger, change, error)) ||
            !stream_write_change(mirror->options.out, change, error) ||
            !record_store(mirror->record, change, some[i].stamp, error))
            return false;
    }
    return settle(mirror, error);
}

static gboolean move_drop(void *name, void *change, void *fresh)
{
    g_free(name);
    g_array_append_vals(fresh, &(Fresh){ change, 0 }, 1);
    return true;
}

static bool write_round(Round *round, GError **error)
{
    GArray *all = round->look.fresh;
    /* Points that were read before a drop must not leave after it. */
    if (g_hash_table_foreach_steal(round->losses.drops, move_drop, all) > 0 && !settle(round->mirror, error))
        return false;
    g_array_sort(all, compare_fresh);
    for (size_t start = 0; start < all->len; start += CHANGES_PER_MARK)
        if (!write_some(round->mirror, &g_array_index(all, Fresh, start), MIN(CHANGES_PER_MARK, all->len - start),
                        error))
            return false;
    return true;
}

/* --- Rounds --- */

/* A look that met an outage or a busy moment says nothing of the next. So a cost over `plausible` earns its long rest
 * only if the one before was as high. */
static int64_t believe_cost(int64_t cost, int64_t plausible, int64_t *before)
{
    int64_t believed = MIN(cost, MAX(plausible, *before));
    *before = cost;
    return believed;
}

/* Sets `uprooted` as in Losses. */
static bool run_round(Mirror *mirror, GStrv patterns, bool *uprooted, GError **error)
{
    g_auto(Round) round = round_for(mirror, patterns);
    int64_t began = g_get_monotonic_time();
    if (!server_run(mirror->server, attempt_look, &round, error))
        return false;
    int64_t cost = g_get_monotonic_time() - began - round.series_cost;
    if (!write_round(&round, error))
        return false;

    g_clear_pointer(&mirror->databases, g_ptr_array_unref);
    mirror->databases = g_steal_pointer(&round.look.databases);
    g_clear_pointer(&mirror->tables, g_hash_table_unref);
    mirror->tables = g_hash_table_ref(round.look.tables);
    int64_t now = g_get_monotonic_time();
    if (!patterns || patterns == mirror->patterns) {
        cost = believe_cost(cost, 0, &mirror->look_took);
        mirror->look_due = now + MAX(LOOK_INTERVAL_US, round.look.fresh->len ? 0 : cost * IDLE_REST_PER_COST);
    }
    if (patterns == mirror->patterns) {
        mirror->listed_at = now;
        int64_t items = g_hash_table_size(record_known(mirror->record));
        mirror->listing_cost = believe_cost(round.series_cost, items * LISTING_US_PER_ITEM, &mirror->listing_took);
        g_hash_table_remove_all(mirror->sought);
    }
    *uprooted = round.losses.uprooted;
    return true;
}

static bool run_rounds(Mirror *mirror, GStrv patterns, GError **error)
{
    for (bool again = true; again; patterns = mirror->patterns)
        if (!run_round(mirror, patterns, &again, error))
            return false;
    return true;
}

bool mirror_update(Mirror *mirror, GError **error)
{
    return run_rounds(mirror, mirror->patterns, error);
}

static bool count_series(Mirror *mirror, uint64_t *total, GError **error)
{
    *total = 0;
    for (char **pattern = mirror->patterns; *pattern; pattern++) {
        uint64_t count;
        if (!catalog_count_series(mirror->server, *pattern, &count, error))
            return false;
        *total += count;
    }
    return true;
}

/* A large catalogue is listed seldom, and counted in between. */
bool mirror_keep_up(Mirror *mirror, GError **error)
{
    int64_t now = g_get_monotonic_time(), rested = now - mirror->listed_at;
    if (now < mirror->look_due)
        return true;
    bool large = mirror->listing_cost * IDLE_REST_PER_COST > LOOK_INTERVAL_US;
    uint64_t count = mirror->series_count;
    if (large && (mirror->options.scopes & SCOPE_TIMESERIES) && !count_series(mirror, &count, error))
        return false;
    int64_t rest = mirror->listing_cost * (count == mirror->series_count ? IDLE_REST_PER_COST : BUSY_REST_PER_COST);
    if (mirror->listed_at && rested < rest)
        return run_rounds(mirror, NULL, error);
    if (!mirror_update(mirror, error))
        return false;
    mirror->series_count = count;
    return true;
}

static bool has_database(const Mirror *mirror, const char *device)
{
    for (size_t i = 0; mirror->databases && i < mirror->databases->len; i++)
        if (path_is_within(device, ((const Change *)mirror->databases->pdata[i])->path))
            return true;
    return false;
}

/* Adds to `sought` what is not known of the entry. */
static bool is_strange(const Mirror *mirror, const DeviceSeries *entry, GPtrArray *sought)
{
    const char *device = entry->device->name;
    guint before = sought->len;
    if (!(mirror->options.scopes & SCOPE_TIMESERIES)) {
        if (!has_database(mirror, device) && !g_hash_table_contains(mirror->sought, device))
            g_ptr_array_add(sought, g_strdup(device));
        return sought->len > before;
    }

    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t i = 0; i < entry->series->len; i++) {
        const Series *series = series_at(entry, i);
        g_string_append(g_string_append(g_string_append(g_string_assign(name, "series "), device), "."), series->name);
        const Known *known = g_hash_table_lookup(record_known(mirror->record), name->str);
        if (known && known->type == series->type && known->stamp >= STAMP_LEAST)
            continue;
        g_string_append_printf(name, " %u", series->type);
        if (!g_hash_table_contains(mirror->sought, name->str))
            g_ptr_array_add(sought, g_strdup(name->str));
    }
    return sought->len > before;
}

/* Series mostly come in the order of the table's columns, so the one after `previous` is tried first. */
static const TableColumn *find_column(const Change *table, const char *name, const TableColumn *previous)
{
    bool has_next = previous && previous != change_column(table, change_column_count(table) - 1);
    return has_next && g_str_equal(previous[1].name, name) ? previous + 1 : table_columns_find(table->columns, name);
}

/* As is_strange(), for a device whose table should be made with all its columns in their order. */
static void seek_columns(const Mirror *mirror, const DeviceSeries *entry, GPtrArray *sought)
{
    const Device *device = entry->device;
    g_autofree char *name = table_describe(device->database, device->table);
    const Change *table = mirror->tables ? g_hash_table_lookup(mirror->tables, name) : NULL;
    bool has_tags = table && table_count_columns(table, COLUMN_TAG) >= device->tag_count;
    const TableColumn *column = NULL;
    for (size_t i = 0; i < entry->series->len; i++) {
        const Series *series = series_at(entry, i);
        column = has_tags ? find_column(table, series->name, column) : NULL;
        if (column && column->type == series->type)
            continue;
        g_autofree char *key = g_strdup_printf("%s %s %u %zu", name, series->name, series->type, device->tag_count);
        if (!g_hash_table_contains(mirror->sought, key))
            g_ptr_array_add(sought, g_steal_pointer(&key));
    }
}

bool mirror_precede(Mirror *mirror, const GPtrArray *devices, GError **error)
{
    g_autoptr(GPtrArray) sought = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) patterns = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < devices->len; i++) {
        const DeviceSeries *entry = devices->pdata[i];
        if (entry->device->database)
            seek_columns(mirror, entry, sought);
        if (entry->device->table || !(mirror->options.scopes & SCOPE_SCHEMA) || !is_strange(mirror, entry, sought))
            continue;
        g_autofree char *device = path_to_sql(entry->device->name);
        g_ptr_array_add(patterns, g_strconcat(device, ".*", NULL));
    }
    if (sought->len == 0)
        return true;

    g_ptr_array_add(patterns, NULL);
    if (!run_rounds(mirror, patterns->len > DEVICES_LISTED_SINGLY ? mirror->patterns : (GStrv)patterns->pdata, error))
        return false;
    while (sought->len > 0)
        g_hash_table_add(mirror->sought, g_ptr_array_steal_index_fast(sought, 0));
    return true;
}

static gboolean is_under_path(G_GNUC_UNUSED void *name, void *known, G_GNUC_UNUSED void *unused)
{
    return is_selectable(((const Known *)known)->kind);
}

bool mirror_has_matched(const Mirror *mirror)
{
    return mirror->matched || g_hash_table_find(record_known(mirror->record), is_under_path, NULL);
}

bool mirror_is_needed(const char *address, const Selection *selection, Scopes scopes)
{
    return (scopes & SCOPE_CATALOG) ||
           ((scopes & SCOPE_INSERT) && address_is_server(address) && selection_reaches_tables(selection));
}

Mirror *mirror_open(const MirrorOptions *options, GError **error)
{
    g_autoptr(Mirror) mirror = g_new(Mirror, 1);
    *mirror = (Mirror){
        .options = *options,
        .patterns = selection_sql_patterns(options->source->selection),
        .told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .sought = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    g_autoptr(Address) address = address_parse(options->address, error);
    mirror->server = address ? server_open(address, &options->source->connect, error) : NULL;
    mirror->record =
        mirror->server ? record_open(options->ledger ? ledger_journal(options->ledger) : NULL, error) : NULL;
    return mirror->record ? g_steal_pointer(&mirror) : NULL;
}

void mirror_free(Mirror *mirror)
{
    if (!mirror)
        return;
    look_clear(&mirror->listed);
    record_free(mirror->record);
    server_free(mirror->server);
    g_strfreev(mirror->patterns);
    g_hash_table_unref(mirror->told);
    g_hash_table_unref(mirror->sought);
    g_clear_pointer(&mirror->databases, g_ptr_array_unref);
    g_clear_pointer(&mirror->tables, g_hash_table_unref);
    g_free(mirror);
}
