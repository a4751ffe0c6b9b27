/* The keys and values of a checkpoint's entries. tspipe-checkpoint(5) is the specification. */
#pragma once

#include "model/device.h"
#include "track/digest.h"

typedef enum {
    ENTRY_WINDOW = 'w',   /* series, first time */
    ENTRY_STANDING = 's', /* series, first time of a period */
    ENTRY_PERIOD = 'p',   /* first time */
    ENTRY_INTENT = 'i',   /* run, number */
    ENTRY_ROTATION = 'r',

    /* These have no time. */
    ENTRY_ITEM = 'c',        /* the name of an item of the catalogue */
    ENTRY_ITEM_INTENT = 'd', /* run, number */
    ENTRY_POSITION = 'k',    /* in a listener's spool */
    ENTRY_RECEIVED = 'l',    /* a series that a listener has passed on */
    ENTRY_KNOWN = 'm',       /* a kind and a name: anything else that it has */
    ENTRY_NOTE = 'n'         /* the name of an item; the sink's own */
} EntryKind;

/* Names a series in keys. No id is the start of another. */
GBytes *series_id_new(const Device *device, const char *measurement);

/* Reads one from the front of `in`; NULL if that breaks it. */
Device *series_id_read(Cursor *in, char **measurement);

/* Keys of one kind and owner sort as their times do. `owner` may be NULL. */
void entry_key(GByteArray *key, EntryKind kind, GBytes *owner, int64_t time);
bool entry_key_time(Bytes key, int64_t *time);

/* Neighbouring points of a series that the target has been sent. Windows of a series never overlap. */
typedef struct {
    Digest digest;
    bool doubtful; /* the target may hold anything in `digest.times`, and the rest of the digest is zero */
} Window;

Window window_doubtful(TimeRange times);
void window_write(const Window *window, GByteArray *value);
bool window_read(Bytes key, Bytes value, Window *window);

/* When the source gave this stamp for a series and period, the windows there, whose hashes add up to `hash`, were
 * found to match it. */
typedef struct {
    uint64_t stamp; /* 0 if there is no standing */
    uint64_t hash;
    bool proof; /* as in Summary */
} Standing;

void standing_write(const Standing *standing, GByteArray *value);
bool standing_read(Bytes value, Standing *standing);
