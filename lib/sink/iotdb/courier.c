#include "sink/iotdb/courier.h"

#include "sink/iotdb/flush.h"

#define UNCLEAR_TRIES 4

/* No statement shows whether a server still works on a request, so it gets as long as it was waited for, and longer
 * than its repetition took. */
#define LEAST_SETTLING (2 * G_TIME_SPAN_SECOND)
#define MOST_SETTLING G_TIME_SPAN_MINUTE

typedef struct {
    Courier *courier;
    GHashTable *touched;
    CourierAttempt attempt;
    void *context;
    int64_t attempt_start;
} Job;

GHashTable *touched_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void touched_add(GHashTable *touched, const char *path, TimeRange times)
{
    TimeRange *known = g_hash_table_lookup(touched, path);
    if (known)
        *known = range_join(*known, times);
    else
        g_hash_table_insert(touched, g_strdup(path), g_memdup2(&times, sizeof times));
}

void touched_add_device(GHashTable *touched, const Device *device, TimeRange times)
{
    g_autofree char *key = device->table ? g_strconcat(".", device->database, ".", device->key, NULL) : NULL;
    touched_add(touched, key ? key : device->name, times);
}

char *touched_table_database(const char *key)
{
    return *key == '.' ? g_strndup(key + 1, strcspn(key + 1, ".")) : NULL;
}

Courier *courier_new(Target *target, Server *server)
{
    Courier *courier = g_new(Courier, 1);
    *courier = (Courier){ .target = target,
                          .server = server,
                          .flushed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          .ceilings = ceilings_new(),
                          .unsettled = touched_new() };
    return courier;
}

void courier_free(Courier *courier)
{
    server_free(courier->server);
    g_hash_table_unref(courier->flushed);
    g_hash_table_unref(courier->unsettled);
    g_free(courier->absentees);
    ceilings_free(courier->ceilings);
    g_free(courier);
}

static bool heed(Courier *courier, Connection *connection, RequestType type, const PipeReply *reply, GError **error)
{
    Verdict verdict = pipe_verdict(reply);
    if (verdict == VERDICT_DONE)
        return true;
    /* A piece says nothing of the points, so its failure is never theirs. */
    if (verdict == VERDICT_UNCLEAR)
        verdict =
            type == REQUEST_PIECE || ++courier->unclear_replies < UNCLEAR_TRIES ? VERDICT_PASSING : VERDICT_REFUSED;
    courier->refused = verdict == VERDICT_REFUSED && (type == REQUEST_SEAL || type == REQUEST_SEAL_WITH_PARAMETERS ||
                                                      type == REQUEST_TABLETS || type == REQUEST_NAMED_TABLETS);

    g_autofree char *why = pipe_describe(reply);
    PipeError code = verdict == VERDICT_PASSING  ? PIPE_ERROR_UNREACHABLE
                     : verdict == VERDICT_DENIED ? PIPE_ERROR_DENIED
                                                 : PIPE_ERROR_DATA;
    return fail(error, code, "%s: %s", connection_name(connection), why);
}

static bool greet(Courier *courier, Connection *connection, GError **error)
{
    if (courier->greeted == connection_serial(connection) + 1)
        return true;
    /* Whether the source is this very server was settled before, so any other id will do. */
    Handshake handshake = { connection_user(connection), connection_password(connection), "tspipe",
                            courier->target->rules.precision, courier->target->options->load_async };
    g_autoptr(GByteArray) body = g_byte_array_new();
    pipe_handshake(&handshake, body);
    g_auto(PipeReply) reply = { 0 };
    if (!connection_transfer(connection, REQUEST_HANDSHAKE, bytes_of_array(body), &reply, error) ||
        !heed(courier, connection, REQUEST_HANDSHAKE, &reply, error))
        return false;
    courier->greeted = connection_serial(connection) + 1;
    return true;
}

bool courier_request(Courier *courier, Connection *connection, RequestType type, Bytes body, GBytes **reply_body,
                     GError **error)
{
    g_autoptr(GByteArray) packed = g_byte_array_new();
    if (courier->codecs.count)
        pipe_compress(&courier->codecs, type, body, packed);
    bool shrunk = courier->codecs.count && packed->len < body.size;
    Bytes wire = shrunk ? bytes_of_array(packed) : body;

    Target *target = courier->target;
    if (!target_pace(target, wire.size, error))
        return false;

    int64_t start = g_get_monotonic_time();
    g_auto(PipeReply) reply = { 0 };
    if (!connection_transfer(connection, shrunk ? REQUEST_COMPRESSED : type, wire, &reply, error)) {
        if (type != REQUEST_PIECE)
            courier->unanswered += g_get_monotonic_time() - start + 1;
        return false;
    }
    target->totals->bytes += wire.size;
    if (reply_body)
        *reply_body = g_steal_pointer(&reply.body);
    return heed(courier, connection, type, &reply, error);
}

static bool attempt_job(Connection *connection, void *context, GError **error)
{
    Job *job = context;
    Courier *courier = job->courier;
    job->attempt_start = g_get_monotonic_time();
    courier->refused = false;
    if (greet(courier, connection, error) && flush_recount_absentees(courier, connection, job->touched, error) &&
        job->attempt(courier, connection, job->context, error))
        return true;
    courier->greeted = 0; /* the server may have forgotten us */
    if (courier->faults++ == 0)
        courier->target->totals->retrying++;
    return false;
}

static gboolean is_unsettled(void *path, void *times, void *courier)
{
    const TimeRange *unsettled = g_hash_table_lookup(((Courier *)courier)->unsettled, path);
    return unsettled && range_overlaps(*unsettled, *(TimeRange *)times);
}

static void note_unsettled(void *path, void *times, void *courier)
{
    touched_add(((Courier *)courier)->unsettled, path, *(TimeRange *)times);
}

bool courier_run(Courier *courier, GHashTable *touched, CourierAttempt attempt, void *context, GError **error)
{
    int64_t left = courier->settled_at - g_get_monotonic_time();
    if (left <= 0)
        g_hash_table_remove_all(courier->unsettled);
    else if (g_hash_table_find(touched, is_unsettled, courier) && !target_sleep(courier->target, left, error))
        return false;

    courier->faults = courier->unclear_replies = 0;
    courier->unanswered = 0;
    courier->refused = false;
    Job job = { courier, touched, attempt, context, 0 };
    bool done = server_run(courier->server, attempt_job, &job, error);
    if (courier->faults)
        courier->target->totals->retrying--;

    if (courier->unanswered) {
        int64_t now = g_get_monotonic_time();
        int64_t settling = MAX(courier->unanswered, 2 * (now - job.attempt_start));
        courier->settled_at = MAX(courier->settled_at, now + CLAMP(settling, LEAST_SETTLING, MOST_SETTLING));
        g_hash_table_foreach(touched, note_unsettled, courier);
    }
    return done;
}
