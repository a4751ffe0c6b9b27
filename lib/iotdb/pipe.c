#include "iotdb/pipe.h"

#include "model/path.h"
#include "tsfile/format.h"

#define REQUEST_VERSION 1
#define NODE_DELETE_DATA 44
#define NODE_DELETE_IN_TABLE 2003
#define PATH_OF_SERIES 0
#define DELETION_IN_TABLE 0
#define ONE_DEVICE 1

void pipe_handshake(const Handshake *handshake, GByteArray *out)
{
    const char *const pairs[][2] = {
        { "username", handshake->user },
        { "password", handshake->password },
        { "clusterID", handshake->cluster_id },
        { "timestampPrecision", precision_name(handshake->precision) },
        { "loadTsFileStrategy", handshake->load_async ? "async" : "sync" },
        { "convertOnTypeMismatch", "false" },
        { "validateTsFile", "true" },
        { "markAsPipeRequest", "true" },
    };
    put_i32(out, G_N_ELEMENTS(pairs));
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        put_sized_string(out, pairs[i][0]);
        put_sized_string(out, pairs[i][1]);
    }
}

void pipe_piece_begin(const char *name, uint64_t offset, GByteArray *out)
{
    put_sized_string(out, name);
    put_i64(out, (int64_t)offset);
    put_i32(out, 0);
}

void pipe_piece_end(size_t size, GByteArray *out)
{
    store_be32(out->data + out->len - size - sizeof(uint32_t), (uint32_t)size);
}

RequestType pipe_seal(const char *name, uint64_t size, const char *database, GByteArray *out)
{
    if (!database) {
        put_sized_string(out, name);
        put_i64(out, (int64_t)size);
        return REQUEST_SEAL;
    }
    put_i32(out, 1);
    put_sized_string(out, name);
    put_i32(out, 1);
    put_i64(out, (int64_t)size);

    g_autofree char *key = g_strconcat("DATABASE_NAME_", name, NULL);
    put_i32(out, 1);
    put_sized_string(out, key);
    put_sized_string(out, database);
    return REQUEST_SEAL_WITH_PARAMETERS;
}

static void put_flags_off(GByteArray *out, size_t count)
{
    memset(put_space(out, count), 0, count);
}

static void put_series_path(const char *series, GByteArray *out)
{
    g_auto(GStrv) nodes = path_split(series);
    put_u8(out, PATH_OF_SERIES);
    put_flags_off(out, 3); /* cached forms of the path */
    put_i32(out, (int32_t)g_strv_length(nodes));
    for (size_t i = 0; nodes[i]; i++)
        put_sized_string(out, nodes[i]);
    put_flags_off(out, 3);     /* schema, tags, aligned */
    put_sized_string(out, ""); /* alias */
}

void pipe_delete(const char *series, TimeRange times, GByteArray *out)
{
    put_i16(out, NODE_DELETE_DATA);
    put_i32(out, 1);
    put_series_path(series, out);
    put_i64(out, times.first);
    put_i64(out, times.last);
    put_sized_string(out, ""); /* the node's id */
    put_i32(out, 0);           /* its children */
}

void pipe_delete_in_table(const Device *device, const char *field, TimeRange times, GByteArray *out)
{
    g_autoptr(GPtrArray) segments = segments_of_device(device);
    put_i16(out, NODE_DELETE_IN_TABLE);
    put_svarint(out, 1);
    put_u8(out, DELETION_IN_TABLE);
    put_i64(out, times.first);
    put_i64(out, times.last);
    put_var_string(out, device->table);
    put_u8(out, ONE_DEVICE);
    segments_write(segments, out);
    put_svarint(out, field != NULL);
    if (field)
        put_var_string(out, field);
    put_var_string(out, device->database);
    put_sized_string(out, ""); /* the node's id */
    put_i32(out, 0);           /* its children */
}

void pipe_compress(const CodecChain *codecs, RequestType type, Bytes body, GByteArray *out)
{
    g_autoptr(GByteArray) request = g_byte_array_new();
    put_u8(request, REQUEST_VERSION);
    put_i16(request, type);
    put_bytes(request, body);
    codec_chain_pack(codecs, bytes_of_array(request), out);
}
