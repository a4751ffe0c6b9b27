/* A single pass that remembers nothing. */
#pragma once

#include "source/source.h"
#include "stream/writer.h"

/* Writes the points in `range` of a source that has had its look. */
bool pass_run(Source *source, TimeRange range, StreamWriter *out, GError **error);
