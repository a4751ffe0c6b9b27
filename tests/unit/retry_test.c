#include "base/cursor.h"
#include "base/stop.h"
#include "iotdb/query.h"
#include "mock_reply.h"

#include <arpa/inet.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

/* Besides status codes, a script may hold these. */
enum {
    END = 0,
    CUT = -1,
    SILENCE = -2,
    GARBAGE = -3,
    CANCEL = -4,    /* cancels `client`, then stays silent */
    STOP_FIRST = -5 /* raises SIGTERM, then succeeds */
};

/* A server on loopback that takes one connection at a time, and answers calls of `method` by `script`. Its last step
 * repeats. It knows no SHOW statement, and any other gives the rows 1 and 2. */
typedef struct {
    const char *method, *precision;
    int script[4];
    Server *_Atomic client;

    int listener;
    uint16_t port;
    GThread *thread;
    atomic_int connections, calls, logins;
} Mock;

static void put_answer(const Mock *mock, GByteArray *out, const char *method, bool show)
{
    if (g_str_equal(method, "getProperties")) {
        put_string_field(out, 1, "2.0.12");
        put_string_field(out, 3, mock->precision ? mock->precision : "ms");
    } else if (g_str_equal(method, "executeStatementV2") && !show) {
        put_open_query(out);
    } else if (g_str_equal(method, "fetchResultsV2")) {
        put_status_field(out, 200, "");
        put_blocks_field(out, 6, 2);
        put_field(out, T_BOOL, 7);
        put_u8(out, 0);
    } else {
        put_status_field(out, show ? 700 : 200, "");
    }
}

static int next_step(Mock *mock)
{
    size_t step = (size_t)mock->calls++;
    size_t last = 0;
    while (last < step && last + 1 < G_N_ELEMENTS(mock->script) && mock->script[last + 1] != END)
        last++;
    return mock->script[last];
}

static bool answer(Mock *mock, int fd, Bytes request)
{
    Cursor in = cursor_over(request);
    cursor_i32(&in);
    g_autofree char *method = cursor_sized_name(&in);
    mock->logins += g_str_equal(method, "openSession");

    int step = g_strcmp0(method, mock->method) == 0 ? next_step(mock) : 200;
    if (step == CANCEL)
        server_cancel(mock->client);
    if (step == STOP_FIRST) {
        g_assert_cmpint(raise(SIGTERM), ==, 0);
        g_usleep(G_USEC_PER_SEC / 20); /* lets a client that heeds it leave first */
    }
    if (step == CUT || step == SILENCE || step == CANCEL)
        return step != CUT;
    if (step == GARBAGE)
        return send(fd, "HTTP/1.1 400\r\n", 14, MSG_NOSIGNAL) > 0;

    g_autoptr(GByteArray) reply = reply_begin(method);
    if (step > 200)
        put_status_field(reply, step, "scripted");
    else
        put_answer(mock, reply, method, memmem(request.data, request.size, "SHOW", 4));
    g_autoptr(GByteArray) frame = g_byte_array_new();
    put_sized_bytes(frame, reply_end(reply));
    return send(fd, frame->data, frame->len, MSG_NOSIGNAL) > 0;
}

static void *serve(void *data)
{
    Mock *mock = data;
    for (int fd; (fd = accept(mock->listener, NULL, NULL)) >= 0; close(fd)) {
        mock->connections++;
        uint8_t request[1024];
        while (recv(fd, request, 4, MSG_WAITALL) == 4) {
            ssize_t size = recv(fd, request, MIN(load_be32(request), sizeof request), MSG_WAITALL);
            if (size <= 0 || !answer(mock, fd, (Bytes){ request, (size_t)size }))
                break;
        }
    }
    return NULL;
}

static void mock_start(Mock *mock)
{
    struct sockaddr_in address = { .sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
    mock->listener = socket(AF_INET, SOCK_STREAM, 0);
    g_assert_no_errno(bind(mock->listener, (struct sockaddr *)&address, sizeof address));
    g_assert_no_errno(listen(mock->listener, 8));
    g_assert_no_errno(getsockname(mock->listener, (struct sockaddr *)&address, &(socklen_t){ sizeof address }));
    mock->port = ntohs(address.sin_port);
    mock->thread = g_thread_new("mock", serve, mock);
}

static void mock_stop(Mock *mock)
{
    shutdown(mock->listener, SHUT_RDWR);
    g_thread_join(mock->thread);
    close(mock->listener);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Mock, mock_stop)

static Server *open_mocks(Mock *first, Mock *second, ConnectOptions options, GError **error)
{
    g_autoptr(GString) text = g_string_new("iotdb://");
    mock_start(first);
    g_string_append_printf(text, "127.0.0.1:%u", first->port);
    if (second) {
        mock_start(second);
        g_string_append_printf(text, ",127.0.0.1:%u", second->port);
    }
    g_autoptr(Address) address = address_parse(text->str, NULL);
    return server_open(address, &options, error);
}

static bool read_both_rows(Connection *connection, G_GNUC_UNUSED void *context, GError **error)
{
    g_autoptr(Query) query = query_open(connection, "SELECT v FROM root.d", error);
    const ResultBlock *block = NULL;
    for (int64_t next = 1; query && query_next(query, &block, error); next++) {
        g_assert_cmpint(block ? block->times[0] : 3, ==, next);
        if (!block) {
            g_assert_cmpint(next, ==, 3);
            return true;
        }
    }
    return false;
}

/* Opens and reads; gives the error, if any. */
static GError *run(Mock *first, Mock *second, ConnectOptions options)
{
    GError *error = NULL;
    g_autoptr(Server) server = open_mocks(first, second, options, &error);
    first->client = server;
    bool done = server && server_run(server, read_both_rows, NULL, &error);
    g_assert_true(done == !error);
    return error;
}

static const ConnectOptions for_ever = { .retry_seconds = INFINITY };

static void test_a_passing_refusal_keeps_the_connection(void)
{
    g_auto(Mock) mock = { .method = "fetchResultsV2", .script = { 715, 719, 200 } };
    g_assert_null(run(&mock, NULL, for_ever));
    g_assert_cmpint(mock.calls, ==, 3);
    g_assert_cmpint(mock.connections, ==, 1);
}

static void test_a_cut_or_a_lost_session_logs_in_again(void)
{
    g_auto(Mock) mock = { .method = "fetchResultsV2", .script = { CUT, 802, 200 } };
    g_assert_null(run(&mock, NULL, for_ever));
    g_assert_cmpint(mock.logins, ==, 3);
}

static void test_silence_times_out(void)
{
    g_auto(Mock) mock = { .method = "fetchResultsV2", .script = { SILENCE, 200 } };
    g_assert_null(run(&mock, NULL, (ConnectOptions){ .timeout_ms = 200, .retry_seconds = INFINITY }));
    g_assert_cmpint(mock.calls, >=, 2);
}

static void test_lasting_faults_are_not_retried(void)
{
    static const struct {
        const char *method;
        int step, status, logins;
    } cases[] = {
        { "getProperties", GARBAGE, PIPE_ERROR_UNREACHABLE, 0 },
        { "openSession", 801, PIPE_ERROR_DENIED, 1 },
        { "fetchResultsV2", 803, PIPE_ERROR_DENIED, 1 },
        { "fetchResultsV2", 724, PIPE_ERROR_DATA, 1 },
        { "fetchResultsV2", GARBAGE, PIPE_ERROR_DATA, 1 },
        { "fetchResultsV2", CANCEL, PIPE_ERROR_UNREACHABLE, 1 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Mock) mock = { .method = cases[i].method, .script = { cases[i].step, 200 } };
        g_autoptr(GError) error = run(&mock, NULL, for_ever);
        g_assert_error(error, PIPE_ERROR, cases[i].status);
        g_assert_true(g_str_has_prefix(error->message, "iotdb://127.0.0.1:"));
        g_assert_cmpint(mock.calls, ==, 1);
        g_assert_cmpint(mock.logins, ==, cases[i].logins);
    }
}

static void test_it_gives_up_and_says_after_how_long(void)
{
    g_auto(Mock) mock = { .method = "fetchResultsV2", .script = { 600 } };
    g_autoptr(GError) error = run(&mock, NULL, (ConnectOptions){ .retry_seconds = 0.1 });
    g_assert_error(error, PIPE_ERROR, PIPE_ERROR_UNREACHABLE);
    g_assert_true(g_pattern_match_simple("*: scripted (status 600); gave up after * tries in * s", error->message));
}

static void test_every_node_is_tried_even_without_retries(void)
{
    g_auto(Mock) first = { .method = "fetchResultsV2", .script = { 600 } };
    g_auto(Mock) second = { 0 };
    g_assert_null(run(&first, &second, (ConnectOptions){ 0 }));
    g_assert_cmpint(second.logins, ==, 1);
}

static void test_a_node_of_another_precision_is_refused(void)
{
    g_auto(Mock) first = { .method = "fetchResultsV2", .script = { CUT } };
    g_auto(Mock) second = { .precision = "ns" };
    g_autoptr(GError) error = run(&first, &second, for_ever);
    g_assert_error(error, PIPE_ERROR, PIPE_ERROR_DATA);
    g_assert_nonnull(strstr(error->message, "precision"));
}

static void test_a_clone_finishes_its_call_after_a_stop(void)
{
    if (!g_test_subprocess()) { /* a stop cannot be taken back */
        g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
        g_test_trap_assert_passed();
        return;
    }
    stop_on_signals();
    g_auto(Mock) first = { .method = "fetchResultsV2", .script = { SILENCE } };
    g_auto(Mock) second = { .method = "fetchResultsV2", .script = { STOP_FIRST, 719, 200 } };
    g_autoptr(Server) server = open_mocks(&first, &second, for_ever, NULL);
    g_autoptr(Server) clone = server_clone(server, 1);
    g_assert_true(server_run(clone, read_both_rows, NULL, NULL));

    Server *both[] = { clone, server };
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_false(server_run(both[i], read_both_rows, NULL, &error));
        g_assert_error(error, PIPE_ERROR, PIPE_ERROR_SIGNAL + SIGTERM);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/retry/a-passing-refusal-keeps-the-connection", test_a_passing_refusal_keeps_the_connection);
    g_test_add_func("/retry/a-cut-or-a-lost-session-logs-in-again", test_a_cut_or_a_lost_session_logs_in_again);
    g_test_add_func("/retry/silence-times-out", test_silence_times_out);
    g_test_add_func("/retry/lasting-faults-are-not-retried", test_lasting_faults_are_not_retried);
    g_test_add_func("/retry/it-gives-up-and-says-after-how-long", test_it_gives_up_and_says_after_how_long);
    g_test_add_func("/retry/every-node-is-tried-even-without-retries", test_every_node_is_tried_even_without_retries);
    g_test_add_func("/retry/a-node-of-another-precision-is-refused", test_a_node_of_another_precision_is_refused);
    g_test_add_func("/retry/a-clone-finishes-its-call-after-a-stop", test_a_clone_finishes_its_call_after_a_stop);
    return g_test_run();
}
