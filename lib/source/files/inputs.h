/* What the paths that a user gave turn out to be. */
#pragma once

#include "source/files/partition.h"
#include "source/files/unflushed.h"

typedef enum {
    INPUT_FILE,
    INPUT_FOLDER,
    INPUT_NODE /* a data directory, or a folder among its TsFiles */
} InputKind;

typedef struct {
    InputKind kind;
    char *path; /* real */
    unsigned origin;
    const DataNode *node; /* that it is or lies in; or NULL */
    NodeScope scope;      /* this and the next only for INPUT_NODE */
    Unflushed unflushed;
} Input;

typedef struct {
    GPtrArray *all;    /* of Input; a data directory found below a folder follows that folder */
    GHashTable *nodes; /* path to DataNode */
} Inputs;

bool inputs_init(Inputs *inputs, const char *const *paths, GError **error);
void inputs_clear(Inputs *inputs); /* also after a failure */
