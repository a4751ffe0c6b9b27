#include "base/time_text.h"

#define JANUARY_4 INT64_C(1704326400000) /* 2024, in UTC */
#define HOUR INT64_C(3600000)
#define NOW_US ((JANUARY_4 + 20 * HOUR) * 1000)

static void assert_reads(const char *text, const char *zone_name, Precision precision, int64_t first, int64_t last)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GTimeZone) zone = time_zone_parse(zone_name, &error);
    TimeRange range = TIME_RANGE_EMPTY;
    time_text_parse(text, zone, NOW_US, precision, &range, &error);
    g_assert_no_error(error);
    g_assert_cmpint(range.first, ==, first);
    g_assert_cmpint(range.last, ==, last);
}

static void test_spellings_of_one_instant(void)
{
    static const char *const texts[] = {
        "2024-01-04T08:00:00+08:00",
        "2024.01.04T00:00:00+00:00",
        "2024/1/4 8:00",
        " 2024-01-04t00:00:00.000z ",
        "20240104T000000Z",
        "2024-01-03T19:00-0500",
        "1704326400000",
        "-20h",
        "-19h59m60s",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_reads(texts[i], "+08:00", PRECISION_MS, JANUARY_4, JANUARY_4);
}

static void test_an_offset_may_follow_utc(void)
{
    static const char *const zones[] = { "+8", "UTC+8", "utc+0800", "GMT+08:00" };
    for (size_t i = 0; i < G_N_ELEMENTS(zones); i++)
        assert_reads("2024-01-04 08:00", zones[i], PRECISION_MS, JANUARY_4, JANUARY_4);
    assert_reads("2024-01-03 20:30", "UTC-3:30", PRECISION_MS, JANUARY_4, JANUARY_4);
}

static void test_a_day_stands_for_all_of_it(void)
{
    assert_reads("2024-01-04", "UTC", PRECISION_MS, JANUARY_4, JANUARY_4 + 24 * HOUR - 1);
    assert_reads("yesterday", "+08:00", PRECISION_MS, JANUARY_4 - 8 * HOUR, JANUARY_4 + 16 * HOUR - 1);
    int64_t short_day = INT64_C(1711839600000);
    assert_reads("2024-03-31", "CET-1CEST,M3.5.0,M10.5.0/3", PRECISION_MS, short_day, short_day + 23 * HOUR - 1);
}

static void test_fractions_keep_to_the_precision(void)
{
    int64_t nanoseconds = INT64_C(1709251200123456789);
    assert_reads("2024-03-01T00:00:00.123456789Z", "UTC", PRECISION_NS, nanoseconds, nanoseconds);
    assert_reads("2024-03-01T00:00:00.123456789Z", "UTC", PRECISION_MS, 1709251200124, 1709251200123);
    assert_reads("1969-12-31T23:59:59.9995Z", "UTC", PRECISION_MS, 0, -1);
    assert_reads("9999-01-01T00:00Z", "UTC", PRECISION_NS, INT64_MAX, INT64_MAX);
}

static void test_unclear_times_are_refused(void)
{
    static const char *const cases[][2] = {
        { "2024-02-30", "*no such date*" },
        { "01/02/2024", "*not a time*" },
        { "7d", "*not a time*" },
        { "2024-01-04 ０８:00", "*not a time*" },
        { "17\u3000", "*not a time*" },
        { "17\xff", "*not a time*" },
        { "2024-03-31 02:30", "*skip*offset*" },
        { "2024-10-27 02:30", "*twice*offset*" },
        { "9223372036854775808", "*64 bits*" },
    };
    g_autoptr(GTimeZone) zone = time_zone_parse("CET-1CEST,M3.5.0,M10.5.0/3", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        TimeRange range;
        g_assert_false(time_text_parse(cases[i][0], zone, NOW_US, PRECISION_MS, &range, &error));
        g_autofree char *message = g_utf8_make_valid(error->message, -1);
        g_assert_true(g_pattern_match_simple(cases[i][1], message));
    }
}

static void test_partitions_reach_the_ends_of_time(void)
{
    Partitioning tens = { .origin = 3, .interval = 10 };
    g_assert_cmpint(partition_of(tens, 2).first, ==, -7);
    g_assert_cmpint(partition_of(tens, 3).last, ==, 12);
    g_assert_cmpint(partition_of(tens, INT64_MIN).first, ==, INT64_MIN);
    g_assert_cmpint(partition_of(tens, INT64_MAX).last, ==, INT64_MAX);
    g_assert_true(range_is_empty(range_after(TIME_RANGE_ALL, INT64_MAX)));
}

static void test_times_print_as_iso(void)
{
    g_autofree char *before = time_text_format(-1, PRECISION_US), *far = time_text_format(INT64_MAX, PRECISION_MS);
    g_assert_cmpstr(before, ==, "1969-12-31T23:59:59.999999Z");
    g_assert_cmpstr(far, ==, "9223372036854775807");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/time/spellings-of-one-instant", test_spellings_of_one_instant);
    g_test_add_func("/time/an-offset-may-follow-utc", test_an_offset_may_follow_utc);
    g_test_add_func("/time/a-day-stands-for-all-of-it", test_a_day_stands_for_all_of_it);
    g_test_add_func("/time/fractions-keep-to-the-precision", test_fractions_keep_to_the_precision);
    g_test_add_func("/time/unclear-times-are-refused", test_unclear_times_are_refused);
    g_test_add_func("/time/partitions-reach-the-ends-of-time", test_partitions_reach_the_ends_of_time);
    g_test_add_func("/time/times-print-as-iso", test_times_print_as_iso);
    return g_test_run();
}
