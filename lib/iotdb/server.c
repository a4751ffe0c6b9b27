#include "iotdb/server.h"

#include "base/notice.h"
#include "base/stop.h"
#include "iotdb/facts.h"
#include "iotdb/session.h"
#include "iotdb/trust.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define RETRY_SECONDS 60.0
#define FIRST_CONTACT_SECONDS 3.0
#define FIRST_PAUSE_SECONDS 0.05
#define LONGEST_PAUSE_SECONDS 2.0

/* What a Server shares with its clones. It does not change once the first is open. */
typedef struct {
    Login login;
    double retry_seconds;
    ServerFacts facts;
} Cluster;

/* The fault being retried; all zero while there is none. */
typedef struct {
    int64_t since;
    size_t failures;
    double pause;
} Fault;

struct Server {
    Cluster *cluster;
    Watch watch;
    size_t node;
    Connection *connection; /* or NULL */
    Fault fault;
};

static void cluster_clear(void *data)
{
    Cluster *cluster = data;
    address_free(cluster->login.address);
    g_free(cluster->login.password);
    SSL_CTX_free(cluster->login.tls);
    facts_clear(&cluster->facts);
}

static size_t node_count(const Server *server)
{
    return server->cluster->login.address->nodes->len;
}

static bool set_up(Cluster *cluster, const Address *address, const ConnectOptions *options, GError **error)
{
    Login *login = &cluster->login;
    login->address = address_copy(address);
    login->timeout_ms = options->timeout_ms > 0 ? options->timeout_ms : CONNECT_DEFAULT_TIMEOUT_MS;
    cluster->retry_seconds = options->retry_seconds;

    if (!options->password && !g_str_equal(address->user, "root"))
        return fail(error, PIPE_ERROR_DENIED, "%s: no password for %s: give a password file or set IOTDB_PASSWORD",
                    address->text, address->user);
    login->password = g_strdup(options->password ? options->password : "root");

    if (options->trust_store && !address->tls)
        return fail(error, PIPE_ERROR_USAGE,
                    "%s: a trust store is given, but this is plain text; use iotdbs:// for TLS", address->text);
    if (address->tls)
        login->tls = trust_context_new(options->trust_store, options->trust_store_password, error);
    return !address->tls || login->tls;
}

static Server *server_new(Cluster *cluster)
{
    Server *server = g_new0(Server, 1);
    server->cluster = cluster;
    server->watch.cancel_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK); /* if this fails, so will socket() */
    return server;
}

static bool learn_facts(Connection *connection, void *context, GError **error)
{
    if (facts_learn(connection, context, error))
        return true;
    facts_clear(context);
    return false;
}

Server *server_open(const Address *address, const ConnectOptions *options, GError **error)
{
    g_autoptr(Server) server = server_new(g_atomic_rc_box_new0(Cluster));
    server->watch.heeds_stop = true;
    if (!set_up(server->cluster, address, options, error) ||
        !server_run(server, learn_facts, &server->cluster->facts, error))
        return NULL;
    return g_steal_pointer(&server);
}

Server *server_clone(const Server *server, size_t preferred)
{
    Server *clone = server_new(g_atomic_rc_box_acquire(server->cluster));
    clone->watch.answered = true;
    clone->node = preferred % node_count(server);
    return clone;
}

void server_free(Server *server)
{
    if (!server)
        return;
    g_clear_pointer(&server->connection, connection_unref);
    if (server->watch.cancel_fd >= 0)
        close(server->watch.cancel_fd);
    g_atomic_rc_box_release_full(server->cluster, cluster_clear);
    g_free(server);
}

const char *server_name(const Server *server)
{
    return server->cluster->login.address->text;
}

const ServerFacts *server_facts(const Server *server)
{
    return &server->cluster->facts;
}

const Login *server_login(const Server *server)
{
    return &server->cluster->login;
}

void server_note_progress(Server *server)
{
    server->fault = (Fault){ 0 };
}

void server_cancel(Server *server)
{
    eventfd_write(server->watch.cancel_fd, 1);
}

static bool ensure_connection(Server *server, GError **error)
{
    if (server->connection && connection_is_sound(server->connection))
        return true;
    g_clear_pointer(&server->connection, connection_unref);

    const Cluster *cluster = server->cluster;
    g_autoptr(Connection) connection =
        connection_open(&cluster->login, server->node, DIALECT_TREE, &server->watch, error);
    if (!connection || (cluster->facts.version && !facts_confirm(connection, &cluster->facts, error)))
        return false;
    server->connection = g_steal_pointer(&connection);
    return true;
}

static bool try_once(Server *server, ServerAttempt attempt, void *context, GError **error)
{
    int64_t start = g_get_monotonic_time();
    if (!ensure_connection(server, error)) {
        server->fault.since = server->fault.since ? server->fault.since : start;
        return false;
    }
    /* The attempt may call server_run() itself, which may replace the connection. */
    g_autoptr(Connection) connection = connection_ref(server->connection);
    return attempt(connection, context, error);
}

static double allowed_seconds(const Server *server)
{
    if (server->cluster->retry_seconds >= 0)
        return server->cluster->retry_seconds;
    return server->watch.answered ? RETRY_SECONDS : FIRST_CONTACT_SECONDS;
}

static bool pause_for(const Server *server, double seconds, GError **error)
{
    struct pollfd fds[] = { { .fd = server->watch.cancel_fd, .events = POLLIN },
                            { .fd = stop_fd(), .events = POLLIN } };
    poll(fds, G_N_ELEMENTS(fds), seconds > 0 ? (int)(seconds * 1000) + 1 : 0);
    return stop_check(error) &&
           (!fds[0].revents || fail(error, PIPE_ERROR_UNREACHABLE, "%s: cancelled", server_name(server)));
}

/* Moves on to the next node, pausing once all have failed. False if it is time to give up. */
static bool prepare_retry(Server *server, const GError *cause, GError **error)
{
    Fault *fault = &server->fault;
    int64_t now = g_get_monotonic_time();
    fault->since = fault->since ? fault->since : now;
    double lasted = (double)(now - fault->since) / G_USEC_PER_SEC;
    double left = allowed_seconds(server) - lasted;
    bool round_over = ++fault->failures % node_count(server) == 0;

    if (left <= 0 && fault->failures == 1 && round_over)
        return fail(error, PIPE_ERROR_UNREACHABLE, "%s", cause->message);
    if (left <= 0 && fault->failures >= node_count(server))
        return fail(error, PIPE_ERROR_UNREACHABLE, "%s; gave up after %zu tries in %.1f s", cause->message,
                    fault->failures, lasted);
    if (!pause_for(server, 0, error))
        return false;
    notice(NOTICE_RETRY, "%s", cause->message);

    if (node_count(server) > 1) {
        g_clear_pointer(&server->connection, connection_unref);
        server->node = (server->node + 1) % node_count(server);
    }
    if (!round_over)
        return true;
    fault->pause = CLAMP(2 * fault->pause, FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS);
    double jittered = fault->pause * g_random_double_range(0.7, 1);
    return pause_for(server, MIN(jittered, left), error);
}

bool server_run(Server *server, ServerAttempt attempt, void *context, GError **error)
{
    Fault outer = server->fault;
    server->fault = (Fault){ 0 };

    bool done = false;
    for (bool again = true; again;) {
        g_autoptr(GError) cause = NULL;
        server->watch.hopeless = false;
        done = try_once(server, attempt, context, &cause);
        again = !done && g_error_matches(cause, PIPE_ERROR, PIPE_ERROR_UNREACHABLE) && !server->watch.hopeless;
        if (again)
            again = prepare_retry(server, cause, error);
        else if (!done)
            g_propagate_error(error, g_steal_pointer(&cause));
    }
    server->fault = outer;
    return done;
}
