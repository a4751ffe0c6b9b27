/* Finds out, reading as little as it can, whether the target has what the source has of some series, each in one
 * range, and sends what it lacks. */
#pragma once

#include "source/extract/tracker.h"

typedef enum {
    AUDIT_THOROUGH, /* what statistics cannot vouch for is read again in whole */
    AUDIT_RECENT,   /* only its newest points are */
    AUDIT_SEED      /* reads only before the first window, since the source may be out of date */
} AuditKind;

/* Statistics miss a change that keeps count, sum and extremes. So in each sweep some series are read again whatever
 * they say: those whose hash is within `share` of all hashes from `start`. */
typedef struct {
    uint64_t start;
    double share;
} Rotation;

uint64_t rotation_end(Rotation rotation);

typedef struct Audit Audit;

/* Takes the device list over. Each series is audited where it is `wanted`, which is within one period. It has its
 * summary, unless the run is following a source that can summarize. */
Audit *audit_new(Tracker *tracker, Source *source, GPtrArray *devices, AuditKind kind, Rotation rotation);
void audit_free(Audit *audit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Audit, audit_free)

/* Does all of it; or, when following, a part that takes a fraction of a second. It may be called again after a
 * failure. */
bool audit_step(Audit *audit, bool *done, GError **error);
