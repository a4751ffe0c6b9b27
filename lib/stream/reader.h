/* Reads the frames of one or more streams, one after another, and checks them. */
#pragma once

#include "codec/codec.h"
#include "stream/frame.h"

typedef struct StreamReader StreamReader;

/* Borrows the descriptor. `name` is what messages call it. */
StreamReader *stream_reader_new(int fd, const char *name);
void stream_reader_free(StreamReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StreamReader, stream_reader_free)

/* Sets `next` to the next frame, or to NULL where the input ends after a whole stream. Empty, cut or damaged input is
 * PIPE_ERROR_DATA. A stream that ends in a failure fails with that status and reason. */
bool stream_read(StreamReader *reader, Frame **next, GError **error);

/* Whether more input has come, waiting at most `timeout_ms`. */
bool stream_reader_wait(StreamReader *reader, int timeout_ms);

/* The codecs of the packed frame that the last frame came in; an empty chain if it came bare. */
const CodecChain *stream_reader_codecs(const StreamReader *reader);

/* Whether a read failed only because the input ended within a stream. */
bool stream_reader_was_cut(const StreamReader *reader);

/* After a stream's failure: the tool that it came from, and whether that tool has already printed it where this
 * process would. NULL and false otherwise. */
const char *stream_reader_failed_tool(const StreamReader *reader);
bool stream_reader_failure_was_shown(const StreamReader *reader);
