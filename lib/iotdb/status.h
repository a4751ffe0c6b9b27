/* What IoTDB's status codes mean for a run. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum {
    STATUS_CODE_SUCCESS = 200,
    STATUS_CODE_MULTIPLE = 302, /* the sub-statuses tell */
    STATUS_CODE_REDIRECT = 400, /* done, with a hint at a better node */
    STATUS_CODE_NO_DATABASE = 500,
    STATUS_CODE_NO_TABLE = 550,
    STATUS_CODE_NO_COLUMN = 616,
    STATUS_CODE_SYNTAX = 700,
    STATUS_CODE_QUERY_MEMORY = 719,
    STATUS_CODE_NOT_LOGGED_IN = 802
};

/* From best to worst. */
typedef enum {
    STATUS_DONE,
    STATUS_PASSING, /* a retry may cure it */
    STATUS_REFUSED,
    STATUS_DENIED /* login or rights */
} StatusKind;

/* The message decides for the codes that stand for faults of any kind, such as 301, 305, 507 and 1100. Pipe codes that
 * ask for an action (1803, 1809, 1811...) are STATUS_REFUSED: a sender looks for those first. */
StatusKind status_kind(int32_t code, const char *message);

/* True for STATUS_DONE. Otherwise fails with PIPE_ERROR_UNREACHABLE, _DATA or _DENIED, and "SERVER: message (status
 * N)". */
bool status_check(const char *server, int32_t code, const char *message, GError **error);

/* A peer's text as one line of valid UTF-8, free of control characters and of bounded length. */
char *status_line(const char *message);
