/* One item of a server's catalogue as it now is, or the news that it is gone: the body of a change frame that is no
 * delete. tspipe-schema(7) says what a target does with each. */
#pragma once

#include "base/time.h"
#include "model/scope.h"
#include "model/types.h"

/* An item depends only on kinds before its own, so items are made in this order and dropped in the reverse. The values
 * are stored in streams. */
typedef enum {
    CHANGE_DATABASE = 2, /* path */
    CHANGE_TTL,          /* path, which is a device or ends in .**; ttl_ms */
    CHANGE_TEMPLATE,     /* name, aligned, fields */
    CHANGE_MOUNT,        /* the template `name` is set on path */
    CHANGE_SERIES,       /* path, aligned, form, alias, tags, attributes, removed; sent if it is dropped */
    CHANGE_ROLE,         /* role */
    CHANGE_USER,         /* user */
    CHANGE_MEMBER,       /* user has role */
    CHANGE_GRANT,        /* user or role has the privilege `name` on path, or on the whole server without one */
    CHANGE_KINDS_END
} ChangeKind;

#define TTL_FOR_EVER INT64_MAX

typedef struct {
    DataType type;
    Encoding encoding;
    Compression compression;
} Form;

typedef struct {
    char *name;
    Form form;
} Field;

/* Points of a series that the pipe has sent. A target that has others among them keeps them all. */
typedef struct {
    TimeRange times;
    uint64_t count; /* 0 if a run was interrupted there, so that it is not known */
    double sum;     /* of their values; NaN if it is not known */
    double magnitude;
} Sent;

/* Members that do not go with the kind are zero. A list may be NULL for an empty one. */
typedef struct {
    ChangeKind kind;
    bool drop;
    bool renamed; /* as in Points */
    char *path, *name, *user, *role;

    bool aligned;
    Form form;
    char *alias;
    GStrv tags, attributes; /* key, value, key, value... */
    GStrv removed;          /* the keys of tags and attributes that were sent before and are gone */
    GArray *fields;         /* of Field */
    GArray *sent;           /* of Sent, in time order */

    int64_t ttl_ms;
    uint32_t inherited; /* by how many nodes a filter has narrowed a TTL; a rule that was narrowed less wins */
    bool vacated;       /* a TTL is dropped only because its database is */
    bool grant_option;
    bool confined; /* a membership comes from a pipe that selects or renames paths */
} Change;

/* `path` may be NULL. */
Change *change_new(ChangeKind kind, const char *path);
Change *change_copy(const Change *change);
void change_free(Change *change);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Change, change_free)

/* An empty GPtrArray that owns its Changes. */
GPtrArray *change_list_new(void);

void change_add_field(Change *change, const char *name, Form form);
const Field *change_find_field(const Change *change, const char *name);
void change_add_sent(Change *change, Sent sent);

static inline size_t change_field_count(const Change *change)
{
    return change->fields ? change->fields->len : 0;
}

static inline size_t change_sent_count(const Change *change)
{
    return change->sent ? change->sent->len : 0;
}

/* NULL for a number that is no kind. */
const char *change_kind_name(unsigned kind);
ScopeFlag change_scope(ChangeKind kind);

/* Names the item, as in "series root.a.b". No two items have the same name. */
char *change_describe(const Change *change);

/* Why it makes no sense, or NULL. One that passes is safe to put into statements. */
const char *change_fault(const Change *change);

/* A rule is the path of a TTL or a grant. Its stem is what comes before any final ".**". */
bool rule_is_wide(const char *rule);
char *rule_stem(const char *rule);

/* Whether it applies to everything that `inner`, a rule too, does. */
bool rule_covers(const char *rule, const char *inner);
