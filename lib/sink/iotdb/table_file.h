/* The last looks at the target's tables before a file goes to them: a GPtrArray of Points of one database. A load
 * checks neither the order of a table's tags nor the types of its columns, so both calls fail with PIPE_ERROR_NO_INPUT
 * unless those are still the file's. */
#pragma once

#include "iotdb/server.h"

/* Makes the rows whole as whole_rows.h describes, and adds the number of values gained to `gained`. */
bool table_file_prepare(Server *server, GPtrArray *file, uint64_t *gained, GError **error);

/* For the moment before a load or an insert, which an outage or a rate limit may put off for long. */
bool table_file_confirm(Connection *connection, const GPtrArray *file, GError **error);
