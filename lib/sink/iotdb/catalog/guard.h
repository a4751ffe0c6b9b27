/* Whom no pipe may alter at a target: the administrator, the login, and the roles that the login has its rights from.
 */
#pragma once

#include "iotdb/server.h"

typedef struct {
    GPtrArray *users, *roles; /* names */
} Guard;

/* Fills a zeroed one. It fails with PIPE_ERROR_DENIED unless the login may manage users and roles. */
bool guard_learn(Connection *connection, Guard *guard, GError **error);
void guard_clear(Guard *guard);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Guard, guard_clear)

/* Whether a statement would alter one of them. It is about `user`, or about `role` if that is NULL. */
bool guard_protects(const Guard *guard, const char *user, const char *role);

/* What to tell the user then, after the item's name. */
#define GUARD_REFUSAL "is left as it is here: the administrator and the pipe's own login are never altered"
