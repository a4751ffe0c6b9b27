/* Streams as text, in the formats of pipe-dump. */
#pragma once

#include "stream/reader.h"

#include <stdatomic.h>

typedef struct Dump Dump;

/* Embed it as the first member. A format appends to `text`, and calls dump_drain() when it has added much. */
struct Dump {
    bool (*take)(Dump *self, const Frame *frame, GError **error);
    void (*finish)(Dump *self); /* after a whole input; may be NULL */
    /* After any other; may be NULL. `origin` is the earlier stage that failed, or NULL. */
    void (*take_failure)(Dump *self, const char *origin, const GError *failure);
    void (*free)(Dump *self);

    GString *text;
    int fd;
    _Atomic uint64_t points, bytes;
};

Dump *dump_points_new(void);
Dump *dump_summary_new(void);
Dump *dump_jsonl_new(void);
void dump_free(Dump *dump);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dump, dump_free)

/* Writes the text of all the input to `fd`, which messages call stdout. */
bool dump_run(Dump *dump, StreamReader *in, int fd, GError **error);

/* Adds one frame's text. */
bool dump_take(Dump *dump, const Frame *frame, GError **error);

/* Writes the text so far, if there is enough to be worth a write. */
bool dump_drain(Dump *dump, GError **error);
