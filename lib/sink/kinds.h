/* The kinds of target. Each is given its address without the scheme, except for a server and a URL. */
#pragma once

#include "sink/sink.h"

Sink *null_sink_open(const char *nothing, const SinkOptions *options, GError **error);
Sink *file_sink_open(const char *path, const SinkOptions *options, GError **error);
Sink *tsfile_sink_open(const char *folder, const SinkOptions *options, GError **error);
Sink *iotdb_sink_open(const char *address, const SinkOptions *options, GError **error);
Sink *exec_sink_open(const char *command, const SinkOptions *options, GError **error);
Sink *http_sink_open(const char *url, const SinkOptions *options, GError **error);

bool http_sink_check_usage(const char *url, const SinkOptions *options, GError **error);
bool exec_sink_check_usage(const char *command, const SinkOptions *options, GError **error);
