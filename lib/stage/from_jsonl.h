/* jsonl:FILE, the source that is a stream already. */
#pragma once

#include "model/selection.h"
#include "stream/std_streams.h"

bool address_is_jsonl(const char *address);

/* Writes what `selection` selects of its streams to `streams->out`, as stage_run() does. `precision` is for a stream
 * that has none. */
bool jsonl_extract(const char *address, const Selection *selection, Precision precision, StdStreams *streams,
                   GError **error);
