/* The last look at the target's tables before a file goes to them. */
#pragma once

#include "iotdb/server.h"

/* `file` is a GPtrArray of Points of one database. A load checks neither the order of a table's tags nor the types of
 * its columns, so this sets `fits` to whether they are still those of the target. If so, it makes the rows whole as
 * whole_rows.h describes, and adds the number of values gained to `gained`. */
bool table_file_prepare(Server *server, GPtrArray *file, bool *fits, uint64_t *gained, GError **error);
