/* One relayed request on the wire. */
#include "sink/iotdb/catalog/relays.h"

#include "base/string_map.h"
#include "iotdb/status.h"

enum {
    CODE_FAILED = 1805,
    CODE_DONE_BEFORE = 1809,
    CODE_CONFLICT = 1810,
    CODE_NO_CONFIG_HANDSHAKE = 1811,
    CODE_MISSING = 1815
};

/* The ConfigNode has a receiver of its own, which forgets us when it restarts. */
static bool greet_config_node(Applier *applier, GError **error)
{
    Connection *connection = applier->connection;
    Handshake handshake = { connection_user(connection), connection_password(connection), "tspipe",
                            applier->courier->target->rules.precision, false };
    g_autoptr(GByteArray) body = g_byte_array_new();
    pipe_handshake(&handshake, body);
    return courier_request(applier->courier, connection, REQUEST_CONFIG_HANDSHAKE, bytes_of_array(body), NULL, error);
}

static bool send_file(Applier *applier, RequestType type, const char *name, Bytes file, GError **error)
{
    g_autoptr(GByteArray) piece = g_byte_array_new();
    size_t sent = 0;
    do {
        size_t size = MIN(file.size - sent, applier->courier->target->request_bytes);
        pipe_piece_begin(name, sent, g_byte_array_set_size(piece, 0));
        put_bytes(piece, (Bytes){ file.data + sent, size });
        pipe_piece_end(size, piece);
        if (!courier_request(applier->courier, applier->connection, type, bytes_of_array(piece), NULL, error))
            return false;
        sent += size;
    } while (sent < file.size);
    return true;
}

/* The files go under names of our own. */
static bool send_files(Applier *applier, const Relay *relay, GByteArray *seal, GError **error)
{
    RequestType type = relay->type == RELAY_SCHEMA_SNAPSHOT ? REQUEST_SCHEMA_PIECE : REQUEST_CONFIG_PIECE;
    const GArray *files = relay->files;
    put_i32(seal, (int32_t)files->len);
    for (guint i = 0; i < files->len; i++) {
        Bytes file = g_array_index(files, Bytes, i);
        g_autofree char *name = file.data ? relay_file_name(relay, i) : NULL;
        if (name && !send_file(applier, type, name, file, error))
            return false;
        put_sized_string(seal, name);
    }
    put_i32(seal, (int32_t)files->len);
    for (guint i = 0; i < files->len; i++)
        put_i64(seal, (int64_t)g_array_index(files, Bytes, i).size);
    string_map_write((const char *const *)relay->parameters, seal);
    return true;
}

static bool heed(const Applier *applier, const PipeReply *reply, char **refusal, GError **error)
{
    bool done = true, waits = false;
    for (guint i = 0; i < reply->codes->len; i++) {
        int32_t code = g_array_index(reply->codes, int32_t, i);
        done &= code == STATUS_CODE_SUCCESS || code == STATUS_CODE_REDIRECT || code == CODE_DONE_BEFORE ||
                (code == STATUS_CODE_MULTIPLE && reply->codes->len > 1);
        waits |= code == CODE_FAILED || code == CODE_CONFLICT || code == CODE_MISSING;
    }
    if (done)
        return true;

    g_autofree char *why = pipe_describe(reply);
    Verdict verdict = reply->code == CODE_NO_CONFIG_HANDSHAKE ? VERDICT_PASSING : pipe_verdict(reply);
    if (verdict == VERDICT_DENIED || (verdict == VERDICT_PASSING && !waits))
        return fail(error, verdict == VERDICT_DENIED ? PIPE_ERROR_DENIED : PIPE_ERROR_UNREACHABLE, "%s: %s",
                    connection_name(applier->connection), why);
    *refusal = g_steal_pointer(&why);
    return true;
}

/* A server may quote a plan that it refuses, passwords and all. */
static void hide_passwords(const Relay *relay, PipeReply *reply)
{
    if (relay->type != RELAY_PLAN || !relay->user || (relay->verb != VERB_MAKE && relay->verb != VERB_PASSWORD))
        return;
    Cursor in = cursor_over(bytes_of(relay->body));
    cursor_i16(&in);
    cursor_sized_bytes(&in); /* the user and the role */
    cursor_sized_bytes(&in);
    GString *message = g_string_new(reply->message);
    for (int i = 0; i < 2; i++) {
        g_autofree char *password = cursor_sized_string(&in);
        if (password && *password)
            g_string_replace(message, password, "******", 0);
    }
    g_free(reply->message);
    reply->message = g_string_free(message, false);
}

bool relay_send(Applier *applier, const Relay *relay, char **refusal, GError **error)
{
    g_autoptr(GByteArray) seal = g_byte_array_new();
    if ((relay->type >= RELAY_PLAN && !greet_config_node(applier, error)) ||
        (relay_is_snapshot(relay) && !send_files(applier, relay, seal, error)))
        return false;

    Target *target = applier->courier->target;
    Bytes body = relay_is_snapshot(relay) ? bytes_of_array(seal) : bytes_of(relay->body);
    g_auto(PipeReply) reply = { 0 };
    if (!target_pace(target, body.size, error) ||
        !connection_transfer(applier->connection, (int16_t)relay->type, body, &reply, error))
        return false;
    target->totals->bytes += body.size;
    hide_passwords(relay, &reply);
    return heed(applier, &reply, refusal, error);
}
