/* On older servers FLUSH does not wait for a memtable that the server, or another client, had begun to write out. Its
 * rows are then in no sealed file yet. So the files that were open before a FLUSH are waited for after it. */
#pragma once

#include "source/files/partition.h"

/* The paths of the open TsFiles of those `partitions` that touch `range`. */
GPtrArray *sealing_list_open(const GPtrArray *partitions, TimeRange range, GError **error);

/* Returns once each is sealed or gone. PIPE_ERROR_UNREACHABLE if none of them has changed for two minutes. */
bool sealing_await(GPtrArray *paths, GError **error);
