/* The messages follow those of real servers. */
#include "iotdb/pipe.h"

typedef struct {
    const char *name;
    int32_t codes[4]; /* up to a 0 */
    const char *message;
    Verdict verdict;
} Case;

#define LOAD_FAILED "Auto create or verify schema error when executing statement LoadTsFileStatement{}.  Detail: "
#define EXPIRED "Insertion time [1970-01-01T00:00:00.001] is less than ttl time bound [2026-12-30T11:12:05.629]"
#define MISTYPED                                                                                                       \
    "Fail to insert measurements [v] caused by [data type of root.a.d.v is not consistent, registered type INT32, "    \
    "inserting type TEXT, timestamp 1, value x]"

static const Case CASES[] = {
    { "ok", { 200 }, "", VERDICT_DONE },
    { "redirected", { 400, 200, 400 }, "root.a.d", VERDICT_DONE },
    { "expired-rows", { 1809, 200, 1809 }, EXPIRED, VERDICT_DONE },
    { "dropped-column", { 1809 }, MISTYPED, VERDICT_REFUSED },
    { "dropped-column-behind-expired-rows", { 1809, 1809, 1809 }, EXPIRED "; " MISTYPED, VERDICT_REFUSED },
    { "unexplained-conflict", { 1809 }, "", VERDICT_REFUSED },
    { "failure-below-success", { 200, 200, 600 }, "", VERDICT_PASSING },
    { "several-of-nothing", { 302 }, "", VERDICT_UNCLEAR },

    { "read-only-load",
      { 1100 },
      "Load: failed to load some TsFiles by converting them into tablets.",
      VERDICT_PASSING },
    { "read-only-series", { 507 }, "Fail to do non-query operations because system is read-only.", VERDICT_PASSING },
    { "read-only-database", { 1100 }, LOAD_FAILED "DataNode is not enough, please register more.", VERDICT_PASSING },
    { "read-only-beta", { 1808 }, "Current system mode is read only, does not support load file", VERDICT_PASSING },

    { "alignment",
      { 1100 },
      LOAD_FAILED "Device root.a.d in TsFile is aligned, but in IoTDB is not aligned.",
      VERDICT_REFUSED },
    { "no-auto-create", { 1808 }, "Device root.a.d does not exist in IoTDB and can not be created.", VERDICT_REFUSED },
    { "series-in-the-way",
      { 1100 },
      LOAD_FAILED "TSStatus(code:506, message:Path [root.a.d] already exist)",
      VERDICT_REFUSED },
    { "huge-time",
      { 1100 },
      "Current system timestamp precision is ms, please check whether the timestamp 9 is correct",
      VERDICT_REFUSED },
    { "missing-series",
      { 1815 },
      "Fail to insert measurements [v] caused by [Path [root.a.d.v] does not exist]",
      VERDICT_UNCLEAR },
    { "a-name-is-no-phrase", { 1100 }, LOAD_FAILED "root.host.memory.timeout", VERDICT_UNCLEAR },

    { "no-right-to-write", { 803 }, "", VERDICT_DENIED },
    { "no-right-to-create",
      { 1100 },
      LOAD_FAILED "No permissions for this operation, please add privilege WRITE_SCHEMA",
      VERDICT_DENIED },
};

static void test_case(const void *data)
{
    const Case *test = data;
    g_auto(PipeReply) reply = { test->codes[0], g_array_new(false, false, sizeof(int32_t)), g_strdup(test->message),
                                NULL };
    for (size_t i = 0; test->codes[i]; i++)
        g_array_append_val(reply.codes, test->codes[i]);
    g_assert_cmpint(pipe_verdict(&reply), ==, test->verdict);
}

static void test_description(void)
{
    g_autofree char *detail = pipe_describe(&(PipeReply){ .code = 1100, .message = LOAD_FAILED "two\nlines." });
    g_assert_cmpstr(detail, ==, "two lines (status 1100)");
    g_autofree char *bare = pipe_describe(&(PipeReply){ .code = 1804, .message = "" });
    g_assert_cmpstr(bare, ==, "status 1804");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *path = g_strconcat("/verdict/", CASES[i].name, NULL);
        g_test_add_data_func(path, &CASES[i], test_case);
    }
    g_test_add_func("/verdict/description", test_description);
    return g_test_run();
}
