#include "source/files/regions.h"

#include "base/notice.h"
#include "iotdb/storage.h"
#include "source/files/stored_file.h"

static GHashTable *name_set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void regions_init(Regions *regions, const DataNode *node, const Selection *selection, bool led_only)
{
    *regions = (Regions){
        .node = node,
        .selection = selection,
        .led_only = led_only,
        .taken = name_set_new(),
        .ceded = name_set_new(),
        .tree_databases = name_set_new(),
    };
}

void regions_clear(Regions *regions)
{
    g_clear_pointer(&regions->taken, g_hash_table_unref);
    g_clear_pointer(&regions->ceded, g_hash_table_unref);
    g_clear_pointer(&regions->tree_databases, g_hash_table_unref);
}

static const Replica *replica_at(const GArray *replicas, size_t index)
{
    return &g_array_index(replicas, Replica, index);
}

static char *place_of(const Replica *replica)
{
    return g_build_filename(replica->database, replica->region, NULL);
}

static bool is_among(GHashTable *places, const Replica *replica)
{
    g_autofree char *place = place_of(replica);
    return g_hash_table_contains(places, place);
}

static bool is_own(const Regions *regions, const Replica *replica)
{
    return replica->whole && g_str_equal(replica->node_id, regions->node->node_id) &&
           database_is_selected(regions->selection, replica->database);
}

static bool is_leading(G_GNUC_UNUSED const Regions *regions, const Replica *replica)
{
    return replica->whole && replica->leader;
}

/* The regions with a replica that passes `test`. */
static GHashTable *places_where(const Regions *regions, const GArray *replicas,
                                bool (*test)(const Regions *, const Replica *))
{
    GHashTable *places = name_set_new();
    for (size_t i = 0; i < replicas->len; i++)
        if (test(regions, replica_at(replicas, i)))
            g_hash_table_add(places, place_of(replica_at(replicas, i)));
    return places;
}

static void take(Regions *regions, const Replica *replica)
{
    if (!replica->leader && !regions->warned_of_lag) {
        notice(NOTICE_WARNING, "%s does not lead region %s of %s, so its copy may lack the newest rows",
               regions->node->path, replica->region, replica->database);
        regions->warned_of_lag = true;
    }
    g_hash_table_add(regions->taken, place_of(replica));
    if (database_is_tree(replica->database))
        g_hash_table_add(regions->tree_databases, g_strdup(replica->database));
    else
        regions->any_tables = true;
}

static bool cede_the_rest(Regions *regions, const GArray *replicas, GError **error)
{
    g_autoptr(GHashTable) led = places_where(regions, replicas, is_leading);
    for (size_t i = 0; i < replicas->len; i++) {
        const Replica *replica = replica_at(replicas, i);
        if (!database_is_selected(regions->selection, replica->database) || is_among(regions->taken, replica))
            continue;
        if (!regions->led_only)
            return fail(error, PIPE_ERROR_USAGE,
                        "%s holds only part of the selected data: region %s of %s is on DataNode %s (%s:%s); drop "
                        "--data-dir to read by query, or run a pipe on each DataNode with --regions led",
                        regions->node->path, replica->region, replica->database, replica->node_id, replica->host,
                        replica->port);
        if (is_own(regions, replica) && !is_among(led, replica))
            return fail(error, PIPE_ERROR_UNREACHABLE, "%s: region %s of %s has no leader now", regions->node->path,
                        replica->region, replica->database);
        g_hash_table_add(regions->ceded, place_of(replica));
    }
    return true;
}

bool regions_choose(Regions *regions, const GArray *replicas, GError **error)
{
    if (!regions->node->node_id)
        return fail(error, PIPE_ERROR_USAGE,
                    "%s has no system/system.properties that names its DataNode, so its regions are unknown: does "
                    "dn_system_dir name another folder? Drop --data-dir to read by query",
                    regions->node->path);
    g_hash_table_remove_all(regions->taken);
    g_hash_table_remove_all(regions->ceded);
    g_hash_table_remove_all(regions->tree_databases);
    regions->any_tables = false;
    for (size_t i = 0; i < replicas->len; i++) {
        const Replica *replica = replica_at(replicas, i);
        if (is_own(regions, replica) && (replica->leader || !regions->led_only))
            take(regions, replica);
    }
    return cede_the_rest(regions, replicas, error);
}

/* Its files go without a trace, just as those of a dropped database do. But that has no replica left anywhere. */
bool regions_check_taken(const Regions *regions, const GArray *replicas, GError **error)
{
    g_autoptr(GHashTable) own = places_where(regions, replicas, is_own);
    for (size_t i = 0; i < replicas->len; i++) {
        const Replica *replica = replica_at(replicas, i);
        if (is_among(regions->taken, replica) && !is_among(own, replica))
            return fail(error, PIPE_ERROR_UNREACHABLE,
                        "%s lost region %s of %s to another DataNode while it was read: run again", regions->node->path,
                        replica->region, replica->database);
    }
    return true;
}

/* The pipe of a region's former leader may have looked only after the change. */
bool regions_check_ceded(const Regions *regions, const GArray *replicas, GError **error)
{
    for (size_t i = 0; i < replicas->len; i++) {
        const Replica *replica = replica_at(replicas, i);
        if (is_own(regions, replica) && replica->leader && is_among(regions->ceded, replica))
            return fail(error, PIPE_ERROR_UNREACHABLE,
                        "%s became the leader of region %s of %s during the run, and has not sent it: run again",
                        regions->node->path, replica->region, replica->database);
    }
    return true;
}
