/* The running processes of one plan. None of them, nor any child of theirs, outlives the Chain or this process. */
#pragma once

#include "control/plan.h"

typedef struct Chain Chain;

/* Each is given a whole line, without its end. `stage` is an index into the plan's stages. */
typedef struct {
    void (*status)(guint stage, const char *json, void *context);
    void (*message)(const char *line, void *context);
    void *context;
} ChainListener;

/* The process must have no other children. `plan` must outlive the chain. */
Chain *chain_start(const Plan *plan, ChainListener listener, GError **error);

/* Kills what is left. */
void chain_free(Chain *chain);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chain, chain_free)

/* Waits up to `timeout_ms` for lines, and sees to stages that have ended. False once all have. */
bool chain_poll(Chain *chain, int timeout_ms);

/* Asks the stages to end. Those that do not are killed after CHAIN_KILL_SECONDS. */
#define CHAIN_KILL_SECONDS 10
void chain_stop(Chain *chain);

/* Whether the last stage has ended with status 0. */
bool chain_succeeded(const Chain *chain);

/* What went wrong first, so far, or NULL. Its code is a tool's exit status, or else PIPE_ERROR_IO. */
GError *chain_failure(const Chain *chain);
