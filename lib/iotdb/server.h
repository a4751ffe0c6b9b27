/* A cluster as one thread talks to it: a connection to one of its nodes, made again after a fault. */
#pragma once

#include "base/time.h"
#include "iotdb/address.h"

typedef struct Server Server;
typedef struct Connection Connection;

typedef struct {
    char *version; /* "2.0.12" */
    int major;
    Precision precision;
    Partitioning partitioning; /* in that precision */
    bool partitioning_assumed; /* the login may not know it, so it is the default */
    bool replicated;           /* it keeps several copies of its data, as far as the login may know */
    size_t frame_limit;        /* the longest request that it takes */
    char *cluster_id;          /* NULL if the login may not know it */
    GStrv endpoints;           /* of the address's nodes, as endpoint_name() names them */
} ServerFacts;

/* Connects, logs in and learns the facts, with retries. It copies what it needs of the arguments. */
Server *server_open(const Address *address, const ConnectOptions *options, GError **error);

/* The same cluster for another thread. It connects on first use, to the node `preferred` (modulo their number) if
 * that answers. A stop ends its retries but not its waits, so that a request in flight is finished. */
Server *server_clone(const Server *server, size_t preferred);

void server_free(Server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Server, server_free)

const char *server_name(const Server *server);
const ServerFacts *server_facts(const Server *server);

/* Runs `attempt` on a logged-in connection until it succeeds. After a PIPE_ERROR_UNREACHABLE, which is how a cut link,
 * a time-out and every passing refusal are reported, it gives a NOTICE_RETRY and runs it again on the next node,
 * backing off after each round, until the fault has lasted `retry_seconds` or a stop is asked for. With one node, a
 * connection that is still sound is used again. Any other error, and a peer that is no IoTDB, end it at once.
 * A node of another cluster or precision is refused. Errors from the server start with its name. */
typedef bool (*ServerAttempt)(Connection *connection, void *context, GError **error);
bool server_run(Server *server, ServerAttempt attempt, void *context, GError **error);

/* Called from an attempt that got somewhere, so that its next fault starts the clock and the back-off afresh. */
void server_note_progress(Server *server);

/* Gives up retries, and any wait for a reply, from another thread. */
void server_cancel(Server *server);
