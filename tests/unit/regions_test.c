/* The regions that DataNode 1 reads, as a cluster changes. */
#include "iotdb/storage.h"
#include "source/files/regions.h"
#include "stored.h"

#define LEADER(number, node) ((Replica){ "root.db", #number, #node, "host", "6667", true, true })
#define FOLLOWER(number, node) ((Replica){ "root.db", #number, #node, "host", "6667", true, false })
#define LEAVING(number, node) ((Replica){ "root.db", #number, #node, "host", "6667", false, false })

#define assert_step(step, regions, outcome, ...)                                                                       \
    assert_outcome(step, regions, outcome, (Replica[]){ __VA_ARGS__, { 0 } })

static const DataNode node = { .path = "datanode", .node_id = "1" };

typedef bool (*Check)(const Regions *regions, const GArray *replicas, GError **error);

static bool choose(const Regions *regions, const GArray *replicas, GError **error)
{
    return regions_choose((Regions *)regions, replicas, error);
}

static void assert_outcome(Check step, const Regions *regions, const char *outcome, const Replica *listed)
{
    g_autoptr(GArray) replicas = g_array_new(false, false, sizeof(Replica));
    for (; listed->database; listed++)
        g_array_append_vals(replicas, listed, 1);
    g_autoptr(GError) error = NULL;
    g_autofree char *text =
        step(regions, replicas, &error) ? g_strdup("fine") : g_strdup_printf("%d %s", error->code, error->message);
    assert_matches(text, outcome);
}

static void test_all_regions(void)
{
    g_autoptr(Selection) all = selection_new(NULL, NULL, NULL, NULL, NULL, NULL);
    g_auto(Regions) regions = { 0 };
    regions_init(&regions, &node, all, false);
    assert_step(choose, &regions, "64 *only part*region 8 *DataNode 2*", LEADER(7, 1), LEADER(8, 2));
    assert_step(choose, &regions, "fine", LEADER(7, 1), LEADER(8, 2), FOLLOWER(8, 1));
    g_assert_cmpuint(g_hash_table_size(regions.taken), ==, 2);

    assert_step(regions_check_taken, &regions, "fine", FOLLOWER(7, 1), LEADER(7, 2), LEADER(9, 2));
    assert_step(regions_check_taken, &regions, "69 *lost region 8 *", LEADER(7, 1), LEADER(8, 2), LEAVING(8, 1));
    assert_step(regions_check_taken, &regions, "69 *lost region 7 *", LEADER(7, 3));
}

static void test_led_regions(void)
{
    g_autoptr(Selection) all = selection_new(NULL, NULL, NULL, NULL, NULL, NULL);
    g_auto(Regions) regions = { 0 };
    regions_init(&regions, &node, all, true);
    assert_step(choose, &regions, "69 *region 8 *no leader*", FOLLOWER(8, 2), FOLLOWER(8, 1));
    assert_step(choose, &regions, "fine", LEADER(7, 1), FOLLOWER(8, 1), LEADER(8, 2), FOLLOWER(9, 3));
    g_assert_cmpuint(g_hash_table_size(regions.taken), ==, 1);
    g_assert_true(g_hash_table_contains(regions.taken, "root.db/7"));

    assert_step(regions_check_ceded, &regions, "fine", FOLLOWER(7, 1), FOLLOWER(8, 1), LEADER(8, 3));
    assert_step(regions_check_ceded, &regions, "69 *became the leader of region 8 *", LEADER(8, 1));

    regions.node = &(DataNode){ .path = "datanode" };
    assert_step(choose, &regions, "64 *dn_system_dir*", LEADER(7, 1));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/regions/a-directory-must-have-and-keep-every-region", test_all_regions);
    g_test_add_func("/regions/each-region-is-left-to-its-leader", test_led_regions);
    return g_test_run();
}
