#include "iotdb/link.h"

#include "base/stop.h"
#include "iotdb/endpoint.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <unistd.h>

#define TRY_PLAIN "if the port is not set up for TLS, use iotdb://"

enum {
    LEAST_CONNECT_MS = 2000, /* for each of a host's addresses */
    KEEP_ALIVE_IDLE_SECONDS = 30,
    KEEP_ALIVE_INTERVAL_SECONDS = 10,
    VANISHED_AFTER_MS = 90000
};

struct Link {
    int fd;
    SSL *tls;
    Watch *watch;
    char *endpoint;
    bool timed_out; /* in its latest wait */
};

static bool await(Link *link, short events, int64_t timeout_ms, GError **error)
{
    struct pollfd fds[] = {
        { .fd = link->fd, .events = events },
        { .fd = link->watch->cancel_fd, .events = POLLIN },
        { .fd = link->watch->heeds_stop ? stop_fd() : -1, .events = POLLIN },
    };
    int64_t start = g_get_monotonic_time();
    link->timed_out = false;
    for (int64_t left = timeout_ms; left > 0; left = timeout_ms - (g_get_monotonic_time() - start) / 1000) {
        if (poll(fds, G_N_ELEMENTS(fds), (int)MIN(left, INT_MAX)) <= 0)
            continue;
        if (fds[2].revents && !stop_check(error))
            return false;
        if (!fds[1].revents)
            return true;
        link->watch->hopeless = true;
        return fail(error, PIPE_ERROR_UNREACHABLE, "cancelled");
    }
    link->timed_out = true;
    return fail(error, PIPE_ERROR_UNREACHABLE, "timed out after %g s", (double)timeout_ms / 1000);
}

/* `cause` is an errno, or 0 at the end of the input. */
static bool fail_cut(int cause, GError **error)
{
    if (!cause)
        return fail(error, PIPE_ERROR_UNREACHABLE, LINK_CLOSED);
    return fail(error, PIPE_ERROR_UNREACHABLE, "the connection was cut: %s", g_strerror(cause));
}

/* --- Connecting --- */

static void set_option(int fd, int level, int name, int value)
{
    setsockopt(fd, level, name, &value, sizeof value);
}

static void tune(int fd)
{
    set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, KEEP_ALIVE_IDLE_SECONDS);
    set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, KEEP_ALIVE_INTERVAL_SECONDS);
    set_option(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, VANISHED_AFTER_MS);
}

static bool connect_to(Link *link, const AddressInfo *answer, int64_t timeout_ms, GError **error)
{
    if (link->fd >= 0)
        close(link->fd);
    link->timed_out = false;
    link->fd = socket(answer->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    int cause = link->fd < 0 || connect(link->fd, answer->ai_addr, answer->ai_addrlen) != 0 ? errno : 0;
    if (cause == EINPROGRESS) {
        if (!await(link, POLLOUT, timeout_ms, error))
            return false;
        getsockopt(link->fd, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){ sizeof cause });
    }
    if (cause)
        return fail(error, PIPE_ERROR_UNREACHABLE, "%s", g_strerror(cause));

    tune(link->fd);
    link->endpoint = endpoint_name(answer);
    return true;
}

static bool connect_to_any(Link *link, const Node *node, GError **error)
{
    g_autoptr(AddressInfo) answers = endpoint_resolve(node, error);
    if (!answers)
        return false;
    int count = 1;
    for (const AddressInfo *answer = answers->ai_next; answer; answer = answer->ai_next)
        count++;

    for (const AddressInfo *answer = answers;; answer = answer->ai_next) {
        g_autoptr(GError) fault = NULL;
        if (connect_to(link, answer, MAX(LINK_SETUP_TIMEOUT_MS / count, LEAST_CONNECT_MS), &fault))
            return true;
        if (!answer->ai_next || fault->code != PIPE_ERROR_UNREACHABLE || link->watch->hopeless) {
            g_propagate_prefixed_error(error, g_steal_pointer(&fault), "cannot connect: ");
            return false;
        }
    }
}

/* --- TLS --- */

static int write_quietly(BIO *out, const char *data, int size)
{
    const Link *link = BIO_get_data(out);
    ssize_t sent = send(link->fd, data, (size_t)size, MSG_NOSIGNAL);
    BIO_clear_retry_flags(out);
    if (sent < 0 && errno == EAGAIN)
        BIO_set_retry_write(out);
    return (int)sent;
}

static long control_quietly(G_GNUC_UNUSED BIO *out, int command, G_GNUC_UNUSED long number, G_GNUC_UNUSED void *pointer)
{
    return command == BIO_CTRL_FLUSH;
}

/* OpenSSL's own socket writer raises SIGPIPE. */
static void *quiet_writer_new(G_GNUC_UNUSED void *unused)
{
    BIO_METHOD *method = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "quiet socket");
    BIO_meth_set_write(method, write_quietly);
    BIO_meth_set_ctrl(method, control_quietly);
    return method;
}

static bool fail_tls(Link *link, GError **error)
{
    unsigned long code = ERR_peek_error();
    int reason = ERR_GET_REASON(code);
    const char *text = ERR_reason_error_string(code);
    ERR_clear_error();

    if (reason == SSL_R_UNEXPECTED_EOF_WHILE_READING)
        return fail_cut(0, error);
    if (reason == SSL_R_TLSV13_ALERT_CERTIFICATE_REQUIRED || reason == SSL_R_SSLV3_ALERT_BAD_CERTIFICATE)
        return fail(error, PIPE_ERROR_DENIED, "the server asks for a client certificate, which tspipe cannot give");
    if (reason == SSL_R_WRONG_VERSION_NUMBER && !SSL_is_init_finished(link->tls))
        return fail(error, PIPE_ERROR_UNREACHABLE, "the peer answered with something other than TLS");
    return fail(error, PIPE_ERROR_UNREACHABLE, "%s", text ? text : "TLS failed");
}

/* After a TLS call gave `result`: waits until it is worth repeating, or fails. */
static bool await_tls(Link *link, int result, int64_t timeout_ms, GError **error)
{
    int cause = errno;
    switch (SSL_get_error(link->tls, result)) {
    case SSL_ERROR_WANT_READ:
        return await(link, POLLIN, timeout_ms, error);
    case SSL_ERROR_WANT_WRITE:
        return await(link, POLLOUT, timeout_ms, error);
    case SSL_ERROR_ZERO_RETURN:
        return fail_cut(0, error);
    case SSL_ERROR_SYSCALL:
        ERR_clear_error();
        return fail_cut(cause, error);
    default:
        return fail_tls(link, error);
    }
}

static bool explain_handshake(Link *link, const char *host, const GError *fault, GError **error)
{
    long verdict = SSL_get_verify_result(link->tls);
    if (verdict == X509_V_ERR_HOSTNAME_MISMATCH || verdict == X509_V_ERR_IP_ADDRESS_MISMATCH)
        return fail(error, PIPE_ERROR_DENIED, "the server's TLS certificate is not for the host name %s", host);
    if (verdict != X509_V_OK)
        return fail(error, PIPE_ERROR_DENIED, "the server's TLS certificate is not trusted: %s; check the trust store",
                    X509_verify_cert_error_string(verdict));

    /* A server that has spoken TLS before is only going down or coming up. */
    bool never_spoke = !link->watch->answered && SSL_get_state(link->tls) == TLS_ST_CW_CLNT_HELLO;
    if (fault->code != PIPE_ERROR_UNREACHABLE || link->watch->hopeless || !never_spoke)
        return fail(error, fault->code, "TLS handshake: %s", fault->message);
    link->watch->hopeless = !link->timed_out; /* silence may also be a server that is busy */
    return fail(error, fault->code, "TLS handshake: %s; " TRY_PLAIN, fault->message);
}

static void prepare_tls(Link *link, SSL_CTX *context)
{
    static GOnce writer = G_ONCE_INIT;
    BIO *out = BIO_new(g_once(&writer, quiet_writer_new, NULL));
    BIO_set_data(out, link);
    BIO_set_init(out, 1);
    link->tls = SSL_new(context);
    SSL_set_bio(link->tls, BIO_new_socket(link->fd, BIO_NOCLOSE), out);
    SSL_set_read_ahead(link->tls, 1);
    SSL_set_mode(link->tls, SSL_MODE_ENABLE_PARTIAL_WRITE);
}

static bool start_tls(Link *link, SSL_CTX *context, const char *host, GError **error)
{
    prepare_tls(link, context);
    g_autofree char *name = g_strndup(host, strcspn(host, "%"));
    bool named = g_hostname_is_ip_address(name)
                     ? X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(link->tls), name)
                     : SSL_set1_host(link->tls, name) && SSL_set_tlsext_host_name(link->tls, name);
    ERR_clear_error();
    if (!named)
        return fail(error, PIPE_ERROR_USAGE, "TLS cannot check the host name %s", host);

    g_autoptr(GError) fault = NULL;
    for (int result; (result = SSL_connect(link->tls)) != 1;)
        if (!await_tls(link, result, LINK_SETUP_TIMEOUT_MS, &fault))
            return explain_handshake(link, host, fault, error);
    return true;
}

/* --- Use --- */

Link *link_open(const Node *node, SSL_CTX *tls, Watch *watch, GError **error)
{
    g_autoptr(Link) link = g_new(Link, 1);
    *link = (Link){ .fd = -1, .watch = watch };
    if (!connect_to_any(link, node, error) || (tls && !start_tls(link, tls, node->host, error)))
        return NULL;
    return g_steal_pointer(&link);
}

Link *link_adopt(int fd, Watch *watch)
{
    Link *link = g_new(Link, 1);
    *link = (Link){ .fd = fd, .watch = watch };
    tune(fd);
    return link;
}

bool link_accept_tls(Link *link, SSL_CTX *tls, GError **error)
{
    prepare_tls(link, tls);
    for (int result; (result = SSL_accept(link->tls)) != 1;)
        if (!await_tls(link, result, LINK_SETUP_TIMEOUT_MS, error))
            return fail_within(error, "TLS handshake");
    return true;
}

void link_free(Link *link)
{
    if (link->tls) {
        if (SSL_is_init_finished(link->tls))
            SSL_shutdown(link->tls); /* or the server logs an error */
        SSL_free(link->tls);
        ERR_clear_error();
    }
    if (link->fd >= 0)
        close(link->fd);
    g_free(link->endpoint);
    g_free(link);
}

const char *link_endpoint(const Link *link)
{
    return link->endpoint;
}

/* Sends some bytes, or waits and sends none. */
static bool send_some(Link *link, struct iovec *parts, size_t count, size_t *sent, int64_t timeout_ms, GError **error)
{
    if (link->tls)
        return SSL_write_ex(link->tls, parts->iov_base, parts->iov_len, sent) || await_tls(link, 0, timeout_ms, error);

    ssize_t size = sendmsg(link->fd, &(struct msghdr){ .msg_iov = parts, .msg_iovlen = count }, MSG_NOSIGNAL);
    if (size < 0)
        return errno == EAGAIN ? await(link, POLLOUT, timeout_ms, error) : fail_cut(errno, error);
    *sent = (size_t)size;
    return true;
}

bool link_send(Link *link, struct iovec *parts, size_t count, int64_t timeout_ms, GError **error)
{
    for (size_t sent = 0;;) {
        for (; count && sent >= parts->iov_len; parts++, count--)
            sent -= parts->iov_len;
        if (!count)
            return true;
        parts->iov_base = (char *)parts->iov_base + sent;
        parts->iov_len -= sent;
        sent = 0;
        if (!send_some(link, parts, count, &sent, timeout_ms, error))
            return false;
    }
}

bool link_receive(Link *link, void *buffer, size_t size, size_t *got, int64_t timeout_ms, GError **error)
{
    if (link->tls) {
        while (!SSL_read_ex(link->tls, buffer, size, got))
            if (!await_tls(link, 0, timeout_ms, error))
                return false;
        return true;
    }

    ssize_t received;
    while ((received = recv(link->fd, buffer, size, 0)) < 0 && errno == EAGAIN)
        if (!await(link, POLLIN, timeout_ms, error))
            return false;
    if (received <= 0)
        return fail_cut(received ? errno : 0, error);
    *got = (size_t)received;
    return true;
}
