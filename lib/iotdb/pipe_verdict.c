/* Several codes stand for both passing and lasting faults, and only the server's words tell them apart. */
#include "iotdb/pipe.h"

#include "iotdb/status.h"

enum {
    CODE_HANDSHAKE = 1802,
    CODE_HARMLESS_CONFLICT = 1809
};

static const int32_t REFUSED_CODES[] = {
    506,  /* the path is something else */
    509,  /* illegal path */
    526,  /* schema quota */
    614,  /* wrong type */
    620,  /* too large for the WAL */
    1107, /* body not understood */
    1800, /* protocol version */
    1801, /* request type */
};

/* Phrases, not words: a message also holds the user's names, and the server itself calls any failed load that
 * mentions "memory" temporary. */
static const char *const REFUSED_PHRASES[] = {
    "registered type",
    "datatype not match",
    "data type mismatch",
    "aligned, but in iotdb is",
    "does not exist in iotdb and can not be created",
    "is longer than device",
    "is not a legal path",
    "is not a valid tsfile",
    "has already been created as database",
    "already exist",
    "encryption is enabled",
    "please check whether the timestamp", /* it looks too large for the precision */
    NULL,
};

/* Besides those that any statement may meet. */
static const char *const PASSING_PHRASES[] = {
    "by converting them into tablets", /* the load failed and then the inserts, as on a read-only node */
    "datanode is not enough",          /* for a new region, while the nodes are read-only or away */
    "no space left",
    "disk space",
    "clusterid from config node",
    "failed to create receiver file dir",
    "data partition",
    "schema partition",
    "regiongroup",
    NULL,
};

static bool is_among(int32_t code, const int32_t *codes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (codes[i] == code)
            return true;
    return false;
}

static bool mentions(const char *message, const char *const *phrases)
{
    for (; *phrases; phrases++)
        if (strstr(message, *phrases))
            return true;
    return false;
}

static Verdict judge(int32_t code, const char *message, bool has_parts)
{
    if (code == STATUS_CODE_SUCCESS || code == STATUS_CODE_REDIRECT || (code == STATUS_CODE_MULTIPLE && has_parts))
        return VERDICT_DONE;
    if (code == CODE_HARMLESS_CONFLICT && g_str_has_prefix(message, "template is in use on"))
        return VERDICT_DONE;
    /* The server calls it harmless to drop a column of the wrong type, as it does for rows past their TTL. */
    if (code == CODE_HARMLESS_CONFLICT)
        return strstr(message, "ttl time bound") && !strstr(message, "registered type") ? VERDICT_DONE
                                                                                        : VERDICT_REFUSED;
    StatusKind kind = status_kind(code, message);
    if (kind == STATUS_DENIED || strstr(message, "no permissions for"))
        return VERDICT_DENIED;
    if (is_among(code, REFUSED_CODES, G_N_ELEMENTS(REFUSED_CODES)) || mentions(message, REFUSED_PHRASES))
        return VERDICT_REFUSED;
    if (kind == STATUS_PASSING || mentions(message, PASSING_PHRASES))
        return VERDICT_PASSING;
    return VERDICT_UNCLEAR;
}

Verdict pipe_verdict(const PipeReply *reply)
{
    g_autofree char *message = g_ascii_strdown(reply->message, -1);
    Verdict gravest = VERDICT_DONE;
    for (guint i = 0; i < reply->codes->len; i++) {
        Verdict verdict = judge(g_array_index(reply->codes, int32_t, i), message, reply->codes->len > 1);
        gravest = MAX(gravest, verdict);
    }
    return gravest;
}

bool pipe_is_own_cluster(const PipeReply *reply)
{
    return reply->code == CODE_HANDSHAKE && strstr(reply->message, "same cluster");
}

char *pipe_describe(const PipeReply *reply)
{
    const char *gist = reply->message;
    for (const char *detail; (detail = strstr(gist, "Detail: "));)
        gist = detail + strlen("Detail: ");

    g_autofree char *shown = status_line(gist);
    for (size_t length = strlen(shown); length > 0 && strchr(". ", shown[length - 1]);)
        shown[--length] = '\0';
    return g_strdup_printf("%s%sstatus %d%s", shown, *shown ? " (" : "", reply->code, *shown ? ")" : "");
}
