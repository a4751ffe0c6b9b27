#include "iotdb/status.h"

#include <string.h>

enum {
    LINE_CHARACTERS = 1000
};

static bool mentions(const char *message, const char *const *phrases)
{
    for (; *phrases; phrases++)
        if (strcasestr(message, *phrases))
            return true;
    return false;
}

/* Phrases, not words, since a message may quote the user's paths. */
static StatusKind kind_by_message(const char *message)
{
    static const char *const denied[] = { "no permissions", "access denied", NULL };
    static const char *const passing[] = {
        "read-only",
        "read only",
        "is not ready",
        "shutting down",
        "no detailed failure reason", /* a query that a shutdown has aborted */
        "not enough memory",
        "out of memory",
        "OutOfMemoryError",
        "insufficient memory",
        "failed to allocate",
        "memory is not enough",
        "timed out",
        "time out",
        "TimeoutException",
        "to connect to",
        "can't connect",
        "cannot connect",
        "connection refused",
        "connection reset",
        "broken pipe",
        "TTransportException",
        "no leader",
        "not leader",
        "not the leader",
        "NotLeaderException",
        "no available",
        "are unreachable",
        "dispatch fail",
        "failed to dispatch",
        "RejectedExecutionException",
        "InterruptedException",
        "is aborted",
        "please try again",
        "retry later",
        "try activating later",
        "pre-delete state", /* these three: a DROP is under way */
        "task is deleting",
        "template is being unset",
        NULL,
    };
    if (mentions(message, denied))
        return STATUS_DENIED;
    return mentions(message, passing) ? STATUS_PASSING : STATUS_REFUSED;
}

StatusKind status_kind(int32_t code, const char *message)
{
    switch (code) {
    case STATUS_CODE_SUCCESS:
    case STATUS_CODE_REDIRECT:
        return STATUS_DONE;

    case 801: /* wrong password */
    case 803: /* no such right */
    case 804: /* no such user */
    case 820: /* the password has expired */
    case 822: /* the account is locked */
        return STATUS_DENIED;

    case 203 ... 204:               /* starting, shutting down */
    case 306:                       /* dispatch to another node */
    case 600:                       /* read-only */
    case 602:                       /* the storage engine is not ready */
    case 606:                       /* writes are held back */
    case 610 ... 611:               /* the WAL, a full disk */
    case 709:                       /* short of memory */
    case 712 ... 715:               /* a time-out between nodes, a lost query */
    case 717:                       /* too many queries */
    case 719 ... 722:               /* short of memory, a time-out, a split cluster */
    case STATUS_CODE_NOT_LOGGED_IN: /* the session has expired */
    case 901:                       /* a region could not be made */
    case 903 ... 907:               /* no leader, region or partition yet */
    case 1003:                      /* too few nodes */
    case 1007:                      /* a DataNode is away */
    case 1009 ... 1010:             /* the ConfigNode is away */
    case 1012:                      /* no replica answers */
    case 1103:                      /* a link between nodes */
    case 1110:                      /* loading is unavailable for now */
    case 1701 ... 1708:             /* throttled */
    case 1808:                      /* the pipe receiver is unavailable for now */
    case 2206 ... 2207:             /* a consensus group is moving, or cannot be read */
        return STATUS_PASSING;

    case 301: /* any failed statement */
    case 305: /* any exception; one that interrupts a call as the server shuts down has no message */
        return message && *message ? kind_by_message(message) : STATUS_PASSING;

    case STATUS_CODE_MULTIPLE:
    case 507: /* anything about schema */
    case 601: /* anything in the storage engine */
    case 603 ... 605:
    case 701:           /* anything while a statement is analysed */
    case 708:           /* anything while a query runs */
    case 1100 ... 1101: /* any failed load */
    case 1802:          /* any failed handshake */
        return kind_by_message(message ? message : "");

    default:
        return STATUS_REFUSED;
    }
}

char *status_line(const char *message)
{
    g_autofree char *valid = g_utf8_make_valid(message ? message : "", -1);
    GString *line = g_string_new(NULL);
    const char *next = valid;
    for (size_t count = 0; *next && count < LINE_CHARACTERS; count++, next = g_utf8_next_char(next)) {
        gunichar c = g_utf8_get_char(next);
        if (!g_unichar_iscntrl(c) && !g_unichar_isspace(c))
            g_string_append_unichar(line, c);
        else if (line->len && line->str[line->len - 1] != ' ')
            g_string_append_c(line, ' ');
    }
    if (*next)
        g_string_append(line, "...");
    return g_strchomp(g_string_free(line, FALSE));
}

bool status_check(const char *server, int32_t code, const char *message, GError **error)
{
    static const PipeError errors[] = {
        [STATUS_PASSING] = PIPE_ERROR_UNREACHABLE,
        [STATUS_REFUSED] = PIPE_ERROR_DATA,
        [STATUS_DENIED] = PIPE_ERROR_DENIED,
    };
    StatusKind kind = status_kind(code, message);
    if (kind == STATUS_DONE)
        return true;
    g_autofree char *line = status_line(message);
    return fail(error, errors[kind], "%s: %s (status %d)", server, *line ? line : "refused", code);
}
