/* Where a server is, and how to reach it. */
#pragma once

#include "base/error.h"

#include <stdint.h>

#define ADDRESS_DEFAULT_PORT 6667
#define CONNECT_DEFAULT_TIMEOUT_MS 900000
#define RETRY_DEFAULT (-1.0) /* 60 seconds, but only 3 while the server has never answered */

typedef struct {
    char *host;
    uint16_t port;
} Node;

/* iotdb://[user@]host[:port][,host:port...], or iotdbs:// for TLS. */
typedef struct {
    bool tls;
    char *user;
    GArray *nodes; /* of Node; at least one */
    char *text;    /* for messages */
} Address;

typedef struct {
    const char *password;    /* NULL: "root" for the user root, and an error for any other */
    const char *trust_store; /* a PEM, PKCS12 or JKS file; NULL: the system's authorities */
    const char *trust_store_password;
    int64_t timeout_ms;   /* for a reply */
    double retry_seconds; /* how long one fault may last; RETRY_DEFAULT, or INFINITY for ever */
} ConnectOptions;

/* Whether `text` has one of the two schemes. */
bool address_is_server(const char *text);

/* Errors are PIPE_ERROR_USAGE. A password in the address is refused, and not repeated in the message. */
Address *address_parse(const char *text, GError **error);
Address *address_copy(const Address *address);
void address_free(Address *address);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Address, address_free)
