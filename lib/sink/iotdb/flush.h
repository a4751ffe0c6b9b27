/* FLUSH, without which rows in a server's memory do not outlive a crash. */
#pragma once

#include "sink/iotdb/courier.h"

typedef enum {
    FLUSH_BEFORE_WRITING, /* the databases that this courier has not flushed yet; some may not exist */
    FLUSH_WRITTEN,
    FLUSH_IF_ALLOWED, /* as FLUSH_WRITTEN, but a login without the right is no failure */
    FLUSH_RECOUNT     /* nor are DataNodes that are away */
} FlushKind;

/* Flushes the databases that hold, or lie below, what is `touched`. DataNodes that are away fail it, unless the FLUSH
 * before missed just the same ones: those have taken no rows in between. */
bool courier_flush(Courier *courier, Connection *connection, GHashTable *touched, FlushKind kind, GError **error);

/* To call before a write, since a node that was away may have come back to take it. */
bool flush_recount_absentees(Courier *courier, Connection *connection, GHashTable *touched, GError **error);

/* PIPE_ERROR_DENIED if the login may not flush. It flushes nothing. */
bool flush_check_right(Server *server, GError **error);
