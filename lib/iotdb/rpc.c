#include "iotdb/rpc.h"

#include "iotdb/status.h"

#include <thrift/c_glib/thrift_application_exception.h>

/* Thrift registers each type on first use, without a lock. */
static void *register_types(G_GNUC_UNUSED void *unused)
{
    const GType types[] = {
        THRIFT_TYPE_TRANSPORT,    THRIFT_TYPE_PROTOCOL,      RPC_TYPE_THROWN,         RPC_TYPE_IOTDB_CLIENT,
        RPC_TYPE_STATUS,          RPC_TYPE_PROPERTIES,       RPC_TYPE_LOGIN_REQUEST,  RPC_TYPE_LOGIN_REPLY,
        RPC_TYPE_EXECUTE_REQUEST, RPC_TYPE_EXECUTE_REPLY,    RPC_TYPE_FETCH_REQUEST,  RPC_TYPE_FETCH_REPLY,
        RPC_TYPE_CLOSE_REQUEST,   RPC_TYPE_TRANSFER_REQUEST, RPC_TYPE_TRANSFER_REPLY,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        g_type_ensure(types[i]);
    return NULL;
}

void rpc_init(Rpc *rpc)
{
    static GOnce registered = G_ONCE_INIT;
    g_once(&registered, register_types, NULL);

    *rpc = (Rpc){ .transport = frame_transport_new() };
    rpc->protocol = guarded_protocol_new(rpc->transport);
    rpc->client =
        g_object_new(RPC_TYPE_IOTDB_CLIENT, "input_protocol", rpc->protocol, "output_protocol", rpc->protocol, NULL);
}

void rpc_clear(Rpc *rpc)
{
    g_clear_object(&rpc->client);
    g_clear_object(&rpc->protocol);
    g_clear_object(&rpc->transport);
}

static bool is_set(const RpcStatus *status)
{
    return status && status->__isset_code;
}

static bool read_reply(RpcIotdbIf *client, Call call, void *reply)
{
    RpcProperties *properties = reply;
    RpcLoginReply *login = reply;
    RpcExecuteReply *execute = reply;
    RpcFetchReply *fetch = reply;
    RpcTransferReply *transfer = reply;

    switch (call) {
    case CALL_PROPERTIES:
        return rpc_iotdb_client_recv_get_properties(client, &properties, NULL) && properties->version &&
               properties->precision;
    case CALL_LOGIN:
        return rpc_iotdb_client_recv_open_session(client, &login, NULL) && is_set(login->status);
    case CALL_STATEMENT_ID:
        return rpc_iotdb_client_recv_request_statement_id(client, reply, NULL);
    case CALL_EXECUTE:
        return rpc_iotdb_client_recv_execute_statement_v2(client, &execute, NULL) && is_set(execute->status);
    case CALL_FETCH:
        return rpc_iotdb_client_recv_fetch_results_v2(client, &fetch, NULL) && is_set(fetch->status);
    case CALL_TRANSFER:
        return rpc_iotdb_client_recv_pipe_transfer(client, &transfer, NULL) && is_set(transfer->status);
    }
    g_assert_not_reached();
}

static bool fail_broken(GError **error)
{
    return fail(error, PIPE_ERROR_DATA, "damaged reply: its Thrift structure is broken");
}

static bool fail_thrown(Rpc *rpc, Call call, GError **error)
{
    g_autoptr(RpcThrown) thrown = g_object_new(RPC_TYPE_THROWN, NULL);
    thrift_struct_read(THRIFT_STRUCT(thrown), rpc->protocol, NULL);
    if (!cursor_finished(&rpc->transport->in))
        return fail_broken(error);

    if (call == CALL_PROPERTIES && thrown->kind == THRIFT_APPLICATION_EXCEPTION_ERROR_UNKNOWN_METHOD) {
        if (rpc->transport->watch)
            rpc->transport->watch->hopeless = true;
        return fail(error, PIPE_ERROR_UNREACHABLE, "the peer is another Thrift service, not IoTDB's client port");
    }

    /* A server lets an exception escape as it shuts down, or runs out of memory. */
    bool passing = thrown->kind == THRIFT_APPLICATION_EXCEPTION_ERROR_INTERNAL_ERROR;
    g_autofree char *line = status_line(thrown->message);
    return fail(error, passing ? PIPE_ERROR_UNREACHABLE : PIPE_ERROR_DATA, "the call failed: %s", line);
}

bool rpc_parse(Rpc *rpc, Call call, void *reply, GError **error)
{
    Cursor start = rpc->transport->in;
    g_autofree char *method = NULL;
    ThriftMessageType type = T_REPLY;
    if (thrift_protocol_read_message_begin(rpc->protocol, &method, &type, &(gint32){ 0 }, NULL) < 0)
        return fail_broken(error);
    if (type == T_EXCEPTION)
        return fail_thrown(rpc, call, error);

    rpc->transport->in = start;
    bool read = read_reply(rpc->client, call, reply);
    if (!cursor_finished(&rpc->transport->in))
        return fail_broken(error);
    return read || fail(error, PIPE_ERROR_DATA, "damaged reply: it lacks a field, or answers another call");
}

bool rpc_receive(Rpc *rpc, Call call, void *reply, GError **error)
{
    for (; rpc->unwanted; rpc->unwanted--)
        if (!frame_transport_receive(rpc->transport, error))
            return false;
    if (frame_transport_receive(rpc->transport, error) && rpc_parse(rpc, call, reply, error))
        return true;
    g_clear_pointer(&rpc->transport->link, link_free);
    return false;
}

static void flatten(const RpcStatus *status, GArray *codes, GHashTable *seen, GString *text)
{
    g_array_append_val(codes, status->code);
    if (status->message && *status->message && g_hash_table_add(seen, status->message))
        g_string_append_printf(text, "%s%s", text->len ? "; " : "", status->message);
    for (size_t i = 0; i < status->parts->len; i++)
        flatten(status->parts->pdata[i], codes, seen, text);
}

char *rpc_status_flatten(const RpcStatus *status, GArray *codes)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GString *text = g_string_new(NULL);
    flatten(status, codes, seen, text);
    return g_string_free(text, FALSE);
}
