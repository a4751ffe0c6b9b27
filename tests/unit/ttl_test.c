#include "iotdb/ttl.h"

#define NOW_MS INT64_C(1700000000000)
#define DAY_MS INT64_C(86400000)

static void test_the_nearest_rule_wins(void)
{
    g_autoptr(Ttls) ttls = ttls_new(PRECISION_MS, NOW_MS);
    ttls_set(ttls, "root.a.**", 10);
    ttls_set(ttls, "root.a.b", 20);
    ttls_set(ttls, "root.a.c.**", INT64_MAX);
    ttls_set(ttls, "root.`x.y`.**", 40);
    g_assert_false(ttls_are_complete(ttls));
    g_assert_cmpint(ttls_find_ms(ttls, "root.z"), ==, INT64_MAX);
    ttls_set(ttls, "root.**", 5);
    g_assert_true(ttls_are_complete(ttls));

    g_assert_cmpint(ttls_find_ms(ttls, "root.z"), ==, 5);
    g_assert_cmpint(ttls_find_ms(ttls, "root.a"), ==, 5); /* ** is at least one node */
    g_assert_cmpint(ttls_find_ms(ttls, "root.ab.d"), ==, 5);
    g_assert_cmpint(ttls_find_ms(ttls, "root.a.b"), ==, 20);
    g_assert_cmpint(ttls_find_ms(ttls, "root.a.b.d"), ==, 10); /* a device's rule is not inherited */
    g_assert_cmpint(ttls_find_ms(ttls, "root.a.c.d"), ==, INT64_MAX);
    g_assert_cmpint(ttls_find_ms(ttls, "root.`x.y`.d"), ==, 40);
}

static void test_first_alive_is_in_the_servers_precision(void)
{
    g_autoptr(Ttls) ttls = ttls_new(PRECISION_NS, NOW_MS);
    ttls_set(ttls, "root.day", DAY_MS);
    ttls_set(ttls, "root.ages", INT64_MAX / 1000);

    int64_t first = ttls_first_alive(ttls, "root.day");
    g_assert_cmpint(first, >=, (NOW_MS - DAY_MS) * 1000000);
    g_assert_cmpint(first, <, (NOW_MS - DAY_MS / 2) * 1000000);
    g_assert_cmpint(ttls_first_alive(ttls, "root.ages"), ==, INT64_MIN);
    g_assert_cmpint(ttls_first_alive(ttls, "root.other"), ==, INT64_MIN);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/ttl/the-nearest-rule-wins", test_the_nearest_rule_wins);
    g_test_add_func("/ttl/first-alive-is-in-the-servers-precision", test_first_alive_is_in_the_servers_precision);
    return g_test_run();
}
