/* What a listener makes of the requests in its spool. */
#include "base/limits.h"
#include "base/notice.h"
#include "base/string_map.h"
#include "listen_rig.h"
#include "model/relay_reach.h"
#include "model/rename.h"
#include "naive.h"
#include "stored.h"

#define ROOMY (16 * MIB)
#define push(rig, type, body) g_assert_cmpint(rig_send(rig, type, body), ==, ANSWER_DONE)

static void put_column(GByteArray *out, const char *name, DataType type, uint8_t category)
{
    put_u8(out, true);
    put_sized_string(out, name);
    put_u8(out, type);
    memset(put_space(out, 6), 0, 6); /* encoding, compression, properties */
    put_u8(out, category);
}

static void test_table_tablet(void)
{
    static const struct {
        int64_t time;
        const char *tag;
        int32_t value;
    } rows[] = { { 9, "a", 1 }, { 3, NULL, 2 }, { 4, "a", 3 }, { 9, "a", 4 }, { 9, "a", 0 } };
    GByteArray *body = g_byte_array_new();
    put_sized_string(body, "t");
    put_i32(body, G_N_ELEMENTS(rows));
    put_u8(body, true);
    put_i32(body, 2);
    put_column(body, "id", TYPE_STRING, 0);
    put_column(body, "v", TYPE_INT32, 1);
    put_u8(body, true);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        put_i64(body, rows[i].time);
    put_bytes(body, (Bytes){ (const uint8_t[]){ true, false, true }, 3 }); /* only v has nulls: its last row */
    put_i32(body, G_N_ELEMENTS(rows));
    put_sized_bytes(body, bytes_of_string("\x10"));
    put_i16(body, 0x0101);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        put_u8(body, rows[i].tag != NULL);
        if (rows[i].tag)
            put_sized_string(body, rows[i].tag);
    }
    put_u8(body, true);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        put_i32(body, rows[i].value);
    put_u8(body, true);
    put_sized_string(body, "db");

    g_auto(Rig) rig = { 0 };
    rig_open(&rig, ROOMY);
    push(&rig, REQUEST_NAMED_TABLET, body);
    push(&rig, RELAY_PLAN, plan_of(859, "other", "t", NULL));
    push(&rig, RELAY_PLAN, plan_of(859, "db", "t", NULL));
    assert_drains(&rig, "t/a v INT32 4=3 9=4\nt/\\N v INT32 3=2\nrelayed drop of table other.t\n"
                        "delete t/\\N.v 3..3\ndelete t/a.v 4..9\nrelayed drop of table db.t\n");
}

static void refuse_notice(G_GNUC_UNUSED NoticeKind kind, const char *message)
{
    g_assert_cmpstr(message, ==, NULL);
}

static void test_table_file(void)
{
    g_autoptr(Device) device = device_new_table("db", "t", 1, (const char *[]){ "id" }, (const char *[]){ "a" });
    g_autoptr(Rows) rows = rows_new(device, true);
    *vector_grow(rows_add_column(rows, "v", TYPE_INT64), 1) = 7;
    g_array_append_vals(rows->times, &(int64_t){ 5 }, 1);
    g_autoptr(GByteArray) file = tsfile_of(points_of_rows(rows));
    GByteArray *seal = g_byte_array_new();
    pipe_seal("a.tsfile", file->len, "db", seal);

    g_auto(Rig) rig = { 0 };
    rig_open(&rig, ROOMY);
    notice_set_handler(refuse_notice);
    push(&rig, REQUEST_PIECE, piece_of("a.tsfile", 0, bytes_of_array(file)));
    push(&rig, REQUEST_SEAL_WITH_PARAMETERS, seal);
    assert_drains(&rig, "t/a v INT64 5=7\n");
    notice_set_handler(NULL);
}

static void test_deletes_and_drops(void)
{
    g_auto(Rig) rig = { 0 };
    rig_open(&rig, ROOMY);
    push(&rig, REQUEST_TABLETS, tablet_of("root.db.d", "v INT64 5=1 8=2"));
    push(&rig, REQUEST_TABLETS, tablet_of("root.dbx.d", "v INT64 5=1"));
    push(&rig, RELAY_NODE, series_node_of("root.db.d.empty"));
    g_free(rig_drain(&rig, NULL));

    push(&rig, RELAY_NODE, delete_of("root.db.**", 7, 100));
    push(&rig, RELAY_NODE, delete_of("root.never.d.v", 0, 100));
    push(&rig, RELAY_PLAN, plan_of(206, "root.db", NULL));
    push(&rig, RELAY_NODE, delete_of("root.**", 0, 100));
    assert_drains(&rig, "delete root.db.d.v 7..8\ndrop series root.db.d.empty\ndrop series root.db.d.v\n"
                        "drop database root.db\ndelete root.dbx.d.v 5..5\n");
}

static void test_senders_apart(void)
{
    g_auto(Rig) rig = { 0 };
    rig_open(&rig, ROOMY);
    push(&rig, REQUEST_TABLETS, tablet_of("root.db.a", "v INT64 5=1"));
    GByteArray *other = g_byte_array_new();
    string_map_write(
        (const char *[]){ "username", "root", "password", "root", "timestampPrecision", "ms", "clusterID", "b", NULL },
        other);
    push(&rig, REQUEST_HANDSHAKE, other);
    push(&rig, REQUEST_TABLETS, tablet_of("root.db.b", "v INT64 5=1 6=2"));
    g_free(rig_drain(&rig, NULL));

    push(&rig, RELAY_NODE, delete_of("root.db.a.v", 0, 9));
    push(&rig, RELAY_NODE, delete_of("root.db.b.v", 6, 9));
    push(&rig, RELAY_PLAN, plan_of(206, "root.db", NULL));
    assert_drains(&rig, "delete root.db.b.v 6..6\ndrop series root.db.b.v\ndrop database root.db\n");
}

static void test_dependency_order(void)
{
    g_auto(Rig) rig = { 0 };
    rig_open(&rig, ROOMY);
    g_assert_cmpint(rig_send_file(&rig, "a.tsfile", tsfile_of(steady_points("root.a.b.d", "v", 5, 1, 7))), ==,
                    ANSWER_DONE);
    push(&rig, RELAY_NODE, series_node_of("root.a.b.d.v"));
    push(&rig, RELAY_PLAN, database_plan_of("root.a.b"));
    push(&rig, RELAY_PLAN, plan_of(622, "", "crew", "", NULL));
    assert_drains(&rig, "relayed creation of database root.a.b\nrelayed creation of root.a.b.d.v\n"
                        "root.a.b.d v INT64 5=7\nrelayed creation of role crew\n");

    /* No drop is brought forward past the points that it is to remove. */
    g_assert_cmpint(rig_send_file(&rig, "a.tsfile", tsfile_of(steady_points("root.c.d", "v", 5, 1, 7))), ==,
                    ANSWER_DONE);
    push(&rig, RELAY_NODE, series_node_of("root.c.d.v"));
    push(&rig, RELAY_PLAN, plan_of(206, "root.c", NULL));
    assert_drains(&rig, "relayed creation of root.c.d.v\nroot.c.d v INT64 5=7\ndrop series root.c.d.v\n"
                        "drop database root.c\n");
}

static GByteArray *profile_seal_of(const char *codes, size_t size)
{
    GByteArray *seal = g_byte_array_new();
    put_i32(seal, 1);
    put_sized_string(seal, "7.profile");
    put_i32(seal, 1);
    put_i64(seal, (int64_t)size);
    string_map_write((const char *[]){ "fileType", "1", "Type", codes, "PathPattern", "root.**", NULL }, seal);
    return seal;
}

static void test_scopes(void)
{
    g_autoptr(GByteArray) profile = g_byte_array_new();
    put_i32(profile, 1);
    put_sized_string(profile, "alice");
    put_sized_string(profile, "her hash");
    memset(put_space(profile, 16), 0, 16); /* no rights */

    g_auto(Rig) rig = { 0 };
    rig_open(&rig, ROOMY);
    const struct {
        Scopes scopes;
        const char *codes, *kept;
    } cases[] = { { SCOPE_ALL, "", "" },
                  { SCOPE_SCHEMA, "638", "" },
                  { SCOPE_AUTH, "638", "relayed snapshot of user alice\n" } };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        rig.rules.scopes = cases[i].scopes;
        push(&rig, REQUEST_CONFIG_PIECE, piece_of("7.profile", 0, bytes_of_array(profile)));
        push(&rig, RELAY_CONFIG_SNAPSHOT, profile_seal_of(cases[i].codes, profile->len));
        g_assert_true(spool_next(rig.rules.spool, LANE_CONFIG, 0, &(Spooled){ 0 }) == (*cases[i].kept != 0));
        assert_drains(&rig, cases[i].kept);
    }
}

static void assert_reach(RelayType type, GByteArray *taken, const char *path, const char *rename, const char *outcome)
{
    g_autoptr(GBytes) body = g_byte_array_free_to_bytes(taken);
    g_autoptr(Change) change = change_new(CHANGE_RELAY, NULL);
    change->relay = relay_new(type, body, NULL);
    g_autoptr(Selection) selection = selection_new((const char *[]){ path, NULL }, NULL, NULL, NULL, NULL, NULL);
    g_autoptr(GPtrArray) renames = renames_parse((const char *[]){ rename, NULL }, NULL);
    g_autoptr(GError) error = NULL;
    bool carried;
    relay_reach(selection, renames, change, &carried, &error);
    assert_matches(error ? error->message : carried ? "carried" : "left out", outcome);
}

static void test_reach(void)
{
    assert_reach(RELAY_NODE, series_node_of("root.a.d.v"), "root.a.**", "root.b=root.c", "carried");
    assert_reach(RELAY_NODE, series_node_of("root.a.d.v"), "root.*.d.w", "root.a=root.c", "left out");
    assert_reach(RELAY_NODE, series_node_of("root.a.d.v"), NULL, "root.a=root.c",
                 "*root.a.d.v cannot be renamed*--exclusion schema.timeseries");
    assert_reach(RELAY_PLAN, database_plan_of("root.a"), "root.a.d.v", NULL, "carried");
    assert_reach(RELAY_PLAN, plan_of(813, "tp", "root.a", NULL), "root.a.d.**", NULL, "*only partly within*");
    assert_reach(RELAY_PLAN, plan_of(813, "tp", "root.a", NULL), NULL, "root.b=root.a.b", "*cannot be renamed*");
    assert_reach(RELAY_NODE, series_node_of("root.__audit.d.v"), NULL, NULL, "left out");
    assert_reach(RELAY_PLAN, plan_of(653, "bob", "", "", "__audit", "", NULL), NULL, NULL, "carried");
    assert_reach(RELAY_PLAN, plan_of(1706, "db", "t", NULL), "root.**", NULL, "left out");
    assert_reach(RELAY_PLAN, plan_of(621, "bob", "", "secret", NULL), "root.a.**", "root.a=root.b", "carried");
}

/* Whatever a stream claims, a target must never be handed one of these. */
static void test_unsafe_relay(void)
{
    g_autoptr(GBytes) body = g_byte_array_free_to_bytes(plan_of(206, "root.a", NULL));
    g_autoptr(Change) change = change_new(CHANGE_RELAY, NULL);
    change->relay = relay_new(RELAY_PLAN, body, NULL);
    assert_matches(change_fault(change), "*plain change*");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/feed/a table's tablet, and its drop", test_table_tablet);
    g_test_add_func("/feed/a table's file passes without a warning", test_table_file);
    g_test_add_func("/feed/deletes and drops reach only what was sent", test_deletes_and_drops);
    g_test_add_func("/feed/a drop at one sender spares what another sent", test_senders_apart);
    g_test_add_func("/feed/points wait for their series, and series for their database", test_dependency_order);
    g_test_add_func("/feed/password hashes are kept only for auth", test_scopes);
    g_test_add_func("/feed/a relay is taken whole, left out or refused", test_reach);
    g_test_add_func("/feed/a drop in the tree is no relay", test_unsafe_relay);
    return g_test_run();
}
