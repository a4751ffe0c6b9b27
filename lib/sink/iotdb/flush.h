/* FLUSH, without which rows in a server's memory do not outlive a crash. */
#pragma once

#include "sink/iotdb/courier.h"

typedef enum {
    FLUSH_BEFORE_WRITING, /* the databases that this courier has not flushed yet; some may not exist */
    FLUSH_WRITTEN,
    FLUSH_IF_ALLOWED /* as FLUSH_WRITTEN, but a login without the right is no failure */
} FlushKind;

/* Flushes the databases that hold, or lie below, what is `touched`. */
bool courier_flush(Courier *courier, Connection *connection, GHashTable *touched, FlushKind kind, GError **error);

/* PIPE_ERROR_DENIED if the login may not flush. It flushes nothing. */
bool flush_check_right(Server *server, GError **error);
