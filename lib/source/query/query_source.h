/* A running server, read by query. */
#pragma once

#include "source/source.h"

Source *query_source_open(const Address *address, const SourceOptions *options, GError **error);
