#include "source/query/roster.h"

#include "iotdb/catalog.h"

/* With more new devices than this, one listing of everything is cheaper than one for each. */
#define DEVICES_LISTED_SINGLY 16

void roster_init(Roster *roster, const Selection *selection)
{
    *roster = (Roster){
        .selection = selection,
        .patterns = selection_sql_patterns(selection),
        .devices = device_list_new(),
        .by_device = g_hash_table_new(g_str_hash, g_str_equal),
        .by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
}

void roster_clear(Roster *roster)
{
    g_strfreev(roster->patterns);
    g_hash_table_unref(roster->by_path);
    g_hash_table_unref(roster->by_device);
    g_ptr_array_unref(roster->devices);
}

static Member *add_member(Roster *roster, const Device *device, const char *name)
{
    DeviceSeries *entry = g_hash_table_lookup(roster->by_device, device->name);
    if (!entry) {
        entry = device_series_new(device, false);
        g_ptr_array_add(roster->devices, entry);
        g_hash_table_insert(roster->by_device, entry->device->name, entry);
    }
    Member *member = g_new(Member, 1);
    *member = (Member){ .entry = entry, .index = entry->series->len, .number = roster->members++ };
    device_series_add(entry, name, TYPE_TEXT, TIME_RANGE_ALL);
    g_hash_table_insert(roster->by_path, device_series_name(device, name), member);
    return member;
}

static void enrol(const CatalogSeries *listed, void *context)
{
    Roster *roster = context;
    g_autoptr(Device) device = device_new_tree(listed->device);
    Selection whole = selection_unsharded(roster->selection);
    roster->matched = roster->matched || (!listed->view && selection_has_series(&whole, device, listed->name));
    if (!selection_has_series(roster->selection, device, listed->name))
        return;
    g_autofree char *path = device_series_name(device, listed->name);
    Member *member = g_hash_table_lookup(roster->by_path, path);
    if (listed->view) { /* its points are another series' */
        if (!member)
            g_hash_table_insert(roster->by_path, g_steal_pointer(&path), NULL);
        return;
    }

    if (!member)
        member = add_member(roster, device, listed->name);
    member->listing = roster->listing;
    member->entry->aligned = listed->aligned;
    Series *series = series_at(member->entry, member->index);
    series->type = listed->type;
    series->wanted = TIME_RANGE_ALL;
    roster->alignment_unknown |= listed->guessed;
}

static int compare_devices(gconstpointer a, gconstpointer b)
{
    return strcmp((*(DeviceSeries *const *)a)->device->key, (*(DeviceSeries *const *)b)->device->key);
}

bool roster_refresh(Roster *roster, Server *server, GError **error)
{
    roster->listing++;
    for (char **pattern = roster->patterns; *pattern; pattern++)
        if (!catalog_list_series(server, *pattern, enrol, roster, error))
            return false;

    GHashTableIter all;
    g_hash_table_iter_init(&all, roster->by_path);
    for (gpointer value; g_hash_table_iter_next(&all, NULL, &value);) {
        const Member *member = value;
        if (member && member->listing != roster->listing)
            series_at(member->entry, member->index)->wanted = TIME_RANGE_EMPTY;
    }
    g_ptr_array_sort(roster->devices, compare_devices);
    return true;
}

typedef struct {
    Roster *roster;
    const Server *server;
    const char *pattern;
    NewestVisit visit;
    void *context;
    GHashTable *strangers; /* the devices of series that the roster lacks or has wrong */
} Poll;

static void take_newest(Poll *poll, char *path, const char *type, int64_t time)
{
    gpointer value = NULL;
    bool listed = g_hash_table_lookup_extended(poll->roster->by_path, path, NULL, &value);
    const Member *member = value;
    const Series *series = member ? series_at(member->entry, member->index) : NULL;
    if (series && !range_is_empty(series->wanted) && g_strcmp0(type, type_name(series->type)) == 0) {
        poll->visit(member->number, member->entry, series, time, poll->context);
        return;
    }

    const char *name = path_last_node(path);
    if ((listed && !member) || name == path)
        return;
    path[name - path - 1] = '\0';
    g_autoptr(Device) device = device_new_tree(path);
    if (selection_has_series(poll->roster->selection, device, name))
        g_hash_table_add(poll->strangers, g_strdup(path));
}

static bool ask_newest(Connection *connection, void *context, GError **error)
{
    Poll *poll = context;
    const char *last = path_last_node(poll->pattern);
    if (last == poll->pattern)
        return true;
    g_autofree char *sql =
        g_strdup_printf("SELECT LAST %s FROM %.*s", last, (int)(last - poll->pattern - 1), poll->pattern);
    g_autoptr(Query) query = query_open(connection, sql, error);
    if (!query)
        return false;

    int path_column = query_find_column(query, "Timeseries"), type_column = query_find_column(query, "DataType");
    for (const ResultBlock *block; query_next(query, &block, error);) {
        if (!block)
            return true;
        for (size_t row = 0; row < block->rows; row++) {
            g_autofree char *path = result_string(block, path_column, row);
            g_autofree char *type = result_string(block, type_column, row);
            if (!path)
                return fail(error, PIPE_ERROR_DATA, "%s: damaged reply: a newest point has no series",
                            server_name(poll->server));
            take_newest(poll, path, type, block->times[row]);
        }
    }
    return false;
}

static bool ask_all_newest(Poll *poll, Server *server, GError **error)
{
    for (char **pattern = poll->roster->patterns; *pattern; pattern++) {
        poll->pattern = *pattern;
        if (!server_run(server, ask_newest, poll, error))
            return false;
    }
    return true;
}

static bool list_strangers(Roster *roster, Server *server, GHashTable *strangers, GError **error)
{
    if (g_hash_table_size(strangers) > DEVICES_LISTED_SINGLY)
        return roster_refresh(roster, server, error);
    GHashTableIter all;
    g_hash_table_iter_init(&all, strangers);
    for (gpointer path; g_hash_table_iter_next(&all, &path, NULL);) {
        g_autofree char *device = path_to_sql(path), *pattern = g_strconcat(device, ".*", NULL);
        if (!catalog_list_series(server, pattern, enrol, roster, error))
            return false;
    }
    return true;
}

bool roster_find_newest(Roster *roster, Server *server, NewestVisit visit, void *context, GError **error)
{
    g_autoptr(GHashTable) strangers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Poll poll = { .roster = roster, .server = server, .visit = visit, .context = context, .strangers = strangers };
    if (!ask_all_newest(&poll, server, error))
        return false;
    return g_hash_table_size(strangers) == 0 ||
           (list_strangers(roster, server, strangers, error) && ask_all_newest(&poll, server, error));
}
