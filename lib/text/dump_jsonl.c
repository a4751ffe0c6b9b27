/* The whole stream as JSON lines. */
#include "cli/tool.h"
#include "text/dump.h"
#include "text/jsonl/writer.h"

typedef struct {
    Dump dump;
    JsonlWriter writer;
    bool end_due; /* an end is written only once it is known whether another stream follows */
} JsonlDump;

static bool drain(void *dump, G_GNUC_UNUSED uint64_t points, GError **error)
{
    return dump_drain(dump, error);
}

static JsonlWriter *writer_after_end(Dump *self, bool more)
{
    JsonlDump *dump = (JsonlDump *)self;
    dump->writer.text = self->text;
    if (dump->end_due)
        jsonl_write_end(&dump->writer, more);
    dump->end_due = false;
    return &dump->writer;
}

static bool take(Dump *self, const Frame *frame, GError **error)
{
    JsonlWriter *writer = writer_after_end(self, true);
    ((JsonlDump *)self)->end_due = frame->kind == FRAME_END;
    return frame->kind == FRAME_END || (jsonl_write_frame(writer, frame, error) && dump_drain(self, error));
}

static bool finish(Dump *self, G_GNUC_UNUSED GError **error)
{
    writer_after_end(self, false);
    return true;
}

static void take_failure(Dump *self, const char *origin, const GError *failure)
{
    bool printed = origin || error_status(failure) < PIPE_ERROR_SIGNAL;
    jsonl_write_failure(writer_after_end(self, true), origin ? origin : tool_name(), failure,
                        printed ? jsonl_audience(self->fd) : 0);
}

static void free_dump(Dump *self)
{
    g_free(self);
}

Dump *dump_jsonl_new(void)
{
    JsonlDump *dump = g_new(JsonlDump, 1);
    *dump = (JsonlDump){
        .dump = { .take = take, .finish = finish, .take_failure = take_failure, .free = free_dump },
        .writer = { .after_line = drain, .context = dump },
    };
    return &dump->dump;
}
