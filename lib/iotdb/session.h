/* The inside of a Connection, for this folder alone. */
#pragma once

#include "iotdb/connection.h"
#include "iotdb/rpc.h"

/* What it takes to log in. It does not change, so threads share it. */
typedef struct {
    Address *address;
    char *password;
    SSL_CTX *tls; /* NULL for plain text */
    int64_t timeout_ms;
} Login;

const Login *server_login(const Server *server);

struct Connection {
    Rpc rpc;
    const Login *login;
    size_t node;
    char *name; /* for messages: the address, and the node if it has several */
    char *endpoint;
    uint64_t serial;
    RpcProperties *properties;
    Connection *tables; /* see connection_tables(); NULL until it is used */

    gint64 session, statement;
    size_t statement_uses, open_queries;
    int32_t last_status; /* the code that connection_check() saw last */
};

typedef enum {
    DIALECT_TREE,
    DIALECT_TABLE
} Dialect;

/* Connects to one node and logs in, once. `login` and `watch` must outlive the connection, which is counted. */
Connection *connection_open(const Login *login, size_t node, Dialect dialect, Watch *watch, GError **error);
Connection *connection_ref(Connection *connection);
void connection_unref(Connection *connection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Connection, connection_unref)

/* Connects without logging in, which is enough for connection_ping(). */
Connection *connection_dial(const Login *login, size_t node, Watch *watch, int64_t timeout_ms, GError **error);

/* Asks for the node's properties. */
bool connection_ping(Connection *connection, GError **error);

/* A build from source may not know its version, and is taken for a recent one. */
int connection_major_version(const Connection *connection);

/* Whether another call can be made on it. */
bool connection_is_sound(const Connection *connection);

/* Ends a call: receives its reply if the request was `sent`, and puts the server's name before any error. */
bool connection_finish(Connection *connection, bool sent, Call call, void *reply, GError **error);

/* As status_check(), going by the worst of the sub-statuses where there are some. */
bool connection_check(Connection *connection, const RpcStatus *status, GError **error);

/* Makes `statement` ready for one more use. */
bool connection_use_statement(Connection *connection, GError **error);

/* Frees an unfinished query at the server, without waiting. */
void connection_close_query(Connection *connection, int64_t query);
