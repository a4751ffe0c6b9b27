/* Writes streams: a header, frames, an end; then maybe the next. */
#pragma once

#include "codec/codec.h"
#include "stream/frame.h"

typedef struct StreamWriter StreamWriter;

/* Borrows the descriptor. `name` is what messages call it. */
StreamWriter *stream_writer_new(int fd, const char *name);

/* Writes nothing, but hands each frame to `take`, which may change it. Ends, failures and codecs do not apply. */
typedef bool (*FrameFunc)(Frame *frame, void *context, GError **error);
StreamWriter *stream_writer_new_tap(FrameFunc take, void *context);

void stream_writer_free(StreamWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StreamWriter, stream_writer_free)

/* From now on frames are gathered and packed with `codecs`. Bare frames, the default, are written at once. */
void stream_writer_set_codecs(StreamWriter *writer, const CodecChain *codecs);

bool stream_write_header(StreamWriter *writer, const Header *header, GError **error);
bool stream_write_points(StreamWriter *writer, const Points *points, GError **error);
bool stream_write_deletion(StreamWriter *writer, const Deletion *deletion, GError **error);
bool stream_write_change(StreamWriter *writer, const Change *change, GError **error);
bool stream_write_mark(StreamWriter *writer, const Mark *mark, GError **error);
bool stream_write_end(StreamWriter *writer, GError **error);

/* Ends the stream and opens the next in one write, so that a crash between the two cannot pass for a success. */
bool stream_write_end_before_more(StreamWriter *writer, GError **error);

/* Passes on a frame of any kind as it was read. Its members must not have been taken. One from a tap has
 * no payload, and is written from its members. */
bool stream_write_frame(StreamWriter *writer, const Frame *frame, GError **error);

/* Writes what has been gathered for packing. */
bool stream_writer_flush(StreamWriter *writer, GError **error);

/* Ends the stream, or writes a whole one, with a failure of `tool`. `shown` says that it is printed on our stderr. */
void stream_write_failure(StreamWriter *writer, const char *tool, const GError *failure, bool shown);

/* Points and bytes written so far. */
uint64_t stream_writer_points(const StreamWriter *writer);
uint64_t stream_writer_bytes(const StreamWriter *writer);
