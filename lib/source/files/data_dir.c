#include "source/data_dir.h"

#include "base/notice.h"
#include "iotdb/storage.h"
#include "iotdb/table_sight.h"
#include "iotdb/ttl.h"
#include "source/files/sealing.h"
#include "source/files/server_types.h"
#include "source/files/store.h"

#include <stdlib.h>

typedef struct {
    Store store;
    Server *server;
    DataNode *node;
    NodeScope scope;
    bool flushes;
    bool warned_of_lag;
    bool led_only;
    GHashTable *ceded; /* with that: the "DATABASE/REGION" that the last look left to other DataNodes */
    bool has_tables;   /* the server has a selected one */
    Ttls *ttls;
    GHashTable *types;
    bool types_are_fresh; /* listed since the last look */
    uint64_t types_state; /* that of the snapshot they were last used for */
} DataDirSource;

/* The selected data regions that are read from the directory. */
typedef struct {
    GArray *replicas;
    GHashTable *places;               /* "DATABASE/REGION" */
    GHashTable *tree_dbs, *table_dbs; /* sets of names from `replicas` */
} Regions;

static void regions_clear(Regions *regions)
{
    g_clear_pointer(&regions->replicas, g_array_unref);
    g_hash_table_unref(regions->places);
    g_hash_table_unref(regions->tree_dbs);
    g_hash_table_unref(regions->table_dbs);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Regions, regions_clear)

/* Adds advice to a refusal for lack of rights. Always false. */
static bool advise(GError **error, const char *need, const char *other_way)
{
    if (error && g_error_matches(*error, PIPE_ERROR, PIPE_ERROR_DENIED)) {
        g_autoptr(GError) cause = g_steal_pointer(error);
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_DENIED,
                    "%s; --data-dir must %s: use a login with the SYSTEM privilege (MAINTAIN on older servers), %s"
                    "or drop --data-dir to read by query",
                    cause->message, need, other_way);
    }
    return false;
}

static bool refuse_directory(const DataDirSource *self, GError **error)
{
    return fail(error, PIPE_ERROR_USAGE, "%s is the directory of another server than %s", self->node->path,
                server_name(self->server));
}

static char *place_of(const Replica *replica)
{
    return g_build_filename(replica->database, replica->region, NULL);
}

static bool note_own_replica(DataDirSource *self, const Replica *replica, Regions *regions, GError **error)
{
    if (!server_facts(self->server)->cluster_id && g_strcmp0(replica->port, self->node->port) != 0)
        return refuse_directory(self, error);
    if (!replica->leader && !self->warned_of_lag) {
        notice(NOTICE_WARNING, "%s does not lead region %s of %s, so its copy may lack the newest rows",
               self->node->path, replica->region, replica->database);
        self->warned_of_lag = true;
    }
    g_hash_table_add(regions->places, place_of(replica));
    g_hash_table_add(database_is_tree(replica->database) ? regions->tree_dbs : regions->table_dbs, replica->database);
    return true;
}

static bool is_own(const DataDirSource *self, const Replica *replica)
{
    return database_is_selected(self->store.selection, replica->database) && replica->whole &&
           g_strcmp0(replica->node_id, self->node->node_id) == 0;
}

/* No DataNode's pipe would send a region without a leader. */
static bool check_leaders(const DataDirSource *self, const GArray *replicas, GError **error)
{
    g_autoptr(GHashTable) led = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < replicas->len; i++)
        if (g_array_index(replicas, Replica, i).leader && g_array_index(replicas, Replica, i).whole)
            g_hash_table_add(led, g_array_index(replicas, Replica, i).region);
    for (size_t i = 0; i < replicas->len; i++) {
        const Replica *replica = &g_array_index(replicas, Replica, i);
        if (is_own(self, replica) && !g_hash_table_contains(led, replica->region))
            return fail(error, PIPE_ERROR_UNREACHABLE, "%s: region %s of %s has no leader now",
                        server_name(self->server), replica->region, replica->database);
    }
    return true;
}

static bool find_regions(DataDirSource *self, Regions *regions, GError **error)
{
    const Selection *selection = self->store.selection;
    regions->replicas = storage_replicas(self->server, selection_reaches_tables(selection), error);
    if (!regions->replicas)
        return advise(error, "list the regions", "");
    for (size_t i = 0; i < regions->replicas->len; i++) {
        const Replica *replica = &g_array_index(regions->replicas, Replica, i);
        if (is_own(self, replica) && (replica->leader || !self->led_only) &&
            !note_own_replica(self, replica, regions, error))
            return false;
    }
    g_hash_table_remove_all(self->ceded);
    for (size_t i = 0; i < regions->replicas->len; i++) {
        const Replica *replica = &g_array_index(regions->replicas, Replica, i);
        g_autofree char *place = place_of(replica);
        if (!database_is_selected(selection, replica->database) || g_hash_table_contains(regions->places, place))
            continue;
        if (!self->led_only)
            return fail(error, PIPE_ERROR_USAGE,
                        "%s holds only part of the selected data: region %s of %s is on DataNode %s (%s:%s); drop "
                        "--data-dir to read by query, or run a pipe on each DataNode with --regions led",
                        self->node->path, replica->region, replica->database, replica->node_id, replica->host,
                        replica->port);
        g_hash_table_add(self->ceded, g_steal_pointer(&place));
    }
    return !self->led_only || check_leaders(self, regions->replicas, error);
}

/* The pipe of a region's former leader may have looked only after the change. */
static bool confirm(Source *source, GError **error)
{
    const DataDirSource *self = (DataDirSource *)source;
    if (g_hash_table_size(self->ceded) == 0)
        return true;
    g_autoptr(GArray) replicas = storage_replicas(self->server, selection_reaches_tables(self->store.selection), error);
    for (size_t i = 0; replicas && i < replicas->len; i++) {
        const Replica *replica = &g_array_index(replicas, Replica, i);
        g_autofree char *place = place_of(replica);
        if (is_own(self, replica) && replica->leader && g_hash_table_contains(self->ceded, place))
            return fail(error, PIPE_ERROR_UNREACHABLE,
                        "%s became the leader of region %s of %s during the run, and has not sent it: run again",
                        self->node->path, replica->region, replica->database);
    }
    return replicas;
}

static bool flush(const DataDirSource *self, const Regions *regions, GError **error)
{
    if (!self->flushes || g_hash_table_size(regions->places) == 0)
        return true;
    const Selection *selection = self->store.selection;
    TimeRange range;
    g_autoptr(GPtrArray) partitions = partitions_list(&self->scope, selection, regions->places, error);
    if (!partitions || !selection_range(selection, self->store.source.precision, &range, error))
        return false;
    g_autoptr(GPtrArray) open = sealing_list_open(partitions, range, error);
    if (!open)
        return false;

    g_autofree const char **databases = (const char **)g_hash_table_get_keys_as_array(regions->tree_dbs, NULL);
    if (!storage_flush(self->server, g_hash_table_size(regions->table_dbs) ? NULL : databases, error))
        return advise(error, "FLUSH", "add --sealed-only to leave out unflushed rows, ");
    return sealing_await(open, error);
}

static bool learn_ttls(DataDirSource *self, const Regions *regions, GError **error)
{
    g_autoptr(Ttls) ttls = catalog_ttls(self->server, error);
    if (!ttls)
        return false;
    if (selection_reaches_tree(self->store.selection) && !ttls_are_complete(ttls))
        return fail(error, PIPE_ERROR_DENIED,
                    "%s: the login may not see every TTL, so expired rows in the files cannot be told from the others; "
                    "grant it READ_SCHEMA on root.**, or drop --data-dir to read by query",
                    server_name(self->server));
    const Selection *selection = self->store.selection;
    if (g_hash_table_size(regions->table_dbs) > 0 && !tables_check_sight(self->server, selection, error))
        return fail_within(error, "--data-dir must know the TTL of each table");
    if (!storage_add_table_ttls(self->server, selection, ttls, &self->has_tables, error))
        return advise(error, "know the TTL of each table", "");
    ttls_free(self->ttls);
    self->ttls = g_steal_pointer(&ttls);
    return true;
}

static int64_t first_alive(const Source *source, const Device *device)
{
    const Ttls *ttls = ((const DataDirSource *)source)->ttls;
    if (!device->table)
        return ttls_first_alive(ttls, device->name);
    return device->database ? ttls_first_alive_in_table(ttls, device->database, device->table) : INT64_MIN;
}

/* A longer TTL brings rows back without a change to any file. */
static bool stamp_period(Source *source, TimeRange period, uint64_t *stamp, GError **error)
{
    if (!store_stamp_period(source, period, stamp, error))
        return false;
    if (*stamp)
        *stamp = hash_more(ttls_stamp(((const DataDirSource *)source)->ttls), stamp, sizeof *stamp);
    return true;
}

/* Lists them at most once a look, and not while the same files are surveyed again. */
static bool update_types(Store *store, const GPtrArray *devices, GError **error)
{
    DataDirSource *self = (DataDirSource *)store;
    if (!self->types || (!self->types_are_fresh && self->types_state != store->snapshot_state)) {
        g_clear_pointer(&self->types, g_hash_table_unref);
        if (!(self->types = server_types_list(self->server, store->selection, error)))
            return false;
        self->types_are_fresh = true;
    }
    self->types_state = store->snapshot_state;
    server_types_apply(self->types, devices);
    return true;
}

/* A series without points is in no file. */
static bool match_by_schema(DataDirSource *self, GError **error)
{
    Source *source = &self->store.source;
    const GPtrArray *paths = self->store.selection->paths;
    source->matched |= self->has_tables;
    for (size_t i = 0; i < paths->len && !source->matched; i++) {
        g_autofree char *pattern = pattern_to_sql(paths->pdata[i]);
        uint64_t count = 0;
        if (!catalog_count_series(self->server, pattern, &count, error))
            return false;
        source->matched = count > 0;
    }
    return true;
}

static bool check_directory(const DataDirSource *self, GError **error)
{
    const char *cluster_id = server_facts(self->server)->cluster_id;
    if (cluster_id && self->node->cluster_id && strcmp(cluster_id, self->node->cluster_id) != 0)
        return refuse_directory(self, error);
    if (!data_node_is_running(self->node))
        return fail(error, PIPE_ERROR_USAGE,
                    "no running server holds the lock in %s/data, so %s does not keep its files there: is it a copy, "
                    "or does dn_data_dirs name another folder?",
                    self->node->path, server_name(self->server));
    return data_node_check_one_folder(self->node, error);
}

static bool data_dir_look(Source *source, GError **error)
{
    DataDirSource *self = (DataDirSource *)source;
    g_auto(Regions) regions = { .places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                .tree_dbs = g_hash_table_new(g_str_hash, g_str_equal),
                                .table_dbs = g_hash_table_new(g_str_hash, g_str_equal) };
    if (!find_regions(self, &regions, error) || !learn_ttls(self, &regions, error) || !flush(self, &regions, error))
        return false;
    g_autoptr(GPtrArray) partitions = partitions_list(&self->scope, self->store.selection, regions.places, error);
    if (!partitions)
        return false;
    self->types_are_fresh = false;
    store_begin_look(&self->store);
    for (size_t i = 0; i < partitions->len; i++)
        if (!store_add_live_partition(&self->store, partitions->pdata[i], error))
            return false;
    return store_finish_look(&self->store, error) && match_by_schema(self, error);
}

static void data_dir_free(Source *source)
{
    DataDirSource *self = (DataDirSource *)source;
    store_clear(&self->store);
    ttls_free(self->ttls);
    g_clear_pointer(&self->types, g_hash_table_unref);
    g_hash_table_unref(self->ceded);
    data_node_free(self->node);
    server_free(self->server);
    g_free(self);
}

static const SourceOps data_dir_ops = {
    .look = data_dir_look,
    .next_period = store_next_period,
    .survey = store_survey,
    .read = store_read,
    .free = data_dir_free,
    .first_alive = first_alive,
    .stamp_period = stamp_period,
    .confirm = confirm,
};

static DataNode *open_node(const char *data_dir, GError **error)
{
    g_autofree char *real = realpath(data_dir, NULL);
    if (!real) {
        error_set_errno(error, data_dir);
        return NULL;
    }
    g_autofree char *path = data_node_find(real);
    if (!path) {
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_NO_INPUT,
                    "%s is not a server's data directory: give the folder that holds datanode", data_dir);
        return NULL;
    }
    return data_node_open(path, error);
}

static void adopt_facts(DataDirSource *self, const ServerFacts *facts)
{
    source_adopt_server(&self->store.source, facts);
    if (!facts->partitioning_assumed)
        self->node->partitioning = facts->partitioning;
    else if (self->node->partitioning.interval)
        self->store.source.partitioning = self->node->partitioning;
}

Source *data_dir_source_open(const Address *address, const SourceOptions *options, GError **error)
{
    DataDirSource *self = g_new0(DataDirSource, 1);
    store_init(&self->store, &data_dir_ops, address->text, options);
    g_autoptr(Source) source = &self->store.source;
    self->store.update_types = update_types;
    self->led_only = options->led_only;
    self->ceded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    self->flushes = !options->sealed_only;
    self->node = open_node(options->data_dir, error);
    self->server = self->node ? server_open(address, &options->connect, error) : NULL;
    if (!self->server || !check_directory(self, error))
        return NULL;

    const ServerFacts *facts = server_facts(self->server);
    if (options->precision && options->precision != facts->precision) {
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_USAGE, "the times of %s are in %s, but --precision has %s",
                    source->name, precision_name(facts->precision), precision_name(options->precision));
        return NULL;
    }
    self->scope = (NodeScope){ .node = self->node, .live = true, .sealed_only = true };
    adopt_facts(self, facts);
    return g_steal_pointer(&source);
}
