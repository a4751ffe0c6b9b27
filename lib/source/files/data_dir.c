#include "source/data_dir.h"

#include "iotdb/storage.h"
#include "iotdb/table_sight.h"
#include "iotdb/ttl.h"
#include "model/intervals.h"
#include "source/files/regions.h"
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
    Regions regions;
    bool has_tables; /* the server has a selected one */
    Ttls *ttls;
    GHashTable *types;
    bool types_are_fresh; /* listed since the last look */
    uint64_t types_state; /* that of the snapshot they were last used for */
} DataDirSource;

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

static GArray *list_replicas(const DataDirSource *self, GError **error)
{
    GArray *replicas = storage_replicas(self->server, selection_reaches_tables(self->store.selection), error);
    if (!replicas)
        advise(error, "list the regions", "");
    return replicas;
}

static bool find_regions(DataDirSource *self, GError **error)
{
    g_autoptr(GArray) replicas = list_replicas(self, error);
    if (!replicas)
        return false;
    /* Without the cluster's id, only the port shows that the directory is this server's. */
    for (size_t i = 0; !server_facts(self->server)->cluster_id && i < replicas->len; i++) {
        const Replica *replica = &g_array_index(replicas, Replica, i);
        if (g_strcmp0(replica->node_id, self->node->node_id) == 0 && g_strcmp0(replica->port, self->node->port) != 0)
            return refuse_directory(self, error);
    }
    return regions_choose(&self->regions, replicas, error);
}

static bool confirm(Source *source, GError **error)
{
    const DataDirSource *self = (DataDirSource *)source;
    if (g_hash_table_size(self->regions.taken) + g_hash_table_size(self->regions.ceded) == 0)
        return true;
    g_autoptr(GArray) replicas = list_replicas(self, error);
    return replicas && regions_check_taken(&self->regions, replicas, error) &&
           regions_check_ceded(&self->regions, replicas, error);
}

/* Points that left with their region must not pass for deleted ones. */
static bool data_dir_read(Source *source, const GPtrArray *devices, Receiver *receiver, GError **error)
{
    const DataDirSource *self = (DataDirSource *)source;
    uint64_t files_before = self->store.snapshot_state;
    if (!store_read(source, devices, receiver, error))
        return false;
    if (self->store.snapshot_state == files_before)
        return true;
    g_autoptr(GArray) replicas = list_replicas(self, error);
    return replicas && regions_check_taken(&self->regions, replicas, error);
}

static bool flush(const DataDirSource *self, GError **error)
{
    const Regions *regions = &self->regions;
    if (!self->flushes || g_hash_table_size(regions->taken) == 0)
        return true;
    const Selection *selection = self->store.selection;
    TimeRange range;
    g_autoptr(GPtrArray) partitions = partitions_list(&self->scope, selection, regions->taken, error);
    if (!partitions || !selection_range(selection, self->store.source.precision, &range, error))
        return false;
    g_autoptr(GPtrArray) open = sealing_list_open(partitions, range, error);
    if (!open)
        return false;

    g_autofree const char **databases = (const char **)g_hash_table_get_keys_as_array(regions->tree_databases, NULL);
    if (!storage_flush(self->server, regions->any_tables ? NULL : databases, error))
        return advise(error, "FLUSH", "add --sealed-only to leave out unflushed rows, ");
    return sealing_await(open, error);
}

static bool learn_ttls(DataDirSource *self, GError **error)
{
    g_autoptr(Ttls) ttls = catalog_ttls(self->server, error);
    if (!ttls)
        return false;
    const Selection *selection = self->store.selection;
    if (selection_reaches_tree(selection) && !ttls_are_complete(ttls))
        return fail(error, PIPE_ERROR_DENIED,
                    "%s: the login may not see every TTL, so expired rows in the files cannot be told from the others; "
                    "grant it READ_SCHEMA on root.**, or drop --data-dir to read by query",
                    server_name(self->server));
    if (self->regions.any_tables && !tables_check_sight(self->server, selection, error))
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
    if (!find_regions(self, error) || !learn_ttls(self, error) || !flush(self, error))
        return false;
    g_autoptr(GPtrArray) partitions = partitions_list(&self->scope, self->store.selection, self->regions.taken, error);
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
    regions_clear(&self->regions);
    data_node_free(self->node);
    server_free(self->server);
    g_free(self);
}

static const SourceOps data_dir_ops = {
    .look = data_dir_look,
    .next_period = store_next_period,
    .survey = store_survey,
    .read = data_dir_read,
    .free = data_dir_free,
    .first_alive = first_alive,
    .count_devices = store_count_devices,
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

static void settle_partitioning(DataDirSource *self, const ServerFacts *facts)
{
    if (!facts->partitioning_assumed)
        self->node->partitioning = facts->partitioning;
    else if (self->node->partitioning.interval)
        self->store.source.partitioning = self->node->partitioning;
}

/* Neighbouring partitions of a series may have different leaders, and each pipe would take its part for the whole. */
static bool check_intervals(const Source *source, const Selection *selection, GError **error)
{
    Partitioning grid, partitions = source->partitioning;
    if (!selection->intervals.length)
        return true;
    if (!intervals_resolve(&selection->intervals, selection->zone, source->precision, &grid, error))
        return false;
    return (partitions.interval % grid.interval == 0 &&
            partition_of(grid, partitions.origin).first == partitions.origin) ||
           fail(error, PIPE_ERROR_USAGE,
                "with --regions led no interval may cross a border of the time partitions of %s, since another "
                "DataNode may have its other part: choose another --interval or --interval-origin, or read by query",
                source->name);
}

Source *data_dir_source_open(const Address *address, const SourceOptions *options, GError **error)
{
    DataDirSource *self = g_new0(DataDirSource, 1);
    store_init(&self->store, &data_dir_ops, address->text, options);
    g_autoptr(Source) source = &self->store.source;
    self->store.update_types = update_types;
    self->flushes = !options->sealed_only;
    self->node = open_node(options->data_dir, error);
    self->server = self->node ? server_open(address, &options->connect, error) : NULL;
    if (!self->server || !check_directory(self, error))
        return NULL;

    const ServerFacts *facts = server_facts(self->server);
    if (!source_adopt_server(source, facts, options->precision, error))
        return NULL;
    settle_partitioning(self, facts);
    if (options->led_only && !check_intervals(source, options->selection, error))
        return NULL;
    self->scope = (NodeScope){ .node = self->node, .live = true, .sealed_only = true };
    regions_init(&self->regions, self->node, options->selection, options->led_only);
    return g_steal_pointer(&source);
}
