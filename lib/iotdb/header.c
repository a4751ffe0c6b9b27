#include "iotdb/header.h"

#include "iotdb/status.h"

/* Block columns come in any order. Servers before 2.0 give their places only by name, and not for SHOW. */
static int32_t place_of(const RpcExecuteReply *reply, size_t column)
{
    if (reply->places->len)
        return reply->places->len == reply->names->len ? g_array_index(reply->places, int32_t, column) : -1;
    if (g_hash_table_size(reply->place_by_name) == 0)
        return (int32_t)column;
    const int32_t *place = g_hash_table_lookup(reply->place_by_name, reply->names->pdata[column]);
    return place ? *place : -1;
}

static bool read_types(const RpcExecuteReply *reply, DataType *types, GError **error)
{
    if (reply->type_names->len != reply->names->len)
        return fail(error, PIPE_ERROR_DATA, "damaged reply: %u columns have %u types", reply->names->len,
                    reply->type_names->len);
    for (size_t i = 0; i < reply->names->len; i++) {
        if (!type_parse(reply->type_names->pdata[i], &types[i])) {
            g_autofree char *name = status_line(reply->names->pdata[i]);
            g_autofree char *type = status_line(reply->type_names->pdata[i]);
            return fail(error, PIPE_ERROR_DATA, "%s has the unknown type %s", name, type);
        }
    }
    return true;
}

BlockReader *header_read(const RpcExecuteReply *reply, DataType *types, GError **error)
{
    if (!read_types(reply, types, error))
        return NULL;

    size_t width = reply->names->len;
    g_autofree int32_t *places = g_new(int32_t, width);
    for (size_t i = 0; i < width; i++)
        places[i] = place_of(reply, i);
    BlockReader *reader = block_reader_new(width, types, places);
    if (!reader)
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_DATA, "damaged reply: its columns have impossible places");
    return reader;
}
