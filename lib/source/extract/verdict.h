/* The audit of one series: what to read next, from its summary and the ledger's totals. */
#pragma once

#include "source/extract/audit.h"

typedef struct {
    const DeviceSeries *entry;
    Series *series; /* `wanted` is the range under audit */
    GBytes *id;

    bool done;
    bool summarized;   /* nothing has been sent for it by others since its summary was taken */
    TimeRange to_read; /* empty while it waits for a verdict */
    uint64_t expected; /* points in that */

    bool begun, caught_up; /* the first verdict is made; all beyond the last window is read */
    size_t depth;          /* how many of the last windows were read again */
    TimeRange unread;      /* the part of the range that is before them */
} Case;

typedef struct {
    Tracker *tracker;
    const Source *source;
    AuditKind kind;
    Rotation rotation;
} Court;

/* Sets `done` or `to_read`. */
bool verdict_make(const Court *court, Case *pending, GError **error);
