#include "source/extract/witness.h"

#include "base/notice.h"
#include "iotdb/show.h"
#include "iotdb/storage.h"
#include "source/query/table_series.h"

/* For the difference between the clocks of a cluster's nodes, and in our reading of them. */
#define EXPIRY_MARGIN_MS 5000

struct Witness {
    Asker asker;
    bool warned;
};

Witness *witness_open(const char *address, const ConnectOptions *options, GError **error)
{
    g_autoptr(Address) parsed = address_parse(address, error);
    Server *server = parsed ? server_open(parsed, options, error) : NULL;
    if (!server)
        return NULL;
    Witness *witness = g_new0(Witness, 1);
    witness->asker.server = server;
    return witness;
}

void witness_free(Witness *witness)
{
    if (!witness)
        return;
    server_free(witness->asker.server);
    g_free(witness);
}

typedef struct {
    const Device *device;
    Change *table;
} Fetching;

static bool attempt_fetch(Connection *connection, void *context, GError **error)
{
    Fetching *fetching = context;
    return table_fetch(connection, fetching->device->database, fetching->device->table, &fetching->table, error) ||
           show_forgive_denial(error);
}

static bool summarize_in_table(Server *server, const GPtrArray *devices, GError **error)
{
    Fetching fetching = { ((const DeviceSeries *)devices->pdata[0])->device, NULL };
    if (!server_run_tables(server, attempt_fetch, &fetching, error))
        return false;
    g_autoptr(Change) table = fetching.table;
    return summarize_table(&(TableShare){ .server = server, .table = table, .devices = devices }, error);
}

static bool summarize_one(Witness *witness, const Device *device, const char *measurement, TimeRange range,
                          Summary *summary, GError **error)
{
    g_autoptr(GPtrArray) devices = device_list_new();
    DeviceSeries *entry = device_series_new(device, false);
    g_ptr_array_add(devices, entry);
    /* As text, it is asked only what every type can answer. */
    const Series *series = device_series_add(entry, measurement, TYPE_TEXT, range);
    bool answered = device->table ? summarize_in_table(witness->asker.server, devices, error)
                                  : summarize_series(&witness->asker, devices, error);
    *summary = series->summary;
    return answered;
}

bool witness_finds_empty(Witness *witness, const Device *device, const char *measurement, TimeRange range, bool *empty,
                         GError **error)
{
    Summary summary = { 0 };
    bool answered = summarize_one(witness, device, measurement, range, &summary, error);
    *empty = answered && summary.stamp != 0 && summary.count == 0;
    return answered;
}

typedef struct {
    const Device *device;
    bool shown;
} Showing;

static bool note_shown(G_GNUC_UNUSED char **fields, void *showing, G_GNUC_UNUSED GError **error)
{
    ((Showing *)showing)->shown = true;
    return true;
}

static bool show_device(Connection *connection, void *context, GError **error)
{
    static const char *const columns[] = { "Device", NULL };
    g_autofree char *path = path_to_sql(((Showing *)context)->device->name);
    g_autofree char *sql = g_strconcat("SHOW DEVICES ", path, NULL);
    return show_rows(connection, sql, columns, note_shown, context, error);
}

static bool note_database(char **fields, void *names, G_GNUC_UNUSED GError **error)
{
    g_ptr_array_add(names, g_strdup(fields[0]));
    return true;
}

static bool show_databases(Connection *connection, void *names, GError **error)
{
    g_ptr_array_set_size(names, 0);
    return show_rows(connection, "SHOW DATABASES", COLUMNS("Database"), note_database, names, error) ||
           show_forgive_denial(error);
}

static gboolean holds_device(gconstpointer database, gconstpointer device)
{
    return path_is_within(((const Device *)device)->name, database);
}

/* The times at which a missing point cannot have expired, or gone with its database. While that is being dropped, a
 * server shows its series as empty for a moment, but no longer lists it. */
static bool find_unexpired(Witness *witness, const Ttls *ttls, GPtrArray *databases, const Deletion *deletion,
                           TimeRange *unexpired, GError **error)
{
    Server *server = witness->asker.server;
    const Device *device = deletion->device;
    Showing showing = { device, device->table ? ttls_know_table(ttls, device->database, device->table)
                                              : ttls_are_complete(ttls) };
    if (!device->table && !showing.shown && !server_run(server, show_device, &showing, error))
        return false;
    if (showing.shown && (device->table || g_ptr_array_find_with_equal_func(databases, device, holds_device, NULL))) {
        int64_t first = device->table ? ttls_first_alive_in_table(ttls, device->database, device->table)
                                      : ttls_first_alive(ttls, device->name);
        int64_t margin = time_from_ms(EXPIRY_MARGIN_MS, server_facts(server)->precision);
        *unexpired = (TimeRange){ first == INT64_MIN ? first : first + margin, INT64_MAX };
        return true;
    }

    /* Without the TTL, it is still known that expiry takes the oldest points first. */
    Summary summary = { .times = TIME_RANGE_EMPTY };
    if (!device->table && !summarize_one(witness, device, deletion->measurement, TIME_RANGE_ALL, &summary, error))
        return false;
    *unexpired = summary.count > 0 ? (TimeRange){ summary.times.first, INT64_MAX } : TIME_RANGE_EMPTY;
    if (!showing.shown && !range_covers(*unexpired, deletion->times) && !witness->warned) {
        g_autofree char *series = device_series_label(device, deletion->measurement);
        notice(NOTICE_WARNING, "%s: points are gone from the source and stay at the target, since %s", series,
               device->table ? "its table was dropped, or is hidden from the login"
                             : "a login without READ_SCHEMA cannot tell a delete of the oldest points from expiry");
        witness->warned = true;
    }
    return true;
}

static bool add_table_ttls(Witness *witness, const GPtrArray *deletions, Ttls *ttls, GError **error)
{
    bool in_tables = false;
    for (size_t i = 0; i < deletions->len; i++)
        in_tables |= ((const Deletion *)deletions->pdata[i])->device->table != NULL;
    if (!in_tables)
        return true;
    g_autoptr(Selection) everything = selection_new(NULL, NULL, NULL, NULL, NULL, error);
    return everything && storage_add_table_ttls(witness->asker.server, everything, ttls, &(bool){ false }, error);
}

bool witness_vet(Witness *witness, GPtrArray *deletions, GError **error)
{
    /* Asked after the points were found missing, so that it knows of any TTL that hid them. */
    g_autoptr(Ttls) ttls = catalog_ttls(witness->asker.server, error);
    g_autoptr(GPtrArray) databases = g_ptr_array_new_with_free_func(g_free);
    if (!ttls || !add_table_ttls(witness, deletions, ttls, error) ||
        !server_run(witness->asker.server, show_databases, databases, error))
        return false;
    for (guint i = deletions->len; i-- > 0;) {
        Deletion *deletion = deletions->pdata[i];
        TimeRange unexpired;
        if (!find_unexpired(witness, ttls, databases, deletion, &unexpired, error))
            return false;
        deletion_trim(deletion, unexpired);
        if (range_is_empty(deletion->times))
            g_ptr_array_remove_index(deletions, i);
    }
    return true;
}
