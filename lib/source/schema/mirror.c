#include "source/schema/mirror.h"

#include "base/stop.h"
#include "iotdb/catalog.h"
#include "iotdb/show.h"
#include "model/reach.h"
#include "source/schema/losses.h"

#define CHANGES_PER_MARK 10000
#define DEVICES_LISTED_SINGLY 16

/* An item can go between two statements of a look, and the second is then refused. */
#define LOOK_TRIES 3

/* A follower looks this often, or as much less often as keeps the looks to a share of the time. */
#define LOOK_INTERVAL_US (3 * G_TIME_SPAN_SECOND)
#define IDLE_REST_PER_COST 30
#define BUSY_REST_PER_COST 3 /* when the number of series has changed */

struct Mirror {
    MirrorOptions options;
    Server *server;
    Record *record;
    GStrv patterns; /* of the selection, for statements */
    GHashTable *told;
    GHashTable *sought;   /* series and devices that were looked for in vain, since the last listing of all */
    GPtrArray *databases; /* as of the last look */
    unsigned looks;
    bool matched;

    int64_t look_due, listed_at, listing_cost; /* monotonic; the last two are about all series */
    uint64_t series_count;                     /* at that listing */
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
    return look_at_the_rest(look, error) &&
           losses_find(&round->losses, look, look->patterns == (const char *const *)mirror->patterns, mirror->record,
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

static bool tell_table_grants(Connection *connection, void *look, GError **error)
{
    g_autoptr(GPtrArray) principals = change_list_new(), grants = g_ptr_array_new_with_free_func(g_free);
    if (!inventory_principals(connection, principals, NULL, error) ||
        !inventory_table_grants(connection, principals, grants, error))
        return false;
    for (size_t i = 0; i < grants->len; i++)
        look_tell(look, "the table-model %s is not carried", (char *)grants->pdata[i]);
    return true;
}

static bool tell_of_tables(Mirror *mirror, Look *look, GError **error)
{
    if ((look->scopes & SCOPE_AUTH) && selection_covers(look->selection, "root") &&
        !server_run(mirror->server, tell_table_grants, look, error))
        return false;
    if (!(look->scopes & SCOPE_SCHEMA) || !selection_reaches_tables(look->selection))
        return true;
    g_auto(GStrv) databases = catalog_table_databases(mirror->server, error);
    for (char **name = databases; name && *name; name++)
        look_tell(look, "the schema of the table-model database %s is not carried", *name);
    return databases;
}

/* --- Writing --- */

/* A TTL further down goes first, so that no data is ever under a shorter one than at the source. */
static int compare_fresh(gconstpointer a, gconstpointer b)
{
    const Change *left = ((const Fresh *)a)->change, *right = ((const Fresh *)b)->change;
    if (left->drop != right->drop)
        return right->drop - left->drop;
    if (left->kind != right->kind)
        return ((int)left->kind - (int)right->kind) * (left->drop ? -1 : 1);
    int order = g_strcmp0(left->path, right->path) * (left->kind == CHANGE_TTL && !left->drop ? -1 : 1);
    order = order ? order : g_strcmp0(left->user, right->user);
    order = order ? order : g_strcmp0(left->role, right->role);
    return order ? order : g_strcmp0(left->name, right->name);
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
        mirror->matched |= change->kind == CHANGE_DATABASE || change->kind == CHANGE_SERIES;
        if ((change->drop && change->kind == CHANGE_SERIES &&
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

static bool has_fresh_principal(const GArray *fresh)
{
    for (size_t i = 0; i < fresh->len; i++)
        if (g_array_index(fresh, Fresh, i).change->kind > CHANGE_SERIES)
            return true;
    return false;
}

/* `patterns` are of the series to list. Sets `uprooted` as in Losses. */
static bool run_round(Mirror *mirror, GStrv patterns, bool *uprooted, GError **error)
{
    const MirrorOptions *options = &mirror->options;
    g_auto(Round) round = {
        .mirror = mirror,
        .look = { options->source->selection, options->scopes, server_facts(mirror->server),
                  record_known(mirror->record), mirror->told,
                  .patterns = options->scopes & SCOPE_TIMESERIES ? (const char *const *)patterns : NULL },
    };
    int64_t began = g_get_monotonic_time();
    if (!server_run(mirror->server, attempt_look, &round, error))
        return false;
    int64_t cost = g_get_monotonic_time() - began - round.series_cost;
    if (((!mirror->databases || has_fresh_principal(round.look.fresh)) &&
         !tell_of_tables(mirror, &round.look, error)) ||
        !write_round(&round, error))
        return false;

    g_clear_pointer(&mirror->databases, g_ptr_array_unref);
    mirror->databases = g_steal_pointer(&round.look.databases);
    int64_t now = g_get_monotonic_time();
    if (!patterns || patterns == mirror->patterns)
        mirror->look_due = now + MAX(LOOK_INTERVAL_US, round.look.fresh->len ? 0 : cost * IDLE_REST_PER_COST);
    if (patterns == mirror->patterns) {
        mirror->listed_at = now;
        mirror->listing_cost = round.series_cost;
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

bool mirror_precede(Mirror *mirror, const GPtrArray *devices, GError **error)
{
    g_autoptr(GPtrArray) sought = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) patterns = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; (mirror->options.scopes & SCOPE_SCHEMA) && i < devices->len; i++) {
        const DeviceSeries *entry = devices->pdata[i];
        if (entry->device->table || !is_strange(mirror, entry, sought))
            continue;
        g_autofree char *device = path_to_sql(entry->device->name);
        g_ptr_array_add(patterns, g_strconcat(device, ".*", NULL));
    }
    if (patterns->len == 0)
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
    return ((const Known *)known)->kind == CHANGE_DATABASE || ((const Known *)known)->kind == CHANGE_SERIES;
}

bool mirror_has_matched(const Mirror *mirror)
{
    return mirror->matched || g_hash_table_find(record_known(mirror->record), is_under_path, NULL);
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
    record_free(mirror->record);
    server_free(mirror->server);
    g_strfreev(mirror->patterns);
    g_hash_table_unref(mirror->told);
    g_hash_table_unref(mirror->sought);
    g_clear_pointer(&mirror->databases, g_ptr_array_unref);
    g_free(mirror);
}
