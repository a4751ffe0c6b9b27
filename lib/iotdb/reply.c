#include "iotdb/reply.h"

#include "iotdb/header.h"

static bool decode_block(BlockReader *reader, Bytes block, GError **error)
{
    if (!block_reader_start(reader, block, error))
        return false;
    while (block_reader_next(reader))
        continue;
    return true;
}

bool reply_check_block(Bytes block, GError **error)
{
    Cursor in = cursor_over(block);
    Bytes labels = cursor_bytes(&in, cursor_count(&in, cursor_i32(&in), 2));
    g_autofree DataType *types = g_new(DataType, labels.size);
    g_autofree int32_t *places = g_new(int32_t, labels.size);
    for (size_t i = 0; i < labels.size; i++) {
        types[i] = type_name(labels.data[i]) ? labels.data[i] : TYPE_TEXT;
        places[i] = (int32_t)i;
    }
    g_autoptr(BlockReader) reader = block_reader_new(labels.size, types, places);
    return decode_block(reader, block, error);
}

static bool check_execute(Rpc *rpc, GError **error)
{
    g_autoptr(RpcExecuteReply) reply = g_object_new(RPC_TYPE_EXECUTE_REPLY, NULL);
    if (!rpc_parse(rpc, CALL_EXECUTE, reply, error))
        return false;
    g_autofree DataType *types = g_new0(DataType, reply->names->len);
    g_autoptr(BlockReader) reader = header_read(reply, types, error);
    for (size_t i = 0; reader && i < reply->blocks->len; i++)
        if (!decode_block(reader, guarded_binary(reply->blocks->pdata[i]), error))
            return false;
    return reader;
}

static bool check_fetch(Rpc *rpc, GError **error)
{
    g_autoptr(RpcFetchReply) reply = g_object_new(RPC_TYPE_FETCH_REPLY, NULL);
    bool sound = rpc_parse(rpc, CALL_FETCH, reply, error);
    for (size_t i = 0; sound && i < reply->blocks->len; i++)
        sound = reply_check_block(guarded_binary(reply->blocks->pdata[i]), error);
    return sound;
}

static bool check_transfer(Rpc *rpc, GError **error)
{
    g_autoptr(RpcTransferReply) reply = g_object_new(RPC_TYPE_TRANSFER_REPLY, NULL);
    if (!rpc_parse(rpc, CALL_TRANSFER, reply, error))
        return false;
    g_autoptr(GArray) codes = g_array_new(FALSE, FALSE, sizeof(int32_t));
    g_free(rpc_status_flatten(reply->status, codes));
    return true;
}

bool reply_check_frame(Bytes frame, GError **error)
{
    g_auto(Rpc) rpc = { 0 };
    rpc_init(&rpc);
    frame_transport_set_reply(rpc.transport, g_bytes_new_static(frame.data, frame.size));

    Cursor in = cursor_over(frame);
    cursor_i32(&in);
    g_autofree char *method = cursor_sized_name(&in);
    if (g_str_equal(method, "executeStatementV2"))
        return check_execute(&rpc, error);
    if (g_str_equal(method, "fetchResultsV2"))
        return check_fetch(&rpc, error);
    if (g_str_equal(method, "pipeTransfer"))
        return check_transfer(&rpc, error);
    if (g_str_equal(method, "requestStatementId"))
        return rpc_parse(&rpc, CALL_STATEMENT_ID, &(gint64){ 0 }, error);

    bool login = g_str_equal(method, "openSession");
    g_autoptr(GObject) reply = g_object_new(login ? RPC_TYPE_LOGIN_REPLY : RPC_TYPE_PROPERTIES, NULL);
    return rpc_parse(&rpc, login ? CALL_LOGIN : CALL_PROPERTIES, reply, error);
}
