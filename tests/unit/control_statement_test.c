#include "control/settings.h"
#include "control/statement.h"

#include <string.h>

static GPtrArray *parse(const char *text)
{
    g_autoptr(GError) error = NULL;
    GPtrArray *statements = statements_parse(text, strlen(text), NULL, &error);
    g_assert_no_error(error);
    return statements;
}

static void assert_part(const Statement *statement, Part part, const char *expected)
{
    g_autofree char *text = statement->parts[part] ? pairs_describe(statement->parts[part]) : NULL;
    g_assert_cmpstr(text, ==, expected);
}

static void test_every_statement(void)
{
    g_autoptr(GPtrArray) all =
        parse("create pipe if not exists a with sink ();; Alter Pipe If Exists b modify sink ()\n"
              "START PIPE c stop pipe `d d` DROP PIPE IF EXISTS 'e' show pipes show pipe 泵\n"
              "create pipeplugin f as 'x.Y' using uri 'file:///f' drop pipeplugin g\n"
              "IoTDB> SHOW PIPEPLUGINS");
    static const Statement expected[] = {
        { STATEMENT_CREATE, "a", .conditional = true },
        { STATEMENT_ALTER, "b", .conditional = true },
        { STATEMENT_START, .name = "c" },
        { STATEMENT_STOP, .name = "d d" },
        { STATEMENT_DROP, "e", .conditional = true },
        { STATEMENT_SHOW, .name = NULL },
        { STATEMENT_SHOW, .name = "泵" },
        { STATEMENT_CREATE_PLUGIN, "f", .uri = "file:///f" },
        { STATEMENT_DROP_PLUGIN, .name = "g" },
        { STATEMENT_SHOW_PLUGINS, .name = NULL },
    };
    g_assert_cmpuint(all->len, ==, G_N_ELEMENTS(expected));
    for (guint i = 0; i < all->len; i++) {
        const Statement *statement = all->pdata[i];
        g_assert_cmpint(statement->kind, ==, expected[i].kind);
        g_assert_cmpstr(statement->name, ==, expected[i].name);
        g_assert_cmpint(statement->conditional, ==, expected[i].conditional);
        g_assert_cmpstr(statement->uri, ==, expected[i].uri);
    }
}

static void test_as_people_type(void)
{
    g_autoptr(GPtrArray) all =
        parse("\xEF\xBB\xBF-- it's a comment\r\nCREATE\xC2\xA0PIPE p/* ( */WITH EXTRACTOR（\r\n"
              "  'A' = 'x -- y'  -- no comma\r  \"b\"=\"say \"\"hi\"\"\"，c = 'it''s', d=1.5--\n,)"
              "　with connector ('e'='a;b\\')；");
    g_assert_cmpuint(all->len, ==, 1);
    assert_part(all->pdata[0], PART_SOURCE, "{a=x -- y, b=say \"hi\", c=it's, d=1.5}");
    assert_part(all->pdata[0], PART_PROCESSOR, NULL);
    assert_part(all->pdata[0], PART_SINK, "{e=a;b\\}");
}

static void test_alter_clauses(void)
{
    g_autoptr(GPtrArray) all = parse("ALTER PIPE p REPLACE SINK ('a'='1') MODIFY SOURCE ('b'='2')");
    const Statement *statement = all->pdata[0];
    g_assert_true(statement->replaces[PART_SINK] && !statement->replaces[PART_SOURCE]);
    assert_part(statement, PART_SOURCE, "{b=2}");
    assert_part(statement, PART_SINK, "{a=1}");
}

static void test_errors_have_a_place_and_no_secret(void)
{
    static const char *const cases[][2] = {
        { "CRATE PIPE p", "line 1, column 1: expected one of CREATE*; did you mean CREATE?" },
        { "create pipe p\n  with snik ()", "line 2, column 8: *did you mean SINK?" },
        { "create pipe 泵 with source ()", "line 1, column 29: expected WITH SINK (...), but the text ends" },
        { "create pipe with sink ()", "line 1, column 13: expected a name" },
        { "create pipe p with sink () with source ()", "*WITH SINK must come last" },
        { "alter pipe p modify sink () replace connector ()", "*given before" },
        { "create pipe p ('password'='hunter2)", "line 1, column 27: this quotation is never closed*" },
        { "create pipe p ('password' 'hunter2')", "line 1, column 27: expected =" },
        { "create pipe p ('password'='a'hunter2'')", "*expected =" },
        { "create pipe p ('password'=‘hunter2’)", "*curly quote*" },
        { "create pipe p ('a'='b') hunter2", "*expected one of CREATE*" },
        { "show pipes /* hunter2", "*comment is never closed" },
        { "show pipes\n-- \xB1\xC3", "line 2: the text is not UTF-8*" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(statements_parse(cases[i][0], strlen(cases[i][0]), NULL, &error));
        g_test_message("%s", error->message);
        g_assert_error(error, PIPE_ERROR, PIPE_ERROR_USAGE);
        g_assert_true(g_pattern_match_simple(cases[i][1], error->message));
        g_assert_null(strstr(error->message, "hunter2"));
    }
}

static bool is_open_ended(const char *text)
{
    bool open_ended;
    G_GNUC_UNUSED g_autoptr(GPtrArray) statements = statements_parse(text, strlen(text), &open_ended, NULL);
    return open_ended;
}

static void test_a_prompt_knows_when_to_wait(void)
{
    g_assert_true(is_open_ended("create pipe p\n"));
    g_assert_true(is_open_ended("create pipe p with sink ('a'='b\n"));
    g_assert_true(is_open_ended("alter pipe p modify source ()\n"));
    g_assert_false(is_open_ended("alter pipe p modify source ();\n"));
    g_assert_false(is_open_ended("create pipe p with sink ()\n"));
    g_assert_false(is_open_ended("crate pipe\n"));
}

static void test_settings(void)
{
    const char *text = "\xEF\xBB\xBF# \xB1\xC3\r\n! note\r\n\r\n  pipe_lib_dir = my plugins \rpipe_sink_timeout_ms:5\n"
                       "pipe_sink_max_client_number 9\npipe_sink_max_client_number=3\npipe_receiver_file_dir=\n"
                       "pipe_all_sinks_rate_limit_bytes_per_second=1.5e3";
    g_autoptr(Settings) settings = settings_parse(text, strlen(text), "/home", NULL);
    g_assert_cmpstr(settings->lib_dir, ==, "/home/my plugins");
    g_assert_cmpstr(settings->receiver_dir, ==, "/home/receiver");
    g_assert_cmpstr(settings->source_url, ==, "iotdb://127.0.0.1:6667");
    g_assert_cmpint(settings->sink_timeout_ms, ==, 5);
    g_assert_cmpint(settings->sink_max_clients, ==, 3);
    g_assert_cmpfloat(settings->all_sinks_rate, ==, 1500);
}

static void test_bad_settings(void)
{
    static const char *const cases[][2] = {
        { "\r\n\r\npipe_lib_dri=x", "line 3: unknown setting pipe_lib_dri; did you mean pipe_lib_dir?" },
        { "pipe_sink_timeout_ms=1,000", "line 1: pipe_sink_timeout_ms takes a whole number *'1,000'" },
        { "pipe_all_sinks_rate_limit_bytes_per_second=", "line 1: *takes a number, not ''" },
        { "pipe_source_url=\"iotdb://plant\"", "line 1: *without quotes*" },
        { "pipe_lib_dir=\"a b\"", "line 1: *without quotes*" },
        { "pipe_source_url=iotdb://root:hunter2@plant", "line 1: pipe_source_url: an address must not hold a pass*" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(settings_parse(cases[i][0], strlen(cases[i][0]), "/home", &error));
        g_test_message("%s", error->message);
        g_assert_true(g_pattern_match_simple(cases[i][1], error->message));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/statement/every-statement", test_every_statement);
    g_test_add_func("/statement/as-people-type", test_as_people_type);
    g_test_add_func("/statement/alter-clauses", test_alter_clauses);
    g_test_add_func("/statement/errors-have-a-place-and-no-secret", test_errors_have_a_place_and_no_secret);
    g_test_add_func("/statement/a-prompt-knows-when-to-wait", test_a_prompt_knows_when_to_wait);
    g_test_add_func("/settings/as-people-save-them", test_settings);
    g_test_add_func("/settings/bad-ones", test_bad_settings);
    return g_test_run();
}
