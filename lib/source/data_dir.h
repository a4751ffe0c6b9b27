/* A running server, read from its own files. */
#pragma once

#include "source/source.h"

/* Each look flushes, unless `sealed_only`. The server gives precision, partitions, schema and TTL. */
Source *data_dir_source_open(const Address *address, const SourceOptions *options, GError **error);
