#include "sink/iotdb/self_copy.h"

#include "iotdb/pipe.h"
#include "model/path.h"

typedef struct {
    const char *cluster_id;
    Precision precision;
    bool same;
} Probe;

/* Any login may shake hands, where reading the cluster's id takes a right. */
static bool attempt_probe(Connection *connection, void *context, GError **error)
{
    Probe *probe = context;
    Handshake handshake = { connection_user(connection), connection_password(connection), probe->cluster_id,
                            probe->precision, false };
    g_autoptr(GByteArray) body = g_byte_array_new();
    pipe_handshake(&handshake, body);
    g_auto(PipeReply) reply = { 0 };
    if (!connection_transfer(connection, REQUEST_HANDSHAKE, bytes_of_array(body), &reply, error))
        return false;

    probe->same = pipe_is_own_cluster(&reply);
    Verdict verdict = pipe_verdict(&reply);
    if (probe->same || verdict == VERDICT_DONE)
        return true;
    g_autofree char *why = pipe_describe(&reply);
    return fail(error, verdict == VERDICT_DENIED ? PIPE_ERROR_DENIED : PIPE_ERROR_UNREACHABLE, "%s: %s",
                connection_name(connection), why);
}

bool self_copy_detect(Server *server, const Header *header, bool *same, GError **error)
{
    const ServerFacts *facts = server_facts(server);
    *same = false;
    if (header->cluster_id && facts->cluster_id) {
        *same = g_str_equal(header->cluster_id, facts->cluster_id);
    } else if (header->cluster_id) {
        Probe probe = { header->cluster_id, facts->precision, false };
        if (!server_run(server, attempt_probe, &probe, error))
            return false;
        *same = probe.same;
    } else {
        for (guint i = 0; i < header->endpoints->len; i++)
            *same |= g_strv_contains((const char *const *)facts->endpoints, header->endpoints->pdata[i]);
    }
    return true;
}

#define WAY_OUT "; to restore a backup, give --allow-same-server"

/* A later rename may lead back into an earlier one's prefix. */
static bool check_renames(const char *target, const GPtrArray *renames, GError **error)
{
    if (renames->len == 0)
        return fail(error, PIPE_ERROR_USAGE,
                    "%s is the server that the stream was read from: move the series with pipe-filter --rename" WAY_OUT,
                    target);
    for (guint old = 0; old + 1 < renames->len; old += 2)
        for (guint new = old + 1; new < renames->len; new += 2)
            if (path_is_within(renames->pdata[new], renames->pdata[old]))
                return fail(error, PIPE_ERROR_USAGE,
                            "%s is the server that the stream was read from, and %s lies within %s, so the copy would "
                            "be read again" WAY_OUT,
                            target, (const char *)renames->pdata[new], (const char *)renames->pdata[old]);
    return true;
}

bool self_copy_check(const char *target, const Frame *frame, GError **error)
{
    if (frame->header)
        return check_renames(target, frame->header->renames, error);

    const char *unmoved = NULL;
    if (frame->points && !frame->points->renamed)
        unmoved = frame->points->device->name;
    if (frame->deletion && !frame->deletion->renamed)
        unmoved = frame->deletion->device->name;
    if (frame->change && frame->change->kind == CHANGE_SERIES && !frame->change->renamed)
        unmoved = frame->change->path;
    return !unmoved ||
           fail(error, PIPE_ERROR_USAGE,
                "%s is the server that the stream was read from, and no --rename moves %s" WAY_OUT, target, unmoved);
}
