/* Keeps a server from being copied onto itself. */
#pragma once

#include "iotdb/server.h"
#include "stream/frame.h"

/* Whether the stream was read from this server. It may ask the server, and changes nothing there. */
bool self_copy_detect(Server *server, const Header *header, bool *same, GError **error);

/* For such a stream: PIPE_ERROR_USAGE unless the frame leads away from where the source reads. */
bool self_copy_check(const char *target, const Frame *frame, GError **error);
