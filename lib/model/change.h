/* One item of a server's catalogue as it now is, or the news that it is gone: the body of a change frame that is no
 * delete. tspipe-schema(7) says what a target does with each. */
#pragma once

#include "base/time.h"
#include "model/device.h"
#include "model/relay.h"
#include "model/table_column.h"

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

    CHANGE_TABLE_DATABASE, /* database */
    CHANGE_TABLE,          /* database, table, comment, columns, removed, implied */
    CHANGE_COLUMN,         /* the column `name` of a table; only ever dropped */
    CHANGE_TABLE_TTL,      /* ttl_ms of a table, or without one of a database */
    CHANGE_DEVICE,         /* device, attributes, removed */
    CHANGE_VALUES,         /* of the column `name` for a device, as `sent` or in `attributes`; only ever dropped */
    CHANGE_TABLE_GRANT,    /* as a grant, on a table, on a database, or without either on any */

    CHANGE_RELAY, /* relay, confined: no item, but a request of a server's own pipe */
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
    bool forced;  /* a repair: the target's item counts as made by the pipe */
    char *path, *name, *user, *role;

    bool aligned;
    Form form;
    char *alias;
    GStrv tags, attributes; /* key, value, key, value... */
    GStrv removed;          /* the keys of tags and attributes that were sent before and are gone */
                            /* of a table: the columns whose comment is gone, and "" for its own */
    GArray *fields;         /* of Field */
    GArray *sent;           /* of Sent, in time order */

    int64_t ttl_ms;
    uint32_t inherited; /* by how many nodes a filter has narrowed a TTL; a rule that was narrowed less wins */
    bool vacated;       /* a TTL is dropped only because its database is */
    bool grant_option;
    bool confined; /* a membership comes from a pipe that selects or renames paths */

    char *database, *table; /* with a device, its own */
    Device *device;
    char *comment;
    GArray *columns; /* of TableColumn */
    bool implied;    /* a table is sent, without comments, only because attribute values or a TTL need it */

    Relay *relay;
} Change;

/* `path` may be NULL. */
Change *change_new(ChangeKind kind, const char *path);

/* Fails with PIPE_ERROR_DATA unless it is a request that may travel as it is. */
Change *change_new_relay(int type, GBytes *body, bool confined, GError **error);

Change *change_copy(const Change *change);
void change_free(Change *change);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Change, change_free)

/* An empty GPtrArray that owns its Changes. */
GPtrArray *change_list_new(void);

void change_add_field(Change *change, const char *name, Form form);
const Field *change_find_field(const Change *change, const char *name);
void change_add_sent(Change *change, Sent sent);
void change_add_column(Change *change, TableColumn column);

static inline size_t change_column_count(const Change *change)
{
    return change->columns ? change->columns->len : 0;
}

static inline TableColumn *change_column(const Change *change, size_t index)
{
    return &g_array_index(change->columns, TableColumn, index);
}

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

static inline bool change_is_in_tables(ChangeKind kind)
{
    return kind >= CHANGE_TABLE_DATABASE && kind <= CHANGE_TABLE_GRANT;
}

/* Whether it goes with data.insert: a device's attribute values, or a table that they imply. */
bool change_is_data(const Change *change);

/* For what holds only points: warns of such a change, once for each table, that it is left out for this reason. */
void change_pass_over(const Change *change, const char *reason);

/* The order in which a target takes them: drops first, and each kind after those that it depends on. */
int change_compare(const Change *left, const Change *right);

/* The value of a key among tags or attributes, which may be NULL; or NULL. */
const char *pairs_find(GStrv pairs, const char *key);

/* Names the item, as in "series root.a.b". No two items have the same name. */
char *change_describe(const Change *change);

/* Why it makes no sense, or NULL. One that passes is safe to put into statements. */
const char *change_fault(const Change *change);

/* A rule is the path of a TTL or a grant. Its stem is what comes before any final ".**". */
bool rule_is_wide(const char *rule);
char *rule_stem(const char *rule);

/* Whether it applies to everything that `inner`, a rule too, does. */
bool rule_covers(const char *rule, const char *inner);
