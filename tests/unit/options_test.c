/* Command lines and secret files as people really type and save them. */
#include "cli/options.h"
#include "cli/tilde.h"
#include "stored.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *rejects, *start_time, *shard;
    bool dry_run;
    int unit;
    double rate;
} Arguments;

static const Option options[] = {
    { "rejects", OPTION_TEXT, offsetof(Arguments, rejects), .value = "FILE" },
    { "shard", OPTION_TEXT, offsetof(Arguments, shard), .value = "I/N" },
    { "start-time", OPTION_TEXT, offsetof(Arguments, start_time), .value = "TIME" },
    { "dry-run", OPTION_FLAG, offsetof(Arguments, dry_run), .letter = 'n' },
    { "unit", OPTION_CHOICE, offsetof(Arguments, unit), .value = "ms|excel" },
    { "rate", OPTION_BYTES, offsetof(Arguments, rate), "N", .least = -INFINITY, .most = INFINITY },
    { 0 },
};

static bool parse(char **argv, Arguments *given, GError **error)
{
    Command command = { .groups = (const OptionGroup[]){ { "", options, given }, { 0 } } };
    return options_parse(&command, (int)g_strv_length(argv), argv, error);
}

static void test_values(void)
{
    Arguments given = { 0 };
    char *argv[] = { "tool", "--rejects=~/bad", "--start-time", "-7d", "--shard=--dry-run", "--rate", "16 MB", NULL };
    g_assert_true(parse(argv, &given, NULL));
    g_autofree char *rejects = g_build_filename(g_get_home_dir(), "bad", NULL);
    g_assert_cmpstr(given.rejects, ==, rejects);
    g_assert_cmpstr(given.start_time, ==, "-7d");
    g_assert_cmpstr(given.shard, ==, "--dry-run");
    g_assert_cmpfloat(given.rate, ==, 16 << 20);

    g_autofree char *target = g_strconcat("file:", rejects, NULL);
    g_assert_cmpstr(tilde_expand_address("file:~/bad"), ==, target);
    g_assert_cmpstr(tilde_expand_address("file:~bad"), ==, "file:~bad");
    g_assert_cmpstr(tilde_expand_address("exec:~/bad"), ==, "exec:~/bad");
}

static void test_refusals(void)
{
    static const char *const cases[][2] = {
        { "--rejects --dry-run", "--rejects needs a value" },
        { "--rejects --unit=ms", "--rejects needs a value" },
        { "--shard -n", "--shard needs a value" },
        { "--rejects=", "--rejects needs a value" },
        { "--start 5", "unknown option --start; did you mean --start-time?" },
        { "--unit exel", "--unit takes ms|excel, not 'exel'; did you mean excel?" },
        { "--unit s", "--unit takes ms|excel, not 's'" },
        { "--rate fast", "--rate takes a number, not 'fast'" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *line = g_strconcat("tool ", cases[i][0], NULL);
        g_auto(GStrv) argv = g_strsplit(line, " ", 0);
        g_autoptr(GError) error = NULL;
        g_assert_false(parse(argv, &(Arguments){ 0 }, &error));
        g_assert_cmpstr(error->message, ==, cases[i][1]);
    }
}

/* The secret, or the reason why there is none. */
static void assert_secret(const char *content, size_t size, const char *expected)
{
    g_autofree char *path = g_build_filename(scratch_folder(), "secret", NULL), *secret = NULL;
    g_assert_true(g_file_set_contents(path, content, (gssize)size, NULL));
    g_autoptr(GError) error = NULL;
    g_assert_cmpstr(secret_read(path, NULL, &secret, &error) ? secret : error->message + strlen(path), ==, expected);
}

static void test_secret_files(void)
{
    assert_secret("\xEF\xBB\xBFp w \r\n\xFF", 10, "p w ");
    assert_secret("泵", 3, "泵");
    assert_secret("", 0, "");
    assert_secret("\xFF\xFEp\0w\0", 6, ": the text is not UTF-8; save it as that");
    assert_secret("p\0w\0", 4, ": the text is not UTF-8; save it as that");
    g_autofree char *endless = g_strnfill(100000, 'x');
    assert_secret(endless, 100000, ": its first line is too long for a secret");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/options/values", test_values);
    g_test_add_func("/options/refusals", test_refusals);
    g_test_add_func("/options/secret-files", test_secret_files);
    return g_test_run();
}
