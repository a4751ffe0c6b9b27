/* Sends a TsFile as it is written. */
#include "sink/iotdb/flush.h"
#include "sink/iotdb/table_file.h"
#include "tsfile/write.h"

#include <inttypes.h>

typedef struct {
    const GPtrArray *file;
    GHashTable *touched;

    Courier *courier;
    Connection *connection;
    char name[64];
    GByteArray *request;
    uint64_t sent;
    size_t waiting; /* the file's bytes in `request` */
} Upload;

static bool send_piece(Upload *upload, GError **error)
{
    pipe_piece_end(upload->waiting, upload->request);
    g_autoptr(GBytes) reply = NULL;
    if (!courier_request(upload->courier, upload->connection, REQUEST_PIECE, bytes_of_array(upload->request), &reply,
                         error))
        return false;
    upload->sent += upload->waiting;
    upload->waiting = 0;

    Cursor held = cursor_over(bytes_of(reply));
    if ((uint64_t)cursor_i64(&held) != upload->sent)
        return fail(error, PIPE_ERROR_UNREACHABLE, "%s: it does not hold the %" PRIu64 " bytes sent to it",
                    connection_name(upload->connection), upload->sent);
    return true;
}

static bool take_bytes(Bytes bytes, void *context, GError **error)
{
    Upload *upload = context;
    size_t limit = upload->courier->target->request_bytes;
    while (bytes.size > 0) {
        if (upload->waiting == limit && !send_piece(upload, error))
            return false;
        if (upload->waiting == 0)
            pipe_piece_begin(upload->name, upload->sent, g_byte_array_set_size(upload->request, 0));
        size_t size = MIN(bytes.size, limit - upload->waiting);
        put_bytes(upload->request, (Bytes){ bytes.data, size });
        upload->waiting += size;
        bytes = (Bytes){ bytes.data + size, bytes.size - size };
    }
    return true;
}

static bool attempt_load(Courier *courier, Connection *connection, void *context, GError **error)
{
    g_autoptr(GByteArray) request = g_byte_array_new();
    Upload upload = *(const Upload *)context;
    upload.courier = courier;
    upload.connection = connection;
    upload.request = request;
    /* Files that are loaded later wait in one folder, so the name must be new. */
    g_snprintf(upload.name, sizeof upload.name, "%" PRId64 "-%" PRIu32 "-0-0.tsfile", g_get_real_time() / 1000,
               g_random_int());
    if (!tsfile_write(upload.file, courier->target->rules.tsfile_version, take_bytes, &upload, error) ||
        !send_piece(&upload, error))
        return false;

    const char *database = ((const Points *)upload.file->pdata[0])->device->database;
    if (database && !table_file_confirm(connection, upload.file, error))
        return false;
    RequestType seal = pipe_seal(upload.name, upload.sent, database, g_byte_array_set_size(request, 0));
    if (!courier_request(courier, connection, seal, bytes_of_array(request), NULL, error))
        return false;
    courier->target->totals->requests++;

    /* A server in trouble may insert a file's rows instead of loading it, and says nothing of that. So does a sound one
     * while a replica is away, which no statement shows for the first seconds. */
    bool loaded_for_sure = courier->faults == 0 && !server_facts(courier->server)->replicated;
    return loaded_for_sure || courier_flush(courier, connection, upload.touched, FLUSH_IF_ALLOWED, error);
}

bool courier_load(Courier *courier, const GPtrArray *file, GHashTable *touched, GError **error)
{
    for (guint i = 0; i < file->len; i++)
        if (!tsfile_make_safe(file->pdata[i], error))
            return false;
    return courier_run(courier, touched, attempt_load, &(Upload){ .file = file, .touched = touched }, error);
}
