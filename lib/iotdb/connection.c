#include "iotdb/session.h"

#include "iotdb/status.h"

#include <stdatomic.h>

enum {
    SESSION_PROTOCOL_VERSION = 2,
    PIPE_REQUEST_VERSION = 1,
    STATEMENT_USES = 4096 /* older servers remember each query until its statement is closed */
};

bool connection_finish(Connection *connection, bool sent, Call call, void *reply, GError **error)
{
    return (sent && rpc_receive(&connection->rpc, call, reply, error)) || fail_within(error, "%s", connection->name);
}

bool connection_check(Connection *connection, const RpcStatus *status, GError **error)
{
    connection->last_status = status->code;
    if (status->code == STATUS_CODE_SUCCESS)
        return true;

    g_autoptr(GArray) codes = g_array_new(FALSE, FALSE, sizeof(int32_t));
    g_autofree char *message = rpc_status_flatten(status, codes);
    int32_t code = status->code;
    StatusKind worst = STATUS_DONE;
    for (size_t i = 0; status->code == STATUS_CODE_MULTIPLE && i < status->parts->len; i++) {
        const RpcStatus *part = status->parts->pdata[i];
        StatusKind kind = status_kind(part->code, part->message);
        code = kind > worst ? part->code : code;
        worst = MAX(worst, kind);
    }
    if (code == STATUS_CODE_NOT_LOGGED_IN)
        g_clear_pointer(&connection->rpc.transport->link, link_free);
    return status_check(connection->name, code, message, error);
}

bool connection_ping(Connection *connection, GError **error)
{
    g_clear_object(&connection->properties);
    connection->properties = g_object_new(RPC_TYPE_PROPERTIES, NULL);
    bool sent = rpc_iotdb_client_send_get_properties(connection->rpc.client, error);
    if (!connection_finish(connection, sent, CALL_PROPERTIES, connection->properties, error))
        return false;

    FrameTransport *transport = connection->rpc.transport;
    transport->watch->answered = true;
    if (connection->properties->frame_limit > 0)
        transport->request_limit = (size_t)connection->properties->frame_limit;
    return true;
}

static bool log_in(Connection *connection, Dialect dialect, GError **error)
{
    g_autoptr(RpcLoginRequest) request =
        g_object_new(RPC_TYPE_LOGIN_REQUEST, "protocol_version", SESSION_PROTOCOL_VERSION, "zone", "UTC", "user",
                     connection_user(connection), "password", connection_password(connection), NULL);
    g_hash_table_insert(request->settings, g_strdup("version"), g_strdup("V_1_0"));
    g_hash_table_insert(request->settings, g_strdup("sql_dialect"),
                        g_strdup(dialect == DIALECT_TREE ? "tree" : "table"));

    g_autoptr(RpcLoginReply) reply = g_object_new(RPC_TYPE_LOGIN_REPLY, NULL);
    bool sent = rpc_iotdb_client_send_open_session(connection->rpc.client, request, error);
    if (!connection_finish(connection, sent, CALL_LOGIN, reply, error))
        return false;
    connection->session = reply->session;

    g_autofree char *context = g_strdup_printf("%s: cannot log in as %s", connection->name, request->user);
    return status_check(context, reply->status->code, reply->status->message, error);
}

static char *name_node(const Address *address, const Node *node)
{
    if (address->nodes->len == 1)
        return g_strdup(address->text);
    bool ipv6 = strchr(node->host, ':');
    return g_strdup_printf("%s: node %s%s%s:%u", address->text, ipv6 ? "[" : "", node->host, ipv6 ? "]" : "",
                           node->port);
}

Connection *connection_dial(const Login *login, size_t node, Watch *watch, int64_t timeout_ms, GError **error)
{
    static atomic_uint_least64_t opened;
    const Node *place = &g_array_index(login->address->nodes, Node, node);

    g_autoptr(Connection) connection = g_rc_box_new0(Connection);
    rpc_init(&connection->rpc);
    connection->login = login;
    connection->node = node;
    connection->name = name_node(login->address, place);
    connection->serial = ++opened;

    FrameTransport *transport = connection->rpc.transport;
    transport->watch = watch;
    transport->timeout_ms = timeout_ms;
    transport->link = link_open(place, login->tls, watch, error);
    if (!transport->link) {
        g_prefix_error(error, "%s: ", connection->name);
        return NULL;
    }
    connection->endpoint = g_strdup(link_endpoint(transport->link));
    return connection_ping(connection, error) ? g_steal_pointer(&connection) : NULL;
}

/* The password goes only to a peer that has shown itself to be an IoTDB. */
Connection *connection_open(const Login *login, size_t node, Dialect dialect, Watch *watch, GError **error)
{
    g_autoptr(Connection) connection =
        connection_dial(login, node, watch, MIN(login->timeout_ms, LINK_SETUP_TIMEOUT_MS), error);
    if (!connection || !log_in(connection, dialect, error))
        return NULL;
    connection->rpc.transport->timeout_ms = login->timeout_ms;
    return g_steal_pointer(&connection);
}

Connection *connection_ref(Connection *connection)
{
    return g_rc_box_acquire(connection);
}

/* The server ends a session, and its queries, when the socket closes. */
static void connection_clear(void *data)
{
    Connection *connection = data;
    g_clear_pointer(&connection->tables, connection_unref);
    rpc_clear(&connection->rpc);
    g_clear_object(&connection->properties);
    g_free(connection->name);
    g_free(connection->endpoint);
}

void connection_unref(Connection *connection)
{
    g_rc_box_release_full(connection, connection_clear);
}

int connection_major_version(const Connection *connection)
{
    const char *version = connection->properties->version;
    return g_ascii_isdigit(*version) ? (int)MIN(g_ascii_strtoull(version, NULL, 10), INT_MAX) : 2;
}

bool connection_is_sound(const Connection *connection)
{
    return connection->rpc.transport->link && (!connection->tables || connection_is_sound(connection->tables));
}

/* A failure drops the link, which the next call reports. */
static void send_close(Connection *connection, const int64_t *query)
{
    g_autoptr(RpcCloseRequest) request = g_object_new(RPC_TYPE_CLOSE_REQUEST, NULL);
    request->session = connection->session;
    request->statement = connection->statement;
    request->query = query ? *query : 0;
    request->__isset_query = query != NULL;
    if (rpc_iotdb_client_send_close_operation(connection->rpc.client, request, NULL))
        connection->rpc.unwanted++;
}

void connection_close_query(Connection *connection, int64_t query)
{
    send_close(connection, &query);
}

bool connection_use_statement(Connection *connection, GError **error)
{
    if (connection->statement_uses >= STATEMENT_USES && !connection->open_queries) {
        send_close(connection, NULL);
        connection->statement_uses = 0;
    }
    if (connection->statement_uses++)
        return true;
    bool sent = rpc_iotdb_client_send_request_statement_id(connection->rpc.client, connection->session, error);
    return connection_finish(connection, sent, CALL_STATEMENT_ID, &connection->statement, error);
}

const char *connection_name(const Connection *connection)
{
    return connection->name;
}

uint64_t connection_serial(const Connection *connection)
{
    return connection->serial;
}

const char *connection_user(const Connection *connection)
{
    return connection->login->address->user;
}

const char *connection_password(const Connection *connection)
{
    return connection->login->password;
}

void pipe_reply_clear(PipeReply *reply)
{
    g_clear_pointer(&reply->codes, g_array_unref);
    g_clear_pointer(&reply->body, g_bytes_unref);
    g_clear_pointer(&reply->message, g_free);
}

bool connection_transfer(Connection *connection, int16_t type, Bytes body, PipeReply *reply, GError **error)
{
    g_assert(body.size <= G_MAXINT32);
    *reply = (PipeReply){ 0 };

    /* The generated writer looks only at the two public fields, so the body needs no copy. */
    GByteArray view = { (guint8 *)body.data, (guint)body.size };
    g_autoptr(RpcTransferRequest) request = g_object_new(RPC_TYPE_TRANSFER_REQUEST, NULL);
    request->version = PIPE_REQUEST_VERSION;
    request->kind = type;
    request->body = &view;
    bool sent = rpc_iotdb_client_send_pipe_transfer(connection->rpc.client, request, error);
    request->body = NULL;

    g_autoptr(RpcTransferReply) answer = g_object_new(RPC_TYPE_TRANSFER_REPLY, NULL);
    if (!connection_finish(connection, sent, CALL_TRANSFER, answer, error))
        return false;

    reply->code = answer->status->code;
    reply->codes = g_array_new(FALSE, FALSE, sizeof(int32_t));
    reply->message = rpc_status_flatten(answer->status, reply->codes);
    if (answer->__isset_body)
        reply->body = bytes_share(connection->rpc.transport->reply, guarded_binary(answer->body));
    return true;
}
