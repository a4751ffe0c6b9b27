/* What a pipe is and should be doing: the file pipe.json, which is only ever replaced whole. */
#pragma once

#include "control/home.h"
#include "control/pairs.h"

#include <stdint.h>

typedef enum {
    PIPE_RUNNING,
    PIPE_STOPPED,
    PIPE_DROPPED
} PipeState;

const char *pipe_state_name(PipeState state);

typedef struct {
    char *name;
    PipeState state;
    bool finished; /* a snapshot that dropped itself */
    int64_t created_ms, changed_ms;
    int64_t revision; /* counts the changes; the supervisor starts its chain anew at each */
    int64_t epoch;    /* counts the fresh starts, and names the checkpoint */
    GPtrArray *parts[PART_COUNT];
} Definition;

Definition *definition_new(const char *name);
void definition_free(Definition *definition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Definition, definition_free)

/* PIPE_ERROR_NO_INPUT if there is none. A dropped pipe has one, without parameters. */
Definition *definition_load(const Home *home, const char *name, GError **error);

/* The same, but a dropped pipe counts as none. */
Definition *definition_load_live(const Home *home, const char *name, GError **error);

/* Stores it durably as the next revision. The caller holds the EditLock. */
bool definition_save(const Home *home, Definition *definition, GError **error);

/* Stores it as dropped, which also forgets its passwords. */
bool definition_save_dropped(const Home *home, Definition *definition, GError **error);

char *definition_checkpoint(const Home *home, const Definition *definition);

/* Removes the checkpoints of earlier epochs, and all of a dropped pipe. No chain may be running. */
void definition_sweep(const Home *home, const Definition *definition);
