/* From the spool to the stream: in the order of arrival, except that a request waits for those that it depends on. */
#pragma once

#include "source/listen/translate.h"

typedef struct {
    Translator translator;
    Spool *spool;
    Position position; /* of what has been written */
    bool tracked;      /* marks carry it, and the memory, to a checkpoint */
    int64_t patience;  /* microseconds from its arrival that a request waits for others */

    /* Called whenever there is nothing to write. `behind` says that a request is waiting. */
    bool (*rest)(bool behind, void *context, GError **error);
    void *context;
} Feed;

/* Writes the oldest request, and any that it waits for; or rests once if there is none. */
bool feed_step(Feed *feed, GError **error);
