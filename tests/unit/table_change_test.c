#include "model/reach.h"
#include "model/rename.h"
#include "model/table_change.h"
#include "stream/layout.h"

#define LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })

static Change *sample_table(void)
{
    Change *table = table_change_new(CHANGE_TABLE, "db", "t");
    table->comment = g_strdup("it's");
    change_add_column(table, (TableColumn){ "a", COLUMN_TAG, TYPE_STRING, "" });
    change_add_column(table, (TableColumn){ "v", COLUMN_FIELD, TYPE_DATE, NULL });
    change_add_column(table, (TableColumn){ "b", COLUMN_TAG, TYPE_STRING, NULL });
    return table;
}

static Change *sample_device(const char *a, const char *b)
{
    g_autoptr(Change) table = sample_table();
    g_autoptr(Device) device = table_device_new(table, LIST(a, b));
    return device_change_new(device, NULL);
}

static Change *read_back(const Change *change)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    change_write(change, bytes);
    for (size_t size = 0; size < bytes->len; size++)
        g_assert_null(change_read((Bytes){ bytes->data, size }, NULL));
    for (size_t i = 0; i < bytes->len; i++) { /* whatever a damaged one reads as must be safe to name */
        bytes->data[i] ^= 3;
        g_autoptr(Change) damaged = change_read(bytes_of_array(bytes), NULL);
        g_free(damaged ? change_describe(damaged) : NULL);
        bytes->data[i] ^= 3;
    }
    return change_read(bytes_of_array(bytes), NULL);
}

static void test_they_survive_their_layout_and_no_cut_does(void)
{
    g_autoptr(Change) table = sample_table(), device = sample_device(NULL, "");
    table->implied = true;
    device->attributes = g_strdupv((char **)LIST("m", "'"));
    g_autoptr(Change) read_table = read_back(table), read_device = read_back(device);
    g_assert_true(read_table->implied && !read_table->forced);
    g_assert_cmpstr(read_table->comment, ==, "it's");
    g_assert_cmpstr(change_column(read_table, 0)->comment, ==, "");
    g_assert_null(change_column(read_table, 1)->comment);
    g_assert_cmpint(change_column(read_table, 1)->type, ==, TYPE_DATE);
    g_assert_cmpstr(read_device->device->key, ==, device->device->key);
    g_assert_cmpstrv(read_device->attributes, device->attributes);
}

static void test_no_two_have_one_name(void)
{
    Change *items[] = {
        sample_device("1, b=2", NULL),
        sample_device("1", "2"),
        sample_device("1", NULL),
        sample_device("1", ""),
        sample_device(NULL, "1"),
        table_change_new(CHANGE_TABLE, "a.b", "c"),
        table_change_new(CHANGE_TABLE, "a", "b.c"),
        table_change_new(CHANGE_TABLE_DATABASE, "root.a", NULL),
        change_new(CHANGE_DATABASE, "root.a"),
    };
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(items); i++) {
        g_assert_true(g_hash_table_add(names, change_describe(items[i])));
        change_free(items[i]);
    }
}

static void test_what_could_widen_a_statement_is_refused(void)
{
    const Change faulty[] = {
        { CHANGE_TABLE_DATABASE, .database = "information_schema" },
        { CHANGE_TABLE_DATABASE, .database = "db", .table = "t" },
        { CHANGE_TABLE, .drop = true, .database = "db" },
        { CHANGE_TABLE, .database = "db", .table = "T" },
        { CHANGE_COLUMN, .database = "db", .table = "t", .name = "v" },
        { CHANGE_DEVICE, .drop = true, .database = "db", .table = "t" },
        { CHANGE_TABLE_GRANT, .name = "SELECT", .user = "u", .table = "t" },
        { CHANGE_TABLE_GRANT, .name = "ALL ON ANY", .user = "u" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(faulty); i++)
        g_assert_nonnull(change_fault(&faulty[i]));
    g_assert_null(change_fault(&(Change){ CHANGE_TABLE_GRANT, .name = "SELECT", .user = "U" }));
}

/* "database.table" of what is left of a grant, "" if it is not selected, or "lost". */
static void assert_grant(const char *database, const char *table, const char *table_pattern, const char *rename,
                         const char *expected)
{
    Change grant = { CHANGE_TABLE_GRANT, .name = "SELECT", .user = "u", .database = (char *)database,
                     .table = (char *)table };
    g_autoptr(Selection) selection = selection_new(NULL, NULL, NULL, NULL, NULL, NULL);
    g_autoptr(GPtrArray) renames = renames_parse(NULL, NULL), selected = change_list_new(), parts = change_list_new();
    g_assert_true(selection_add_tables(selection, NULL, LIST(table_pattern), NULL));
    g_assert_true(renames_add_tables(renames, LIST(rename), NULL, NULL));
    bool whole = reach_select(selection, &grant, selected) &&
                 (selected->len == 0 || reach_rename(renames, selected->pdata[0], parts));
    const Change *part = parts->len ? parts->pdata[0] : NULL;
    g_autofree char *found = part ? g_strconcat(part->database ? part->database : "*", ".", part->table, NULL)
                                  : g_strdup(whole ? "" : "lost");
    g_assert_cmpstr(found, ==, expected);
}

static void test_a_grant_keeps_to_the_selected_and_renamed_tables(void)
{
    assert_grant(NULL, NULL, NULL, NULL, "*.");
    assert_grant(NULL, NULL, "t", NULL, "lost");
    assert_grant(NULL, NULL, NULL, "db=site", "lost");
    assert_grant("db", NULL, "t", NULL, "lost");
    assert_grant("db", NULL, NULL, "db=site", "site.");
    assert_grant("site", NULL, NULL, "db=site", "lost");
    assert_grant("db", "t", "t", "db=site", "site.t");
    assert_grant("db", "u", "t", NULL, "");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/table-change/layout", test_they_survive_their_layout_and_no_cut_does);
    g_test_add_func("/table-change/no-two-have-one-name", test_no_two_have_one_name);
    g_test_add_func("/table-change/what-could-widen-a-statement-is-refused",
                    test_what_could_widen_a_statement_is_refused);
    g_test_add_func("/table-change/a-grant-keeps-to-the-selected-and-renamed-tables",
                    test_a_grant_keeps_to_the_selected_and_renamed_tables);
    return g_test_run();
}
