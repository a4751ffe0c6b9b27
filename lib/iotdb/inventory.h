/* A server's catalogue as Changes, but for its series. Each listing adds to `items` what the login is shown. */
#pragma once

#include "iotdb/server.h"
#include "model/change.h"

/* Text for a statement, in which it stays a name, a string or a path whatever it holds. */
char *sql_name(const char *name);
char *sql_string(const char *text);
char *sql_rule(const char *rule);

/* Adds the names of those whose partitions are not `usual_ms` long to `unusual`, if that is not NULL. */
bool inventory_databases(Connection *connection, GPtrArray *items, int64_t usual_ms, GPtrArray *unusual,
                         GError **error);

/* With the rule on root.**, which is always there and is shown only to a login that is shown them all. */
bool inventory_ttls(Connection *connection, GPtrArray *items, GError **error);

/* Templates, without their alignment, and where they are set. */
bool inventory_templates(Connection *connection, GPtrArray *items, GError **error);

/* A template's alignment shows only on a device that uses it. `below` is a path, or NULL for anywhere. */
bool inventory_template_use(Connection *connection, const char *name, const char *below, bool *used, bool *aligned,
                            GError **error);

/* Users and roles, without the administrator. It sets `administrator` to that user's name, if it is not NULL. */
bool inventory_principals(Connection *connection, GPtrArray *items, char **administrator, GError **error);

/* Of a user or of a role, and the other is NULL: its own grants, and who has which role. */
bool inventory_grants(Connection *connection, const char *user, const char *role, GPtrArray *items, GError **error);
bool inventory_members(Connection *connection, const char *user, const char *role, GPtrArray *items, GError **error);

/* What the login is shown. The server leaves the rest out of its results without a word. */
typedef struct {
    GPtrArray *schema, *data; /* the rules under which it may read each */
    bool templates, principals;
} Sight;

bool sight_learn(Connection *connection, Sight *sight, GError **error); /* fills a zeroed one */
void sight_clear(Sight *sight);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sight, sight_clear)

/* Whether it may read the schema of a series, or of all that a rule covers. */
bool sight_has(const Sight *sight, const char *rule);
bool sight_has_below(const Sight *sight, const char *path);
