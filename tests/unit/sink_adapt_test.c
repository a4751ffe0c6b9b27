#include "sink/iotdb/adapt.h"
#include "sink/iotdb/gaps.h"
#include "sink_samples.h"

#include <inttypes.h>

typedef struct {
    const char *name;
    const char *points;
    const char *accepted;
    const char *refused, *reason; /* NULL if nothing is */

    const char *device; /* root.a.d if NULL */
    KnownSeries v;      /* the target's series of that name, if `exists` */
    bool exists;
    Precision from, to; /* ms if unknown */
    bool tablets, version_3;
} Case;

#define HAS(TYPE, ENCODING) .exists = true, .v = { .type = TYPE_##TYPE, .encoding = ENCODING_##ENCODING }

static const Case CASES[] = {
    { "new-series", "v DOUBLE 1=2.5; w TEXT 2=x", .accepted = "v DOUBLE 1=2.5; w TEXT 2=x" },
    { "wider", "v INT32 1=-7", .accepted = "v DOUBLE 1=-7", HAS(DOUBLE, GORILLA) },
    { "narrower", "v DOUBLE 1=2 2=2.5 3=4; w INT32 2=1", "v INT32 1=2 3=4; w INT32 2=1", "v DOUBLE 2=2.5",
      "root.a.d.v is DOUBLE here and INT32 at the target*time 2 *", HAS(INT32, TS_2DIFF) },
    { "past-a-double", "v INT64 1=9007199254740993", "", "v INT64 1=9007199254740993", "*INT64*DOUBLE*",
      HAS(DOUBLE, GORILLA) },
    { "no-cast", "v TEXT 1=7; w INT32 2=1", "w INT32 2=1", "v TEXT 1=7",
      "root.a.d.v is TEXT here and INT32 at the target", HAS(INT32, TS_2DIFF) },
    { "rounding", "v FLOAT 1=1.25 2=1.255 3=0.1", "v FLOAT 1=1.25 3=0.1", "v FLOAT 2=1.255", "*RLE*round*time 2 *",
      HAS(FLOAT, RLE) },
    { "integers-do-not-round", "v INT32 1=5", .accepted = "v INT32 1=5", HAS(INT32, RLE) },
    { "sprintz-by-file", "v INT32 1=5", .accepted = "v INT32 1=5", HAS(INT32, SPRINTZ) },
    { "sprintz-by-tablet", "v INT32 1=5", "", "v INT32 1=5", "*SPRINTZ*", HAS(INT32, SPRINTZ), .tablets = true },
    { "alias", "v INT32 1=5", "", "v INT32 1=5", "*alias*", .exists = true, .v = { .kind = NAME_ALIAS } },
    { "view", "v INT32 1=5", "", "v INT32 1=5", "*view*", .exists = true,
      .v = { .kind = NAME_VIEW, .type = TYPE_INT32 } },
    { "finer-time", "v TIMESTAMP -2=7 3=8", .accepted = "v TIMESTAMP -2000000=7 3000000=8", .to = PRECISION_NS },
    { "time-overflows", "v INT32 1=1 9223372036855=2", "v INT32 1000000=1", "v INT32 9223372036855=2",
      "*9223372036855*ns", .to = PRECISION_NS },
    { "coarser-time", "v INT32 -1000=1 1000=2 1001=3 2000=4", "v INT32 -1=1 1=2 2=4", "v INT32 1001=3",
      "root.a.d.v has the time 1001 *us*ms", .from = PRECISION_US },
    { "version-3", "v DATE 1=20240104; w INT32 1=1", "w INT32 1=1", "v DATE 1=20240104", "*DATE*version 3*",
      .version_3 = true },
    { "version-3-by-cast", "v STRING 1=x", .accepted = "v TEXT 1=x", HAS(TEXT, PLAIN), .version_3 = true },
    { "too-long-for-a-tablet", "v TEXT 1=short 2=far-too-long-for-one-request-of-this-target", "v TEXT 1=short",
      "v TEXT 2=far-too-long-for-one-request-of-this-target", "root.a.d.v has 43 bytes at time 2 *", .tablets = true },
    { "system", "v INT32 1=1", "", "v INT32 1=1", "*server itself*", .device = "root.__system.d" },
    { "quoted-audit", "v INT32 1=1", "", "v INT32 1=1", "*server itself*", .device = "root.`__audit`.d" },
    { "wildcard", "v INT32 1=1", "", "v INT32 1=1", "*not the path*", .device = "root.a.*" },
    { "quoted-star", "v INT32 1=1", .accepted = "v INT32 1=1", .device = "root.a.`*`" },
};

typedef struct {
    char *points, *reason;
} Refused;

static bool note_refused(const Points *points, const char *reason, void *context, G_GNUC_UNUSED GError **error)
{
    Refused *refused = context;
    g_assert_null(refused->points);
    *refused = (Refused){ sample_text(points), g_strdup(reason) };
    return true;
}

static void run_case(const Case *test, bool aligned, bool target_aligned)
{
    g_autoptr(KnownDevice) known = known_device_new();
    known->alignment = alignment_of(target_aligned);
    known_device_put(known, test->exists ? "v" : "other", test->v);
    TargetRules rules = { test->to ? test->to : PRECISION_MS, test->version_3 ? 3 : test->tablets ? 0 : 4, 130 };
    Refused refused = { 0 };
    Adaptation adaptation = { &rules, test->from ? test->from : PRECISION_MS, known, note_refused, &refused };

    g_autoptr(Points) points = sample_points(test->device ? test->device : "root.a.d", aligned, test->points);
    g_autoptr(GError) error = NULL;
    g_autoptr(Points) accepted = adapt_points(points, &adaptation, &error);
    g_assert_no_error(error);
    assert_sample(accepted, test->accepted);
    g_assert_cmpint(accepted->time_pages != NULL, ==, target_aligned);
    g_assert_cmpstr(refused.points, ==, test->refused);
    if (test->reason && !g_pattern_match_simple(test->reason, refused.reason))
        g_test_fail_printf("the reason was: %s", refused.reason);
    g_free(refused.points);
    g_free(refused.reason);
}

static void test_case(const void *test)
{
    for (int alignments = 0; alignments < 4; alignments++)
        run_case(test, alignments & 1, alignments & 2);
}

static void test_fitting_points_are_not_decoded(void)
{
    g_autoptr(KnownDevice) known = known_device_new();
    known_device_put(known, "v", (KnownSeries){ NAME_SERIES, TYPE_INT64, .encoding = ENCODING_PLAIN });
    g_autoptr(Points) points = sample_run("root.a.d", false, 0, 10, 1);
    Adaptation adaptation = { &(TargetRules){ PRECISION_MS, 4, 1000 }, PRECISION_MS, known, NULL, NULL };
    g_autoptr(Points) accepted = adapt_points(points, &adaptation, NULL);
    g_assert_true(page_at(points_column(accepted, 0)->pages, 0)->stored ==
                  page_at(points_column(points, 0)->pages, 0)->stored);
}

static Deletion *deletion_of(TimeRange times, const int64_t *kept, guint count)
{
    g_autoptr(Device) device = device_new_tree("root.a.d");
    Deletion *deletion = deletion_new(device, "v", times);
    g_array_append_vals(deletion->kept, kept, count);
    return deletion;
}

static void test_deletion_precision(void)
{
    g_autoptr(Deletion) coarser = deletion_of((TimeRange){ -1500, 2999 }, (int64_t[]){ -1000, 1, 2000 }, 3);
    adapt_deletion(coarser, PRECISION_US, PRECISION_MS);
    g_assert_cmpint(coarser->times.first, ==, -1);
    g_assert_cmpint(coarser->times.last, ==, 2);
    g_assert_cmpmem(coarser->kept->data, coarser->kept->len * sizeof(int64_t), ((int64_t[]){ -1, 2 }), 16);

    g_autoptr(Deletion) between = deletion_of((TimeRange){ 1001, 1999 }, NULL, 0);
    adapt_deletion(between, PRECISION_US, PRECISION_MS);
    g_assert_true(range_is_empty(between->times));

    g_autoptr(Deletion) finer = deletion_of((TimeRange){ INT64_MIN, 5 }, NULL, 0);
    adapt_deletion(finer, PRECISION_MS, PRECISION_US);
    g_assert_cmpint(finer->times.first, ==, INT64_MIN);
    g_assert_cmpint(finer->times.last, ==, 5000);
}

static void assert_gaps(const Gaps *gaps, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < gaps->ranges->len; i++) {
        TimeRange range = g_array_index(gaps->ranges, TimeRange, i);
        g_string_append_printf(text, "[%" PRId64 ",%" PRId64 "]", range.first, range.last);
    }
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_gaps(void)
{
    g_autoptr(Deletion) deletion = deletion_of((TimeRange){ 0, 20 }, (int64_t[]){ 0, 5, 6, 12 }, 4);
    g_auto(Gaps) gaps = gaps_begin(deletion);
    gaps_cover(&gaps, (int64_t[]){ 0 }, 1);
    assert_gaps(&gaps, "");
    gaps_cover(&gaps, (int64_t[]){ 2, 4, 5, 8 }, 4);
    gaps_cover(&gaps, (int64_t[]){ 11, 13, 21 }, 3);
    assert_gaps(&gaps, "[2,4][8,11][13,13]");
    gaps_cover_all(&gaps);
    assert_gaps(&gaps, "[1,4][7,11][13,20]");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *path = g_strconcat("/adapt/", CASES[i].name, NULL);
        g_test_add_data_func(path, &CASES[i], test_case);
    }
    g_test_add_func("/adapt/fitting-points-are-not-decoded", test_fitting_points_are_not_decoded);
    g_test_add_func("/adapt/deletion-precision", test_deletion_precision);
    g_test_add_func("/adapt/gaps", test_gaps);
    return g_test_run();
}
