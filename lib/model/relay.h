/* A schema or auth request of a server's own pipe, kept in that server's bytes. What it does is always read from those
 * bytes, so no stream can say one thing and send another. Immutable and counted. */
#pragma once

#include "base/cursor.h"
#include "model/scope.h"

#define LIMIT_RELAY_BYTES ((size_t)512 << 20)

/* The values are the types of IoTDB's requests, and are stored in streams. */
typedef enum {
    RELAY_NODE = 100,
    RELAY_SCHEMA_SNAPSHOT = 102,
    RELAY_PLAN = 200,
    RELAY_CONFIG_SNAPSHOT = 202
} RelayType;

typedef enum {
    VERB_MAKE,
    VERB_ALTER,
    VERB_DROP,
    VERB_DROP_DEVICES, /* of a table; `devices` says which */
    VERB_GRANT,        /* also a revoke */
    VERB_PASSWORD
} Verb;

typedef enum {
    SUBJECT_DATABASE, /* path */
    SUBJECT_SERIES,   /* path, which may have wildcards unless it is made */
    SUBJECT_DEVICE,   /* path, likewise, uses a template */
    SUBJECT_TEMPLATE, /* name; once more for each field, which is `member` */
    SUBJECT_MOUNT,    /* the template `name` is set on path */
    SUBJECT_TTL,      /* path; ttl_ms, which is negative to unset it */
    SUBJECT_RULE,     /* a pattern that it acts on in some other way */
    SUBJECT_TABLES,   /* path is a database of the table model, or NULL for all of them */
    SUBJECT_TABLE     /* the table `name` in the database at path; `member` is a column that it drops */
} SubjectKind;

typedef struct {
    SubjectKind kind;
    char *path, *name, *member;
    int64_t ttl_ms;
} Subject;

typedef struct {
    RelayType type;
    GBytes *body; /* a snapshot's is laid out by relay_pack_snapshot() */

    int code; /* of a plan or node; a config snapshot's kind of file */
    Verb verb;
    Scopes scopes;     /* none if it asks for nothing */
    GArray *subjects;  /* of Subject */
    char *user, *role; /* whom it is about; with both, the user gets or loses the role */
    Bytes devices;     /* i32 count, then records of a mods file */

    GArray *files;    /* of Bytes, with NULL data for one that is absent; a snapshot's alone */
    GStrv parameters; /* key, value, key, value... */
} Relay;

/* Fails with PIPE_ERROR_DATA for a request that is malformed, or of a kind whose effect is not known. */
Relay *relay_new(int type, GBytes *body, GError **error);
Relay *relay_ref(const Relay *relay);
void relay_unref(Relay *relay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Relay, relay_unref)

GBytes *relay_pack_snapshot(const Bytes *files, size_t count, const char *const *parameters);

/* The part of it that lies within `scopes`; NULL if there is none. */
Relay *relay_within(const Relay *relay, Scopes scopes);

/* Drops in the tree model and TTLs never travel as relays: as plain changes they spare what others have put there. */
bool relay_must_be_translated(const Relay *relay);

/* As in "relayed request about user alice". It holds no secret. */
char *relay_describe(const Relay *relay);

static inline Subject *relay_subject(const Relay *relay, size_t index)
{
    return &g_array_index(relay->subjects, Subject, index);
}

static inline bool relay_is_snapshot(const Relay *relay)
{
    return relay->type == RELAY_SCHEMA_SNAPSHOT || relay->type == RELAY_CONFIG_SNAPSHOT;
}

/* What a server must call one of a snapshot's files. */
char *relay_file_name(const Relay *relay, size_t index);

/* A path or a pattern as plan nodes hold it. */
char *relay_read_path(Cursor *in);
