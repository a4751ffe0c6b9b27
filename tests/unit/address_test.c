#include "iotdb/address.h"

#include <string.h>

static void assert_node(const Address *address, size_t index, const char *host, int port)
{
    g_assert_cmpstr(g_array_index(address->nodes, Node, index).host, ==, host);
    g_assert_cmpint(g_array_index(address->nodes, Node, index).port, ==, port);
}

static void test_defaults(void)
{
    g_autoptr(Address) address = address_parse("iotdb://plant/", NULL);
    g_assert_false(address->tls);
    g_assert_cmpstr(address->user, ==, "root");
    g_assert_cmpuint(address->nodes->len, ==, 1);
    assert_node(address, 0, "plant", 6667);
}

static void test_every_part(void)
{
    g_autoptr(Address) parsed =
        address_parse("iotdbs://ann%40site@a.example:1,[::1]:65535,[fe80::1%eth0],10.0.0.2", NULL);
    g_autoptr(Address) address = address_copy(parsed);
    g_assert_true(address->tls);
    g_assert_cmpstr(address->user, ==, "ann@site");
    g_assert_cmpuint(address->nodes->len, ==, 4);
    assert_node(address, 0, "a.example", 1);
    assert_node(address, 1, "::1", 65535);
    assert_node(address, 2, "fe80::1%eth0", 6667);
    assert_node(address, 3, "10.0.0.2", 6667);
}

static void test_refusals_name_the_cause_and_no_secret(void)
{
    static const char *const cases[][2] = {
        { "http://host", "iotdbs://" },
        { "iotdb://", "missing host" },
        { "iotdb://a,", "missing host" },
        { "iotdb://:6667", "missing host" },
        { "iotdb://a b", "bad host" },
        { "iotdb://[::1", "bad host" },
        { "iotdb://[name]", "bad host" },
        { "iotdb://::1", "brackets" },
        { "iotdb://a:0", "port" },
        { "iotdb://a:65536", "port" },
        { "iotdb://a:", "port" },
        { "iotdb://[::1]6667", "port" },
        { "iotdb://@a", "user" },
        { "iotdb://root:secret", "port" },
        { "iotdb://root:secret@a", "password" },
        { "iotdb://root:x@secret/@a", "password" },
        { "iotdb://a?password=secret", "parameters" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_test_message("%s", cases[i][0]);
        g_assert_null(address_parse(cases[i][0], &error));
        g_assert_error(error, PIPE_ERROR, PIPE_ERROR_USAGE);
        g_assert_nonnull(strstr(error->message, cases[i][1]));
        g_assert_null(strstr(error->message, "secret"));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/address/defaults", test_defaults);
    g_test_add_func("/address/every-part", test_every_part);
    g_test_add_func("/address/refusals-name-the-cause-and-no-secret", test_refusals_name_the_cause_and_no_secret);
    return g_test_run();
}
