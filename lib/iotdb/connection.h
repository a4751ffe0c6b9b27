/* One socket to one node, which carries a SQL session and pipe requests. */
#pragma once

#include "base/bytes.h"
#include "iotdb/server.h"

/* What its errors start with: the server's name, and the node if there are several. */
const char *connection_name(const Connection *connection);

/* Differs for each connection that this process has made, so a caller can tell whether it has shaken hands on it. */
uint64_t connection_serial(const Connection *connection);

/* The login, which a pipe handshake repeats. */
const char *connection_user(const Connection *connection);
const char *connection_password(const Connection *connection);

typedef struct {
    int32_t code;
    GArray *codes; /* of int32_t: `code`, then those of the sub-statuses at any depth */
    char *message; /* the distinct messages at any depth, joined; never NULL */
    GBytes *body;  /* or NULL */
} PipeReply;

void pipe_reply_clear(PipeReply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PipeReply, pipe_reply_clear)

/* One pipeTransfer call. It fails only if no reply came; the caller judges the status (iotdb/status.h).
 * `reply` is overwritten. A request over the frame limit is PIPE_ERROR_DATA, and is not sent. */
bool connection_transfer(Connection *connection, int16_t type, Bytes body, PipeReply *reply, GError **error);
