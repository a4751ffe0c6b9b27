/* The file that keeps refused points, as streams that can be mended and sent again. A checkpoint moves past those
 * points, so it may be their only copy: it only ever grows, by whole streams. Any thread may call these. */
#pragma once

#include "stream/frame.h"

/* In the message of a run that ends with 65 for this alone. */
#define REJECTS_KEPT " points were refused, and are kept in "

typedef struct Rejects Rejects;

/* Changes nothing. It refuses a file that exists and is no stream, or that another run has open. */
Rejects *rejects_open(const char *path, GError **error);

/* Takes back what was not committed. */
void rejects_free(Rejects *rejects);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rejects, rejects_free)

/* Says where the next points come from, and trims a stream that a crash left unfinished. */
bool rejects_begin(Rejects *rejects, const Header *source, GError **error);

/* Adds the points of one series, whose times are in `precision`, and warns with `reason` unless it did for that series
 * or for too many. After a failure here or in a commit, every commit fails. */
bool rejects_add(Rejects *rejects, const Points *points, Precision precision, const char *reason, GError **error);

bool rejects_are_pending(Rejects *rejects);

/* Makes all that was added durable. */
bool rejects_commit(Rejects *rejects, GError **error);
