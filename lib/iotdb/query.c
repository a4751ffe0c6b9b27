#include "iotdb/query.h"

#include "base/limits.h"
#include "iotdb/header.h"
#include "iotdb/session.h"
#include "model/path.h"

#include <inttypes.h>

#define FETCH_BYTES MIB
/* It covers a query's whole life, pauses included. Ten years overflow nothing that a server adds it to. */
#define QUERY_TIMEOUT_MS (INT64_C(10) * 365 * 24 * 3600 * 1000)
/* Given both ends of a range, the server lists every partition between them before it looks at any. */
#define MOST_PARTITIONS_BETWEEN_ENDS 1000

enum {
    TEXT_FETCH_GROWTH = 4,
    TEXT_FETCH_ROWS = 8192 /* the next rows may be much longer than the last */
};

struct Query {
    Connection *connection;
    int64_t id;
    GPtrArray *names;
    DataType *types;
    bool has_text;
    bool more;   /* the server holds it open */
    bool failed; /* so that a lost query never looks like a finished one */
    BlockReader *reader;

    /* The latest reply. */
    GBytes *frame;
    GPtrArray *blocks;
    size_t next_block, rows_read;
};

/* A server's frame limit holds for its replies too, and it hangs up without a word on one that is too long. */
static bool finish(Connection *connection, bool sent, Call call, void *reply, GError **error)
{
    if (!sent)
        return fail_within(error, "%s", connection->name);
    g_autoptr(GError) fault = NULL;
    if (connection_finish(connection, sent, call, reply, &fault))
        return true;
    if (!g_str_has_suffix(fault->message, LINK_CLOSED))
        return fail(error, fault->code, "%s", fault->message);
    return fail(error, fault->code,
                "%s (if it is up, a row may be over its frame limit of %zu bytes: see dn_thrift_max_frame_size)",
                fault->message, connection->rpc.transport->request_limit);
}

/* Asks for one row, which brings one block: nothing is known yet of how long rows are. */
static RpcExecuteReply *execute(Connection *connection, const char *sql, GError **error)
{
    if (!connection_use_statement(connection, error))
        return NULL;

    g_autoptr(RpcExecuteRequest) request = g_object_new(RPC_TYPE_EXECUTE_REQUEST, NULL);
    request->session = connection->session;
    request->statement = connection->statement;
    request->sql = g_strdup(sql);
    request->fetch_rows = 1;
    request->timeout_ms = QUERY_TIMEOUT_MS;

    g_autoptr(RpcExecuteReply) reply = g_object_new(RPC_TYPE_EXECUTE_REPLY, NULL);
    bool sent = rpc_iotdb_client_send_execute_statement_v2(connection->rpc.client, request, error);
    if (!finish(connection, sent, CALL_EXECUTE, reply, error) || !connection_check(connection, reply->status, error))
        return NULL;
    return g_steal_pointer(&reply);
}

GString *sql_append_quoted(GString *sql, const char *text, char quote)
{
    g_string_append_c(sql, quote);
    for (; *text; text++) {
        if (*text == quote)
            g_string_append_c(sql, quote);
        g_string_append_c(sql, *text);
    }
    return g_string_append_c(sql, quote);
}

void statement_append_series(GString *sql, const Device *device, const char *measurement)
{
    g_autofree char *path = device_series_name(device, measurement), *quoted = path_to_sql(path);
    g_string_append(sql, quoted + strlen("root."));
}

bool query_may_name_end(const Server *server, TimeRange range)
{
    uint64_t partitions = range_span(range) / (uint64_t)server_facts(server)->partitioning.interval;
    return range.last < INT64_MAX && (range.first == INT64_MIN || partitions <= MOST_PARTITIONS_BETWEEN_ENDS);
}

bool statement_append_range(GString *sql, const Server *server, TimeRange range)
{
    bool starts = range.first > INT64_MIN, ends = query_may_name_end(server, range);
    g_string_append(sql, " FROM root");
    if (starts)
        g_string_append_printf(sql, " WHERE time >= %" PRId64, range.first);
    if (ends)
        g_string_append_printf(sql, " %s time <= %" PRId64, starts ? "AND" : "WHERE", range.last);
    return ends || range.last == INT64_MAX;
}

bool statement_run(Connection *connection, const char *sql, GError **error)
{
    g_autoptr(RpcExecuteReply) reply = execute(connection, sql, error);
    if (reply && reply->more)
        connection_close_query(connection, reply->query);
    return reply;
}

static void drop_reply(Query *query)
{
    g_clear_pointer(&query->frame, g_bytes_unref);
    g_clear_pointer(&query->blocks, g_ptr_array_unref);
    query->next_block = query->rows_read = 0;
}

static void keep_reply(Query *query, GPtrArray *blocks, bool more)
{
    query->frame = g_steal_pointer(&query->connection->rpc.transport->reply);
    query->blocks = g_ptr_array_ref(blocks);
    query->more = more;
}

static bool fail_unended(const Connection *connection, GError **error)
{
    return fail(error, PIPE_ERROR_DATA, "%s: damaged reply: it does not say whether more rows follow",
                connection->name);
}

Query *query_open(Connection *connection, const char *sql, GError **error)
{
    g_autoptr(RpcExecuteReply) reply = execute(connection, sql, error);
    if (!reply)
        return NULL;

    g_autoptr(Query) query = g_new0(Query, 1);
    query->connection = connection_ref(connection);
    connection->open_queries++;
    query->id = reply->query;
    query->names = g_ptr_array_ref(reply->names);
    query->types = g_new0(DataType, reply->names->len);
    keep_reply(query, reply->blocks, reply->more);

    if (reply->__isset_query && !reply->__isset_more && !fail_unended(connection, error))
        return NULL;
    query->reader = header_read(reply, query->types, error);
    if (!query->reader) {
        g_prefix_error(error, "%s: ", connection->name);
        return NULL;
    }
    for (size_t i = 0; i < query->names->len; i++)
        query->has_text |= type_is_text(query->types[i]);
    return g_steal_pointer(&query);
}

void query_free(Query *query)
{
    if (!query)
        return;
    if (query->more)
        connection_close_query(query->connection, query->id);
    query->connection->open_queries--;
    connection_unref(query->connection);
    drop_reply(query);
    g_clear_pointer(&query->reader, block_reader_free);
    g_ptr_array_unref(query->names);
    g_free(query->types);
    g_free(query);
}

size_t query_width(const Query *query)
{
    return query->names->len;
}

const char *query_column_name(const Query *query, size_t column)
{
    return query->names->pdata[column];
}

DataType query_column_type(const Query *query, size_t column)
{
    return query->types[column];
}

int query_find_column(const Query *query, const char *name)
{
    guint column = 0;
    return g_ptr_array_find_with_equal_func(query->names, name, g_str_equal, &column) ? (int)column : -1;
}

char *result_string(const ResultBlock *block, int column, size_t row)
{
    if (column < 0 || !block->columns[column].heap || !block->columns[column].present[row])
        return NULL;
    Bytes text = vector_text(&block->columns[column], row);
    return g_strndup((const char *)text.data, text.size);
}

/* As many rows as make FETCH_BYTES, if none is null and text stays as long as it was. */
static size_t rows_to_fetch(const Query *query)
{
    size_t row_bytes = sizeof(int64_t);
    for (size_t i = 0; i < query->names->len; i++)
        row_bytes += type_width(query->types[i]);
    if (!query->has_text)
        return FETCH_BYTES / row_bytes;

    row_bytes = MAX(row_bytes, g_bytes_get_size(query->frame) / MAX(query->rows_read, 1));
    return MIN(FETCH_BYTES / row_bytes, MIN(TEXT_FETCH_GROWTH * query->rows_read, TEXT_FETCH_ROWS));
}

static bool fetch(Query *query, GError **error)
{
    Connection *connection = query->connection;
    g_autoptr(RpcFetchRequest) request = g_object_new(RPC_TYPE_FETCH_REQUEST, NULL);
    size_t rows = rows_to_fetch(query);
    request->session = connection->session;
    request->statement = connection->statement;
    request->query = query->id;
    request->sql = g_strdup(""); /* only for the server's log */
    request->fetch_rows = (gint32)MAX(rows, 1);
    request->by_time = TRUE;
    drop_reply(query);

    g_autoptr(RpcFetchReply) reply = g_object_new(RPC_TYPE_FETCH_REPLY, NULL);
    bool sent = rpc_iotdb_client_send_fetch_results_v2(connection->rpc.client, request, error);
    if (!finish(connection, sent, CALL_FETCH, reply, error) || !connection_check(connection, reply->status, error))
        return false;
    if (!reply->__isset_more)
        return fail_unended(connection, error);
    keep_reply(query, reply->blocks, reply->more);
    return true;
}

static bool start_block(Query *query, GError **error)
{
    Bytes block = guarded_binary(query->blocks->pdata[query->next_block++]);
    return block_reader_start(query->reader, block, error) || fail_within(error, "%s", query->connection->name);
}

bool query_next(Query *query, const ResultBlock **block, GError **error)
{
    *block = NULL;
    if (query->failed)
        return fail(error, PIPE_ERROR_UNREACHABLE, "%s: the query was lost", query->connection->name);

    while (!(*block = block_reader_next(query->reader))) {
        bool buffered = query->next_block < query->blocks->len;
        if (!buffered && !query->more)
            return true;
        query->failed = buffered ? !start_block(query, error) : !fetch(query, error);
        if (query->failed)
            return false;
    }
    query->rows_read += (*block)->rows;
    return true;
}
