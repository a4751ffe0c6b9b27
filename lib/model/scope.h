/* What a pipe carries: the scopes of --inclusion and --exclusion. */
#pragma once

#include "base/error.h"

typedef enum {
    SCOPE_INSERT = 1 << 0,
    SCOPE_DELETE = 1 << 1,
    SCOPE_DATABASE = 1 << 2,
    SCOPE_TIMESERIES = 1 << 3,
    SCOPE_TTL = 1 << 4,
    SCOPE_AUTH = 1 << 5,

    SCOPE_DATA = SCOPE_INSERT | SCOPE_DELETE,
    SCOPE_SCHEMA = SCOPE_DATABASE | SCOPE_TIMESERIES | SCOPE_TTL,
    SCOPE_CATALOG = SCOPE_SCHEMA | SCOPE_AUTH,
    SCOPE_ALL = SCOPE_DATA | SCOPE_CATALOG
} ScopeFlag;

typedef unsigned Scopes; /* a set of ScopeFlag bits */

/* Reads two lists of names parted by commas, in any case. A NULL inclusion is data.insert; the exclusion may be NULL or
 * empty. data.delete brings data.insert with it unless that is excluded. Errors are PIPE_ERROR_USAGE: an unknown name,
 * or nothing left. */
bool scopes_parse(const char *inclusion, const char *exclusion, Scopes *scopes, GError **error);

/* Whether the list gives this very name, not just one that covers it. */
bool scopes_list_names(const char *list, ScopeFlag scope);

/* The shortest list that stands for the set. */
char *scopes_text(Scopes scopes);
