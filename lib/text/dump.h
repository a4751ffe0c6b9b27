/* Streams as text, in the formats of pipe-dump. */
#pragma once

#include "stream/reader.h"
#include "text/dump_options.h"

#include <stdatomic.h>

typedef struct Dump Dump;

/* Embed it as the first member. A format appends to `text`, and calls dump_drain() when it has added much. */
struct Dump {
    bool (*take)(Dump *self, const Frame *frame, GError **error);
    bool (*finish)(Dump *self, GError **error); /* after a whole input or batch; may be NULL */
    /* After any other; may be NULL. `origin` is the earlier stage that failed, or NULL. */
    void (*take_failure)(Dump *self, const char *origin, const GError *failure);
    void (*free)(Dump *self);

    GString *text;
    int fd;
    _Atomic uint64_t points, bytes;
};

/* `format` is points, summary, jsonl, csv or line. The options' strings are borrowed. Errors are PIPE_ERROR_USAGE. */
Dump *dump_new(const char *format, const DumpOptions *options, GError **error);
void dump_free(Dump *dump);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dump, dump_free)

/* Writes the text of all the input to `fd`, which messages call stdout. */
bool dump_run(Dump *dump, StreamReader *in, int fd, GError **error);

/* In place of dump_run(), for batches in memory: from now on all text is appended to `text`, which is borrowed. */
void dump_into(Dump *dump, GString *text);

/* Adds one frame's text, or holds it back. A header must come first, and holds for all batches up to the next. */
bool dump_take(Dump *dump, const Frame *frame, GError **error);

/* Adds what was held back. For csv and line, the text since the last call is then whole in itself. */
bool dump_finish(Dump *dump, GError **error);

/* The rest is for the formats. */

Dump *dump_points_new(const DumpOptions *options, GError **error);
Dump *dump_csv_new(const DumpOptions *options, GError **error);
Dump *dump_line_new(const DumpOptions *options, GError **error);
Dump *dump_summary_new(void);
Dump *dump_jsonl_new(void);

/* Fails if the frame is a change, which the format cannot show. */
bool dump_refuse_change(const Frame *frame, const char *format, GError **error);

/* Writes the text so far, if there is enough to be worth a write. */
bool dump_drain(Dump *dump, GError **error);
