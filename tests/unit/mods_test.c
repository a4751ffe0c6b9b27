#include "seeds.h"
#include "stored.h"
#include "tsfile/mods.h"

#include <inttypes.h>

static void assert_deleted(const Mods *mods, const Device *device, const char *name, uint64_t offset,
                           const char *expected)
{
    g_autoptr(GArray) ranges = mods_find(mods, device, name, 0, offset);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; ranges && i < ranges->len; i++)
        g_string_append_printf(text, "[%" PRId64 ",%" PRId64 "]", g_array_index(ranges, TimeRange, i).first,
                               g_array_index(ranges, TimeRange, i).last);
    g_assert_cmpstr(text->str, ==, expected);
}

static void assert_tree(const Mods *mods, const char *path, const char *name, const char *expected)
{
    g_autoptr(Device) device = device_new_tree(path);
    assert_deleted(mods, device, name, 0, expected);
}

static Mods *parse(const GByteArray *bytes)
{
    Mods *mods = mods_new();
    g_autoptr(GError) error = NULL;
    keep_seed("mods", bytes_of_array(bytes));
    mods_parse(mods, bytes_of_array(bytes), &error);
    g_assert_no_error(error);
    return mods;
}

static void test_patterns(void)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    put_tree_deletion(bytes, "root.a.d.v", 1, 2);
    put_tree_deletion(bytes, "root.a.d.*", 10, 11);
    put_tree_deletion(bytes, "root.**.w", 20, 21);
    put_tree_deletion(bytes, "root.a.**", 30, 31);
    put_tree_deletion(bytes, "root.a.d*.v*", 40, 41);
    put_tree_deletion(bytes, "root.a.`x.*`.v", 50, 51);
    put_tree_deletion(bytes, "root.a.d.v", 2, 5);
    g_autoptr(Mods) mods = parse(bytes);

    assert_tree(mods, "root.a.d", "v", "[1,5][10,11][30,31][40,41]");
    assert_tree(mods, "root.a.d", "w", "[10,11][20,21][30,31]");
    assert_tree(mods, "root.a.d.e", "v", "[30,31]");
    assert_tree(mods, "root.a.d2", "v2", "[30,31][40,41]");
    assert_tree(mods, "root.a.`x.*`", "v", "[30,31][50,51]");
    assert_tree(mods, "root.a.`x.y`", "v", "[30,31]");
    assert_tree(mods, "root.ab.d", "v", "");
}

static void put_table_head(GByteArray *out, int64_t time, uint8_t predicate)
{
    put_u8(out, 0);
    put_i64(out, time);
    put_i64(out, time);
    put_var_string(out, "t");
    put_u8(out, predicate);
}

static void put_equal(GByteArray *out, const char *value, int segment)
{
    put_var_string(out, value);
    put_svarint(out, segment);
}

static void assert_table(const Mods *mods, const char *table, const char *a, const char *b, const char *name,
                         const char *expected)
{
    g_autoptr(Device) device = device_new_table("db", table, 2, (const char *[]){ "a", "b" }, (const char *[]){ a, b });
    assert_deleted(mods, device, name, 0, expected);
}

static void test_predicates(void)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    put_table_head(bytes, 10, 0); /* column w of every device */
    put_svarint(bytes, 1);
    put_var_string(bytes, "w");
    put_table_head(bytes, 20, 2); /* b IS NULL */
    put_equal(bytes, NULL, 2);
    put_svarint(bytes, 0);
    put_table_head(bytes, 30, 3); /* a = 'x' AND b IS NOT NULL */
    put_svarint(bytes, 2);
    put_u8(bytes, 2);
    put_equal(bytes, "x", 1);
    put_u8(bytes, 5);
    put_svarint(bytes, 2);
    put_svarint(bytes, 0);
    put_table_head(bytes, 40, 4); /* the device (x, null) */
    put_svarint(bytes, 1);
    put_uvarint(bytes, 2);
    put_var_string(bytes, "t");
    put_var_string(bytes, "x");
    put_svarint(bytes, 0);
    g_autoptr(Mods) mods = parse(bytes);

    assert_table(mods, "t", "x", NULL, "v", "[20,20][40,40]");
    assert_table(mods, "t", "x", "y", "w", "[10,10][30,30]");
    assert_table(mods, "t", "y", "x", "v", "");
    assert_table(mods, "u", "x", NULL, "w", "");
}

static void test_cut_record_is_ignored(void)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    put_tree_deletion(bytes, "root.a.d.v", 1, 2);
    guint whole = bytes->len;
    put_tree_deletion(bytes, "root.a.d.v", 7, 8);
    while (g_byte_array_set_size(bytes, bytes->len - 1)->len >= whole) {
        g_autoptr(Mods) mods = parse(bytes);
        assert_tree(mods, "root.a.d", "v", "[1,2]");
    }
}

static void test_damage_is_refused(void)
{
    static const struct {
        size_t offset;
        uint8_t byte;
        const char *message;
    } cases[] = { { 0, 9, "*unknown kind 9" }, { 17, 120, "*malformed" } };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GByteArray) bytes = g_byte_array_new();
        put_tree_deletion(bytes, "root.a.d.v", 1, 2);
        put_tree_deletion(bytes, "root.a.d.v", 7, 8);
        bytes->data[cases[i].offset] = cases[i].byte;
        g_autoptr(Mods) mods = mods_new();
        g_autoptr(GError) error = NULL;
        g_assert_false(mods_parse(mods, bytes_of_array(bytes), &error));
        assert_matches(error->message, cases[i].message);
    }
}

static void test_text(void)
{
    g_autoptr(Mods) mods = mods_new();
    const char *text = "DELETION,root.a.`x,1`.v,100,1,2\r\n"
                       "DELETION,root.a.*.v,200,5,6\n"
                       "DELETION,root.a.old.w,100,9\n"
                       "DELETION,root.a.*.v,200,8,1";
    keep_seed("mods", bytes_of_string(text));
    g_assert_true(mods_parse_text(mods, bytes_of_string(text), NULL));
    g_autoptr(Device) device = device_new_tree("root.a.`x,1`");
    assert_deleted(mods, device, "v", 99, "[1,2][5,6]");
    assert_deleted(mods, device, "v", 100, "[5,6]");
    assert_deleted(mods, device, "v", 200, "");
    assert_tree(mods, "root.a.old", "w", "[-9223372036854775808,9]");

    g_autoptr(GError) error = NULL;
    g_assert_false(mods_parse_text(mods, bytes_of_string("\nDELETION,root.a.b,x,y\n"), &error));
    g_assert_cmpstr(error->message, ==, "line 2: not a deletion");
}

static void test_mods_apply_to_their_own_file(void)
{
    const char *folder = scratch_folder();
    write_steady(folder, "1-1-0-0.tsfile", 1, 8, 1);
    write_steady(folder, "2-2-0-0.tsfile", 4, 1, 99);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    put_tree_deletion(bytes, "root.db.d.v", 3, 6);
    write_bytes(folder, "1-1-0-0.tsfile.mods2", bytes_of_array(bytes));
    assert_reads(folder, "root.db.d.v 1=1 2=1 4=99 7=1 8=1", NULL);

    write_bytes(folder, "1-1-0-0.tsfile.mods", bytes_of_string("DELETION,root.db.**,9999,8,8\n"));
    assert_reads(folder, "root.db.d.v 1=1 2=1 4=99 7=1", NULL);

    write_bytes(folder, "1-1-0-0.tsfile.mods2", bytes_of_string("garbage"));
    assert_reads(folder, "root.db.d.v 4=99", "*/1-1-0-0.tsfile.mods2: damaged*");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/mods/patterns", test_patterns);
    g_test_add_func("/mods/predicates", test_predicates);
    g_test_add_func("/mods/cut-record-is-ignored", test_cut_record_is_ignored);
    g_test_add_func("/mods/damage-is-refused", test_damage_is_refused);
    g_test_add_func("/mods/text", test_text);
    g_test_add_func("/mods/apply-to-their-own-file", test_mods_apply_to_their_own_file);
    return g_test_run();
}
