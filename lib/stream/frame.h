/* The frames of a stream, as tspipe-stream(5) describes them. */
#pragma once

#include "model/change.h"
#include "model/deletion.h"
#include "model/points.h"

/* The values are stored in streams. */
typedef enum {
    FRAME_HEADER = 'H',
    FRAME_POINTS = 'P',
    FRAME_CHANGE = 'C',
    FRAME_MARK = 'M',
    FRAME_END = 'E',
    FRAME_PACKED = 'Z', /* a run of the others, compressed; readers unpack it */
    FRAME_DENSE = 'D'   /* the same, with the points recoded first */
} FrameKind;

typedef struct {
    char *source;         /* for messages */
    char *identity;       /* of the source's data */
    char *cluster_id;     /* NULL if unknown */
    GPtrArray *endpoints; /* of char *: the source's nodes */
    Precision precision;
    GPtrArray *steps;   /* of char *: what each stage selected or renamed, as options */
    GPtrArray *renames; /* of char *: old, new, old, new... in the order applied */
    bool following;     /* it ends only when stopped */

    /* Both NULL unless the source read a checkpoint. */
    char *run;        /* names this stream */
    char *generation; /* of the checkpoint that it starts from */

    char *target; /* only in acknowledgements: the target's identity */
} Header;

Header *header_new(void);
Header *header_copy(const Header *header);
void header_free(Header *header);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Header, header_free)

typedef struct {
    GBytes *key;
    GBytes *value; /* NULL removes the key */
} Update;

typedef struct {
    /* An intent says what the source is about to send. It is stored before any later frame reaches the target, where
     * other marks are stored after every earlier frame has. */
    bool intent;
    GArray *updates; /* of Update */

    uint64_t done, total; /* the source's progress in a measure of its own; a total of 0 is unknown */
    int64_t complete_at;  /* Unix microseconds: all that the source had then comes before this mark; 0 if unknown */
    uint64_t backlog;     /* points that the source knows of and has not sent */
    char *trouble;        /* the fault that the source is retrying, or NULL */
} Mark;

Mark *mark_new(void);
void mark_free(Mark *mark);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mark, mark_free)

/* Copies both; a NULL `value` removes the key. */
void mark_add_update(Mark *mark, Bytes key, const Bytes *value);

/* A frame that was read. Take a member over with g_steal_pointer(). */
typedef struct {
    FrameKind kind;  /* never a packed kind; FRAME_END only for a success */
    GBytes *payload; /* as it was read */
    Header *header;  /* the one member that goes with the kind; an end has none */
    Points *points;
    Deletion *deletion; /* a FRAME_CHANGE has this or the next */
    Change *change;
    Mark *mark;
} Frame;

void frame_free(Frame *frame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Frame, frame_free)
