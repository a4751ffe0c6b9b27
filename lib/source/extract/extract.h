/* From a source to a stream: once, once more from a checkpoint, or for ever. */
#pragma once

#include "model/scope.h"
#include "source/source.h"
#include "stream/writer.h"

typedef struct {
    const char *const *addresses;
    SourceOptions source;
    const char *checkpoint; /* or NULL */
    Scopes scopes;
    bool deletes; /* that scope is included, and can be met */

    /* With `source.following`. */
    bool streaming;          /* false: with a data directory, only its sealed files are followed */
    double patience_seconds; /* how long the source may be away */
    double poll_seconds;
    double sweep_seconds; /* between the starts of two sweeps of everything */
    double sweep_budget;  /* the share of the time that sweeps may take */

    double reread; /* the share of the points that is read again, though their statistics match */
} ExtractOptions;

/* Writes a whole stream, or all of one but its end if it fails. */
bool extract_run(const ExtractOptions *options, StreamWriter *out, GError **error);
