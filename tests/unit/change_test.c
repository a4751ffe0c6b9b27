#include "model/reach.h"
#include "model/rename.h"
#include "source/schema/tags.h"
#include "stream/layout.h"

#define LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })

static void assert_scopes(const char *inclusion, const char *exclusion, const char *expected)
{
    Scopes scopes;
    g_autoptr(GError) error = NULL;
    g_autofree char *text = scopes_parse(inclusion, exclusion, &scopes, &error) ? scopes_text(scopes) : NULL;
    g_assert_cmpstr(text ? text : error->message, ==, expected);
}

static void test_scopes_add_up(void)
{
    assert_scopes(NULL, NULL, "data.insert");
    assert_scopes("Data.Delete, AUTH", "", "data,auth");
    assert_scopes("all", "schema.TTL,data.insert", "data.delete,schema.database,schema.timeseries,auth");
    assert_scopes("data.delete,auth", "data.delete", "auth");
    assert_scopes("schema,auth,data", NULL, "all");
    assert_scopes("ttl", NULL, "inclusion: unknown scope 'ttl'; did you mean schema.ttl?");
    assert_scopes("all", "aurh", "exclusion: unknown scope 'aurh'; did you mean auth?");
    assert_scopes("auth", "all", "the exclusion leaves nothing of the inclusion");
    assert_scopes(" ", NULL, "the inclusion names no scope");
}

/* The paths of the parts, and "lost" if they leave something out. */
static void assert_parts(const GPtrArray *parts, bool whole, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < parts->len; i++) {
        const Change *part = parts->pdata[i];
        g_string_append_printf(text, "%s ", part->path ? part->path : "server");
    }
    g_assert_cmpstr(g_strchomp(g_string_append(text, whole ? "" : "lost")->str), ==, expected);
}

static void assert_selected(ChangeKind kind, const char *path, const char *pattern, const char *excluded,
                            const char *expected)
{
    g_autoptr(Selection) selection = selection_new(LIST(pattern), LIST(excluded), NULL, NULL, NULL, NULL);
    g_autoptr(Change) change = change_new(kind, path);
    g_autoptr(GPtrArray) parts = change_list_new();
    assert_parts(parts, reach_select(selection, change, parts), expected);
}

static void test_a_rule_keeps_to_the_selection(void)
{
    assert_selected(CHANGE_TTL, "root.a.**", "root.a.b.**", NULL, "root.a.b root.a.b.**");
    assert_selected(CHANGE_TTL, "root.a.b.**", "root.*.**", NULL, "root.a.b.**");
    assert_selected(CHANGE_TTL, "root.ab.**", "root.a.**", NULL, "");
    assert_selected(CHANGE_TTL, "root.a.**", "root.a.d.*", NULL, "root.a.d");
    assert_selected(CHANGE_TTL, "root.a.**", "root.a.d.v", NULL, "lost");
    assert_selected(CHANGE_TTL, "root.a.d", "root.a.d.v", NULL, "lost");
    assert_selected(CHANGE_TTL, "root.a", "root.a.b.**", NULL, "");
    assert_selected(CHANGE_TTL, "root.a.**", "root.a.*.x.**", NULL, "lost");
    assert_selected(CHANGE_TTL, "root.a.**", NULL, "root.a.secret.**", "lost");
    assert_selected(CHANGE_TTL, "root.a.secret.**", NULL, "root.a.secret.**", "");
    assert_selected(CHANGE_GRANT, "root.**", NULL, NULL, "root.**");
    assert_selected(CHANGE_GRANT, "root.**", "root.a.d.v", NULL, "root.a.d.v");
    assert_selected(CHANGE_GRANT, NULL, "root.**", NULL, "server");
    assert_selected(CHANGE_GRANT, NULL, "root.a.**", NULL, "lost");
    assert_selected(CHANGE_MOUNT, "root.a", "root.a.b.**", NULL, "root.a.b");
    assert_selected(CHANGE_DATABASE, "root.a", "root.a.b.v", NULL, "root.a");
    assert_selected(CHANGE_SERIES, "root.a.d.w", "root.a.d.v", NULL, "");
}

static void assert_renamed(ChangeKind kind, const char *path, const char *const *texts, const char *expected)
{
    g_autoptr(GPtrArray) renames = renames_parse(texts, NULL), parts = change_list_new();
    g_autoptr(Change) change = change_new(kind, path);
    assert_parts(parts, reach_rename(renames, change, parts), expected);
}

static void test_a_rule_keeps_to_the_renamed_paths(void)
{
    assert_renamed(CHANGE_GRANT, "root.**", LIST("root=root.site"), "root.site.**");
    assert_renamed(CHANGE_GRANT, "root.**", LIST("root.db=root.site"), "root.site.** lost");
    assert_renamed(CHANGE_GRANT, "root.db.**", LIST("root.db=root"), "lost");
    assert_renamed(CHANGE_GRANT, NULL, LIST("root.db=root.site"), "lost");
    assert_renamed(CHANGE_TTL, "root.db.a.**", LIST("root.db=root.site"), "root.site.a.**");
    assert_renamed(CHANGE_TTL, "root.a.**", LIST("root.a=root.b", "root.b=root.a"), "root.b.**");
    assert_renamed(CHANGE_TTL, "root.a.**", LIST("root.b=root.a.b"), "lost");
    assert_renamed(CHANGE_TTL, "root.a.**", LIST("root.a.b=root.c"), "root.c root.c.** lost");
    assert_renamed(CHANGE_MOUNT, "root.a", LIST("root.a.b=root.c"), "lost");
    assert_renamed(CHANGE_DATABASE, "root.db", LIST("root=root.site"), "root.site.db");
}

static void test_a_change_survives_its_layout_and_no_cut_of_it_does(void)
{
    g_autoptr(Change) change = change_new(CHANGE_SERIES, "root.a.`x.y`.v");
    change->drop = change->aligned = true;
    change->form = (Form){ TYPE_DOUBLE, ENCODING_GORILLA, COMPRESSION_ZSTD };
    change->tags = g_strdupv((char **)LIST("k", "", "it's", "\""));
    change_add_field(change, "f", change->form);
    change_add_sent(change, (Sent){ { -5, 9 }, 3, 1.5, 2.5 });
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    change_write(change, bytes);

    g_autoptr(Change) read = change_read(bytes_of_array(bytes), NULL);
    g_assert_true(read->drop && read->aligned && !read->renamed);
    g_assert_cmpstr(read->path, ==, change->path);
    g_assert_cmpstrv(read->tags, change->tags);
    g_assert_cmpint(change_find_field(read, "f")->form.compression, ==, COMPRESSION_ZSTD);
    g_assert_cmpmem(read->sent->data, sizeof(Sent), change->sent->data, sizeof(Sent));
    for (size_t size = 0; size < bytes->len; size++)
        g_assert_null(change_read((Bytes){ bytes->data, size }, NULL));
}

static void test_what_could_widen_a_statement_is_refused(void)
{
    const Change faulty[] = {
        { CHANGE_DATABASE, .path = "root.**" },
        { CHANGE_DATABASE, .path = "root" },
        { CHANGE_DATABASE, .path = "root.`__system`" },
        { CHANGE_SERIES, .path = "root.a.*" },
        { CHANGE_SERIES, .path = "root.a" },
        { CHANGE_TTL, .path = "root.*.a.**" },
        { CHANGE_GRANT, .name = "ALL ON root.**", .user = "u" },
        { CHANGE_GRANT, .name = "SYSTEM", .user = "u", .role = "r" },
        { CHANGE_USER, .user = "" },
        { CHANGE_MOUNT, .name = "t" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(faulty); i++)
        g_assert_nonnull(change_fault(&faulty[i]));
    g_assert_null(change_fault(&(Change){ CHANGE_GRANT, .path = "root.**", .name = "READ_DATA", .role = "r" }));
}

static bool look_up(const char *key, const char *value, bool *holds, void *truth, G_GNUC_UNUSED GError **error)
{
    *holds = false;
    for (char **pair = truth; *pair; pair += 2)
        *holds |= g_str_equal(pair[0], key) && g_str_equal(pair[1], value);
    return true;
}

static char *random_label(const char *stem)
{
    static const char *const pieces[] = { "\"", ",", ":", "\",\"", "\":\"", "x", "}", "{" };
    GString *text = g_string_new(stem);
    for (int left = g_test_rand_int_range(0, 4); left > 0; left--)
        g_string_append(text, pieces[g_test_rand_int_range(0, G_N_ELEMENTS(pieces))]);
    return g_string_free(text, false);
}

/* What the two questions about each key that another follows would find. */
static bool passes_key_checks(GStrv likeliest, GStrv truth)
{
    for (char **pair = likeliest; pair[2]; pair += 2)
        if (!pairs_find(truth, *pair) || strstr(pairs_find(truth, *pair), "\",\""))
            return false;
    return true;
}

static void test_tags_are_read_exactly_whatever_they_hold(void)
{
    for (int round = 0; round < 20000; round++) {
        g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
        g_autoptr(GString) shown = g_string_new("{");
        for (int i = 0, count = g_test_rand_int_range(1, 4); i < count; i++) {
            g_autofree char *stem = g_strdup_printf("k%d", i), *value = random_label("");
            g_autofree char *key = g_test_rand_bit() ? random_label(stem) : g_strdup(stem);
            g_strv_builder_add_many(builder, key, value, NULL);
            g_string_append_printf(shown, "%s\"%s\":\"%s\"", i ? "," : "", key, value);
        }
        g_auto(GStrv) truth = g_strv_builder_end(builder), exact = NULL;
        g_assert_true(tags_resolve(g_string_append_c(shown, '}')->str, look_up, (void *)truth, &exact, NULL));
        g_assert_cmpstrv(exact, truth);

        bool doubtful;
        g_auto(GStrv) likeliest = tags_split(shown->str, &doubtful), sole = tags_sole_reading(shown->str);
        if (sole)
            g_assert_cmpstrv(sole, truth);
        if (likeliest && !doubtful && passes_key_checks(likeliest, truth))
            g_assert_cmpstrv(likeliest, truth);
    }
}

static void test_ambiguous_attributes_are_noticed(void)
{
    bool doubtful;
    g_auto(GStrv) plain = tags_split("{\"a\":\"5\" pipe\",\"b\":\"\"}", &doubtful);
    g_assert_cmpstrv(plain, LIST("a", "5\" pipe", "b", ""));
    g_assert_false(doubtful);
    g_auto(GStrv) nested = tags_split("{\"json\":\"{\"a\":\"b\",\"c\":\"d\"}\"}", &doubtful);
    g_assert_true(nested && doubtful);
    g_assert_true(tags_are_in_printed_order((char **)LIST("b", "", "k", "")));
    g_assert_false(tags_are_in_printed_order((char **)LIST("k", "", "b", "")));
    g_assert_null(tags_split("{\"a\"b\":\"c\"}", &doubtful));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/change/scopes-add-up", test_scopes_add_up);
    g_test_add_func("/change/a-rule-keeps-to-the-selection", test_a_rule_keeps_to_the_selection);
    g_test_add_func("/change/a-rule-keeps-to-the-renamed-paths", test_a_rule_keeps_to_the_renamed_paths);
    g_test_add_func("/change/layout", test_a_change_survives_its_layout_and_no_cut_of_it_does);
    g_test_add_func("/change/what-could-widen-a-statement-is-refused", test_what_could_widen_a_statement_is_refused);
    g_test_add_func("/change/tags-are-read-exactly", test_tags_are_read_exactly_whatever_they_hold);
    g_test_add_func("/change/ambiguous-attributes-are-noticed", test_ambiguous_attributes_are_noticed);
    return g_test_run();
}
