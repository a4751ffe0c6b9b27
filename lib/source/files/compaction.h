/* Which files of a partition count while compactions are unfinished. */
#pragma once

#include "base/error.h"

#define COMPACTION_LOG_SUFFIX "-compaction.log"

typedef enum {
    SIDE_SEQUENCE,
    SIDE_UNSEQUENCE,
    SIDE_COUNT
} Side;

extern const char *const side_names[SIDE_COUNT];

/* One listing of a partition. */
typedef struct {
    char *folders[SIDE_COUNT];
    GHashTable *names[SIDE_COUNT];
    GHashTable *superseded; /* the paths of the TsFiles that do not count */
} Sides;

void sides_clear(Sides *sides);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sides, sides_clear)

/* Fills `superseded` from the logs. Adds to `faults` where neither the sources nor the targets are all there. */
bool compactions_resolve(Sides *sides, GPtrArray *faults, GError **error);
