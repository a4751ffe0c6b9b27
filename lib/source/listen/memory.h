/* What a listener has passed on. A sender's deletes and drops name patterns, and reach only what is in here. It lives
 * in the checkpoint, whose entries tspipe-checkpoint(5) describes. */
#pragma once

#include "source/listen/spool.h"
#include "stream/frame.h"
#include "track/store.h"

/* A series that was sent points or a definition. */
typedef struct {
    Device *device;
    char *measurement;
    const char *sender; /* interned */
    TimeRange times;    /* holds all its points that were sent */
    uint64_t count;     /* at least how many those are */
} Remembered;

typedef enum {
    KNOWN_DATABASE = 'd', /* by its path */
    KNOWN_DEVICE = 'a',   /* by its path: it uses a template */
    KNOWN_TEMPLATE = 'f', /* by its name, to its fields parted by dots */
    KNOWN_MOUNT = 'p',    /* by its path, to the template */
    KNOWN_TTL = 'l',      /* by its rule, to its milliseconds */
    KNOWN_TABLE = 't',    /* by DATABASE.TABLE */
    KNOWN_SENDER = 's'    /* by its cluster's id: it sends schema */
} KnownKind;

typedef struct Memory Memory;

/* `store` may be NULL. */
Memory *memory_new(TrackStore *store, GError **error);
void memory_free(Memory *memory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Memory, memory_free)

/* Series are kept apart by sender, so that a drop at one spares what others sent. The calls below are about this one.
 */
void memory_choose_sender(Memory *memory, const char *sender);

bool memory_has_series(const Memory *memory, const Device *device, const char *measurement);

/* Adds the series if it is new. The caller may change its times and count. */
Remembered *memory_series(Memory *memory, const Device *device, const char *measurement);
void memory_forget_series(Memory *memory, const Remembered *series);

/* The Remembered that `wanted` takes, borrowed, in a stable order. Unless `paths` is NULL, only the series at those
 * paths of the tree are looked at. */
typedef bool (*RememberedTest)(const Remembered *series, const void *context);
GPtrArray *memory_find_series(const Memory *memory, const char *const *paths, RememberedTest wanted,
                              const void *context);

/* NULL if it is not known. A NULL `value` forgets it. */
const char *memory_get(const Memory *memory, KnownKind kind, const char *name);
void memory_set(Memory *memory, KnownKind kind, const char *name, const char *value);

/* The value for the path itself, or for the nearest one above it. */
const char *memory_get_above(const Memory *memory, KnownKind kind, const char *path);

/* The names that are `prefix` or lie below it. */
GStrv memory_names_within(const Memory *memory, KnownKind kind, const char *prefix);

/* Moves the changes so far, and the position, into a mark. Without one they are dropped. */
void memory_take_updates(Memory *memory, Position position, Mark *mark);

/* Leaves it as it is if the checkpoint has none. */
bool position_read(TrackStore *store, Position *position, GError **error);
