#include "model/rename.h"
#include "model/selection.h"

static bool matches(const char *pattern_text, const char *series)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Pattern) pattern = pattern_parse(pattern_text, &error);
    g_assert_no_error(error);
    const char *name = path_last_node(series);
    g_autofree char *device = g_strndup(series, (size_t)(name - series - 1));
    bool matched = pattern_matches(pattern, device, name);
    g_assert_true(!matched || pattern_reaches_below(pattern, device));
    return matched;
}

static void test_wildcards(void)
{
    g_assert_true(matches("root.**", "root.a.v"));
    g_assert_true(matches("root.a.*", "root.a.v"));
    g_assert_false(matches("root.a.*", "root.a.b.v"));
    g_assert_false(matches("root.a", "root.a.v"));
    g_assert_false(matches("root.a.**.v", "root.a.v"));
    g_assert_true(matches("root.a.**.v", "root.a.v.v"));
    g_assert_true(matches("root.**.b.**.v", "root.b.x.b.b.v"));
    g_assert_false(matches("root.**.b.**.v", "root.x.x.b.v"));
    g_assert_true(matches("root.p*p*.*_t", "root.pump7.in_t"));
    g_assert_false(matches("root.p*p.v", "root.pumps.v"));
    g_assert_false(matches("root.A.v", "root.a.v"));
}

static void test_backquotes(void)
{
    g_assert_true(matches("root.`a.b`.v", "root.`a.b`.v"));
    g_assert_false(matches("root.a.b.v", "root.`a.b`.v"));
    g_assert_true(matches("root.*.`x``.y`", "root.`a.b`.`x``.y`"));
    g_assert_true(matches("root.`*`.v", "root.`*`.v"));
    g_assert_false(matches("root.`*`.v", "root.a.v"));
    g_assert_true(matches("root.`a`.`v`", "root.a.v"));
    g_assert_true(matches("root.2041.pump-*.v", "root.`2041`.`pump-7`.v"));
}

static void test_paths_get_the_servers_spelling(void)
{
    static const char *const cases[][2] = {
        { " ROOT.f.2041.pump-7 ", "root.f.`2041`.`pump-7`" },
        { "root.1e3.1f.1x.0x1F.0f.007", "root.`1e3`.`1f`.1x.0x1F.0f.`007`" },
        { "root.`水厂`.é", "root.水厂.`é`" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = path_parse(cases[i][0], NULL);
        g_assert_cmpstr(path, ==, cases[i][1]);
    }
}

static void test_bad_paths_are_refused(void)
{
    static const char *const bad[] = {
        "", "plant.a", "root..a", "root.a.", "root.`a", "root.a`b", "root.*", "root.\xff"
    };
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(path_parse(bad[i], &error));
        g_assert_error(error, PIPE_ERROR, PIPE_ERROR_USAGE);
    }
}

static void test_names_stay_names_in_statements(void)
{
    g_autofree char *path = path_to_sql("root.select.`a``b`.x` FROM y");
    g_assert_cmpstr(path, ==, "root.`select`.`a``b`.`x`` FROM y`");
    g_autoptr(Pattern) pattern = pattern_parse("root.time.p*;.**", NULL);
    g_autofree char *sql = pattern_to_sql(pattern);
    g_assert_cmpstr(sql, ==, "root.`time`.*.**");
}

static void test_internal_databases_are_never_selected(void)
{
    g_autoptr(Selection) selection =
        selection_new((const char *[]){ "root.**", "root.__system.**", NULL }, NULL, NULL, NULL, NULL, NULL);
    g_autoptr(Device) system = device_new_tree("root.__system.metric"), lookalike = device_new_tree("root.__systems");
    g_assert_false(selection_has_series(selection, system, "v"));
    g_assert_false(selection_reaches_below(selection, "root.__audit"));
    g_assert_true(selection_has_series(selection, lookalike, "v"));
}

static char *random_path(const char *const *nodes, int choices)
{
    GString *path = g_string_new("root");
    for (int left = g_test_rand_int_range(0, 4); left > 0; left--)
        g_string_append_printf(path, ".%s", nodes[g_test_rand_int_range(0, choices)]);
    return g_string_free(path, false);
}

static void test_an_index_answers_as_its_patterns_do(void)
{
    static const char *const nodes[] = { "a", "ab", "`a.*`", "*", "**", "a*" };
    enum {
        NAMES = 3
    };
    for (int round = 0; round < 5000; round++) {
        g_autofree char *path = random_path(nodes, NAMES);
        const char *name = nodes[g_test_rand_int_range(0, NAMES)];
        g_autoptr(GPtrArray) patterns = g_ptr_array_new_with_free_func((GDestroyNotify)pattern_free);
        PatternIndex *index = pattern_index_new();
        bool matched = false, reached = false;
        for (int left = g_test_rand_int_range(0, 5); left > 0; left--) {
            g_autofree char *text = random_path(nodes, G_N_ELEMENTS(nodes));
            Pattern *pattern = pattern_parse(text, NULL);
            g_ptr_array_add(patterns, pattern);
            pattern_index_add(index, pattern);
            matched |= pattern_matches(pattern, path, name);
            reached |= pattern_reaches_below(pattern, path);
        }
        g_assert_cmpint(pattern_index_matches(index, path, name), ==, matched);
        g_assert_cmpint(pattern_index_reaches_below(index, path), ==, reached);
        pattern_index_free(index);
    }
}

static void test_the_longest_rename_applies_once(void)
{
    g_autoptr(GPtrArray) renames =
        renames_parse((const char *[]){ "root.a.x=root.c", "root.b=root.a", "root.a.**=root.b.**", NULL }, NULL);
    static const char *const cases[][2] = {
        { "root.a.d.v", "root.b.d.v" },
        { "root.b.d.v", "root.a.d.v" },
        { "root.a.x.v", "root.c.v" },
        { "root.ab.v", NULL },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *moved = renames_apply(renames, cases[i][0]);
        g_assert_cmpstr(moved, ==, cases[i][1]);
    }
    g_autoptr(GHashTable) inverse = renames_invert(renames);
    g_autoptr(GPtrArray) origins = renames_origins(renames, inverse, "root.c.v");
    g_autoptr(GPtrArray) none = renames_origins(renames, inverse, "root.b.x.v");
    g_assert_cmpuint(origins->len, ==, 2);
    g_assert_cmpstr(origins->pdata[0], ==, "root.c.v");
    g_assert_cmpstr(origins->pdata[1], ==, "root.a.x.v");
    g_assert_cmpuint(none->len, ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/path/wildcards", test_wildcards);
    g_test_add_func("/path/backquotes", test_backquotes);
    g_test_add_func("/path/paths-get-the-servers-spelling", test_paths_get_the_servers_spelling);
    g_test_add_func("/path/bad-paths-are-refused", test_bad_paths_are_refused);
    g_test_add_func("/path/names-stay-names-in-statements", test_names_stay_names_in_statements);
    g_test_add_func("/path/internal-databases-are-never-selected", test_internal_databases_are_never_selected);
    g_test_add_func("/path/an-index-answers-as-its-patterns-do", test_an_index_answers_as_its_patterns_do);
    g_test_add_func("/path/the-longest-rename-applies-once", test_the_longest_rename_applies_once);
    return g_test_run();
}
