/* A TCP connection, plain or under TLS, on which no wait is endless and no write raises SIGPIPE. */
#pragma once

#include "base/bytes.h"
#include "iotdb/address.h"

#include <openssl/types.h>
#include <sys/uio.h>

#define LINK_SETUP_TIMEOUT_MS 10000                    /* to connect, to shake hands, and for each step of a login */
#define LINK_CLOSED "the server closed the connection" /* how the error for that ends */

/* What the links of one Server share with its retries. */
typedef struct {
    int cancel_fd;   /* readable once every wait is to end */
    bool heeds_stop; /* whether a stop ends a wait too */
    bool answered;   /* an IoTDB has answered at this address */
    bool hopeless;   /* set with a PIPE_ERROR_UNREACHABLE that no retry will cure */
} Watch;

typedef struct Link Link;

/* Tries each of the node's addresses. With `tls`, the peer is verified before this returns. `watch` must outlive it. */
Link *link_open(const Node *node, SSL_CTX *tls, Watch *watch, GError **error);

/* The serving end: takes over a connection that was accepted, and does not block. TLS is begun in a second step. */
Link *link_adopt(int fd, Watch *watch);
bool link_accept_tls(Link *link, SSL_CTX *tls, GError **error);

void link_free(Link *link);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Link, link_free)

const char *link_endpoint(const Link *link);

/* A time-out bounds silence, not the whole transfer. Sending uses `parts` up. Receiving gives at least one byte. */
bool link_send(Link *link, struct iovec *parts, size_t count, int64_t timeout_ms, GError **error);
bool link_receive(Link *link, void *buffer, size_t size, size_t *got, int64_t timeout_ms, GError **error);
