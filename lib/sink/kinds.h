/* The kinds of target. Each is given its address without the scheme, except for a server and a URL. */
#pragma once

#include "sink/sink.h"

typedef enum {
    SINK_TSFILE,
    SINK_FILE,
    SINK_EXEC,
    SINK_NULL,
    SINK_SERVER,
    SINK_HTTP,
    SINK_UNKNOWN
} SinkKind;

/* Sets `rest` to what that kind is given. */
SinkKind sink_kind_of(const char *target, const char **rest);

Sink *null_sink_open(const char *nothing, const SinkOptions *options, GError **error);
Sink *file_sink_open(const char *path, const SinkOptions *options, GError **error);
Sink *tsfile_sink_open(const char *folder, const SinkOptions *options, GError **error);
Sink *iotdb_sink_open(const char *address, const SinkOptions *options, GError **error);
Sink *exec_sink_open(const char *command, const SinkOptions *options, GError **error);
Sink *http_sink_open(const char *url, const SinkOptions *options, GError **error);

bool exec_sink_check_usage(const char *command, const SinkOptions *options, GError **error);
