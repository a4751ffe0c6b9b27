/* Turns what the delivery loop sees into the tool's status, which another thread samples. */
#pragma once

#include "cli/status.h"
#include "sink/sink.h"

typedef struct {
    GMutex lock;
    const Sink *sink; /* or NULL */
    Status earlier;   /* the totals of the sinks before it */
    bool following;
    uint64_t received;   /* points */
    uint64_t superseded; /* of those, settled and never sent, since a later frame overwrote or deleted them */
    uint64_t changes;    /* that are received and not durable */
    double fraction;     /* of the source's work, in the last mark */
    uint64_t marked;     /* points received by then */
    int64_t complete_at; /* of the last durable mark that had one */
    uint64_t backlog;
    bool source_troubled, source_incomplete;
} Gauge;

void gauge_init(Gauge *gauge);
void gauge_sample(Status *status, void *context);

/* Call it with NULL before the sink is freed. */
void gauge_set_sink(Gauge *gauge, const Sink *sink);

void gauge_receive(Gauge *gauge, const Frame *frame);
/* `received` is what the gauge had received when the mark came. */
void gauge_confirm_mark(Gauge *gauge, const Mark *mark, uint64_t received);
void gauge_confirm_change(Gauge *gauge);
