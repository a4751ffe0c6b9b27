/* Reads JSON lines as the frames of one or more streams. tspipe-jsonl(5) is the specification. */
#pragma once

#include "stream/frame.h"

typedef struct JsonlReader JsonlReader;

/* Borrows the descriptor. `name` is what messages call it. `precision` is for a header that has none. */
JsonlReader *jsonl_reader_new(int fd, const char *name, Precision precision);
void jsonl_reader_free(JsonlReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JsonlReader, jsonl_reader_free)

/* These do what stream_read() and the calls like it do. Rows come in frames as soon as the input pauses. */
bool jsonl_read(JsonlReader *reader, Frame **next, GError **error);
const char *jsonl_reader_failed_tool(const JsonlReader *reader);
bool jsonl_reader_failure_was_shown(const JsonlReader *reader);
