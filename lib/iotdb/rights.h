/* What the login may read. A server leaves the rest out of its results without a word. */
#pragma once

#include "iotdb/server.h"

/* Sets `hidden` if there are paths whose data the login may read, but not their schema. */
bool rights_hide_schema(Connection *connection, bool *hidden, GError **error);

/* Sets `shown` if the login may read the data and the schema of all that `pattern` could match. */
bool rights_show_all(Connection *connection, const char *pattern, bool *shown, GError **error);
