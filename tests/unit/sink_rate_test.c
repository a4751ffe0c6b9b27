#include "sink/rate.h"

#include <unistd.h>

#define SECOND ((int64_t)G_USEC_PER_SEC)

static void test_no_limit(void)
{
    Rate rate = { .bytes_per_second = -1 };
    g_assert_cmpint(rate_book(&rate, 1000000, SECOND), ==, 0);
}

static void test_the_first_bytes_are_paid_for_too(void)
{
    Rate rate = { .bytes_per_second = 1000 };
    g_assert_cmpint(rate_book(&rate, 250, 100 * SECOND), ==, SECOND / 4);
}

static void test_connections_queue_up(void)
{
    Rate rate = { .bytes_per_second = 1000 };
    for (int64_t i = 1; i <= 4; i++)
        g_assert_cmpint(rate_book(&rate, 500, SECOND), ==, i * SECOND / 2);
}

static void test_slow_replies_do_not_lower_the_average(void)
{
    Rate rate = { .bytes_per_second = 1000 };
    int64_t now = SECOND;
    for (int i = 0; i < 100; i++) {
        now += i % 10 == 5 ? SECOND * 9 / 10 : 0;
        now += rate_book(&rate, 250, now);
    }
    g_assert_cmpint(now - SECOND, ==, 25 * SECOND);
}

static void test_a_long_pause_earns_one_second(void)
{
    Rate rate = { .bytes_per_second = 1000 };
    rate_book(&rate, 1, SECOND);
    g_assert_cmpint(rate_book(&rate, 1000, 3600 * SECOND), ==, 0);
    g_assert_cmpint(rate_book(&rate, 1000, 3600 * SECOND), ==, SECOND);
}

static void test_processes_share_a_limit(void)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    g_autoptr(SharedRate) first = shared_rate_open(path, NULL);
    g_autoptr(SharedRate) second = shared_rate_open(path, NULL);
    size_t bytes = 5000;
    g_assert_cmpint(shared_rate_book(first, &bytes, SECOND), ==, 0);
    g_assert_cmpuint(bytes, ==, 0);

    g_assert_true(shared_rate_set(path, 1000, NULL));
    int64_t wait = 0;
    for (size_t left[] = { 2000, 2000 }, turn = 0; left[0] + left[1] > 0; turn ^= 1)
        wait = shared_rate_book(turn ? second : first, &left[turn], SECOND);
    g_assert_cmpint(wait, ==, 4 * SECOND);

    /* Once nobody has it open, a debt by the clock of an earlier boot is forgotten. */
    g_clear_pointer(&first, shared_rate_free);
    g_clear_pointer(&second, shared_rate_free);
    first = shared_rate_open(path, NULL);
    bytes = 10;
    g_assert_cmpint(shared_rate_book(first, &bytes, SECOND), ==, SECOND / 100);
    unlink(path);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/rate/no-limit", test_no_limit);
    g_test_add_func("/rate/the-first-bytes-are-paid-for-too", test_the_first_bytes_are_paid_for_too);
    g_test_add_func("/rate/connections-queue-up", test_connections_queue_up);
    g_test_add_func("/rate/slow-replies-do-not-lower-the-average", test_slow_replies_do_not_lower_the_average);
    g_test_add_func("/rate/a-long-pause-earns-one-second", test_a_long_pause_earns_one_second);
    g_test_add_func("/rate/processes-share-a-limit", test_processes_share_a_limit);
    return g_test_run();
}
