#include "stage/stage.h"

/* How long frames wait for more to be packed with; short, since live rows pass through here. */
#define GATHER_MS 10

static bool pass_unchanged(G_GNUC_UNUSED Stage *self, Frame *frame, StreamWriter *out, GError **error)
{
    return stream_write_frame(out, frame, error);
}

Stage stage_identity = { .pass = pass_unchanged };

void stage_free(Stage *stage)
{
    if (stage && stage->free)
        stage->free(stage);
}

bool stage_pass_all(Stage *stage, StreamReader *in, StreamWriter *out, const CodecChain *codecs, GError **error)
{
    bool end_due = false; /* an end is written only once it is known whether another stream follows */
    for (;;) {
        if (!stream_reader_wait(in, GATHER_MS) && !stream_writer_flush(out, error))
            return false;

        g_autoptr(Frame) frame = NULL;
        bool read = stream_read(in, &frame, error);
        if (read && !frame)
            return true;
        if (end_due && !stream_write_end_before_more(out, read ? error : NULL))
            return false;
        if (!read)
            return false;

        end_due = frame->kind == FRAME_END;
        if (frame->kind == FRAME_HEADER)
            stream_writer_set_codecs(out, codecs ? codecs : stream_reader_codecs(in));
        if (end_due ? stage->end && !stage->end(stage, out, error) : !stage->pass(stage, frame, out, error))
            return false;
    }
}

bool stage_run(Stage *stage, StreamReader *in, StreamWriter *out, const CodecChain *codecs, GError **error)
{
    return stage_pass_all(stage, in, out, codecs, error) && stream_write_end(out, error);
}
