/* Apart from the checks in sink.c, so that pipectl can make those without linking every kind's libraries. */
#include "sink/kinds.h"

static Sink *(*const OPENERS[SINK_UNKNOWN])(const char *rest, const SinkOptions *options, GError **error) = {
    [SINK_TSFILE] = tsfile_sink_open, [SINK_FILE] = file_sink_open,    [SINK_EXEC] = exec_sink_open,
    [SINK_NULL] = null_sink_open,     [SINK_SERVER] = iotdb_sink_open, [SINK_HTTP] = http_sink_open,
};

Sink *sink_open(const char *target, const SinkOptions *options, GError **error)
{
    if (!sink_check_usage(target, options, error))
        return NULL;
    const char *rest;
    SinkKind kind = sink_kind_of(target, &rest);
    return OPENERS[kind](rest, options, error);
}
