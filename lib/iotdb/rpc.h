/* The generated client on our transport and protocol. A call is one of its rpc_iotdb_client_send_*() functions, then
 * rpc_receive(). */
#pragma once

#include "iotdb/protocol.h"

#include <rpc_iotdb.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(RpcThrown, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RpcProperties, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RpcLoginRequest, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RpcLoginReply, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RpcExecuteRequest, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RpcExecuteReply, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RpcFetchRequest, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RpcFetchReply, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RpcCloseRequest, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RpcTransferRequest, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RpcTransferReply, g_object_unref)

typedef struct {
    FrameTransport *transport;
    ThriftProtocol *protocol;
    RpcIotdbIf *client;
    size_t unwanted; /* replies on their way that nobody waits for */
} Rpc;

/* The calls whose replies are read, and what each is read into. */
typedef enum {
    CALL_PROPERTIES,   /* RpcProperties */
    CALL_LOGIN,        /* RpcLoginReply */
    CALL_STATEMENT_ID, /* gint64 */
    CALL_EXECUTE,      /* RpcExecuteReply */
    CALL_FETCH,        /* RpcFetchReply */
    CALL_TRANSFER      /* RpcTransferReply */
} Call;

void rpc_init(Rpc *rpc);
void rpc_clear(Rpc *rpc);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rpc, rpc_clear)

/* Binary fields of `reply` point into the transport's reply. Any failure drops the link. */
bool rpc_receive(Rpc *rpc, Call call, void *reply, GError **error);

/* The second half of that: parses the transport's reply. What must be in a reply is checked too. */
bool rpc_parse(Rpc *rpc, Call call, void *reply, GError **error);

/* Adds the codes of `status` at any depth to `codes` (of int32_t), and returns its distinct messages, joined. */
char *rpc_status_flatten(const RpcStatus *status, GArray *codes);
