/* The parsers of replies, run on a buffer with no server: for tests and fuzzing. Both decode every row. */
#pragma once

#include "iotdb/rpc.h"

/* `frame` is a reply without its length. It is read as the reply to the call that it names. */
bool reply_check_frame(Bytes frame, GError **error);

/* A result block, read with the types that it gives itself. */
bool reply_check_block(Bytes block, GError **error);
