/* Fits points to what the target has, where that changes no value and no time, and refuses the rest. */
#pragma once

#include "model/deletion.h"
#include "sink/iotdb/schema.h"

typedef struct {
    Precision precision;
    unsigned tsfile_version; /* 0 if the points go as tablets */
    size_t request_limit;    /* the longest body */
} TargetRules;

/* Is given the refused points of one series, as they came. `reason` is a sentence that names the series. */
typedef bool (*RefuseFunc)(const Points *refused, const char *reason, void *context, GError **error);

typedef struct {
    const TargetRules *rules;
    Precision precision; /* of the points; not unknown */
    const KnownDevice *known;
    RefuseFunc refuse;
    void *context;
} Adaptation;

/* Returns what is accepted, pruned, so maybe without a column. It shares the pages that need no change. */
Points *adapt_points(const Points *points, const Adaptation *adaptation, GError **error);

/* Changes its times to another precision. Its range may become empty. */
void adapt_deletion(Deletion *deletion, Precision from, Precision to);

/* The same for what a dropped series was sent. */
void adapt_sent(Change *change, Precision from, Precision to);

/* Why nothing may be written or deleted under this name, or NULL. */
const char *adapt_name_fault(const Device *device, const char *measurement);
