/* A stage turns streams into streams. The loop around it keeps ends and failures right. */
#pragma once

#include "stream/reader.h"
#include "stream/writer.h"

typedef struct Stage Stage;

/* Embed it as the first member. */
struct Stage {
    /* Writes what becomes of a frame of any kind but an end. It may change the frame. */
    bool (*pass)(Stage *self, Frame *frame, StreamWriter *out, GError **error);
    /* Writes what it has held back, before each stream's end. May be NULL. */
    bool (*end)(Stage *self, StreamWriter *out, GError **error);
    void (*free)(Stage *self); /* may be NULL */
};

void stage_free(Stage *stage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stage, stage_free)

/* Passes every frame on as it is. */
extern Stage stage_identity;

/* Runs to the end of the input. The output is packed with `codecs`, or as the input is where that is NULL. After a
 * failure the output has no end yet. */
bool stage_run(Stage *stage, StreamReader *in, StreamWriter *out, const CodecChain *codecs, GError **error);

/* The same, but the last stream's end is left to the caller. */
bool stage_pass_all(Stage *stage, StreamReader *in, StreamWriter *out, const CodecChain *codecs, GError **error);
