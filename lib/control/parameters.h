/* The keys that each part of a pipe takes. */
#pragma once

#include "cli/options.h"
#include "control/definition.h"
#include "control/plugins.h"

typedef enum {
    VALUE_PLAIN, /* whatever its option takes */
    VALUE_SECRET,
    VALUE_FILE,
    VALUE_START,
    VALUE_END,
    VALUE_ZONE,
    VALUE_PATTERNS,
    VALUE_PREFIX,
    VALUE_RENAMES,
    VALUE_NAME_PATTERN,
    VALUE_DATABASE,
    VALUE_SHARD,
    VALUE_SCOPES,
    VALUE_CODECS,
    VALUE_NODES,
    VALUE_SOURCE_URL,
    VALUE_SINK_URL
} ValueKind;

typedef struct {
    Option form;    /* its key, type, choices and bounds */
    unsigned roles; /* those that take it */
    ValueKind kind;
    const char *option;  /* of the part's tool, if that takes the value as it is */
    const char *aliases; /* parted by blanks */
    const char *rival;   /* the key of which this is another form */
} Parameter;

/* Ended by one without a name. */
const Parameter *parameters_of(Part part);

/* `typed` without a prefix such as "sink.". */
const char *key_without_prefix(Part part, const char *typed);

/* By any spelling of its key; or NULL. */
const Parameter *parameter_find(Part part, const char *typed);

/* By the key's first spelling; NULL if it is not given. */
const Pair *definition_pair(const Definition *definition, Part part, const char *key);
const char *definition_value(const Definition *definition, Part part, const char *key);

/* Whether it is given and is this word, in any case. */
bool definition_says(const Definition *definition, Part part, const char *key, const char *word);

typedef struct {
    Role role;
    bool tls;
    char *executable; /* of a custom plugin */
} Binding;

void binding_clear(Binding *binding);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Binding, binding_clear)

/* Finds the part's plugin. */
bool definition_bind(const Definition *definition, Part part, const char *lib_dir, Binding *binding, GError **error);

/* Adds `changes` to a part, in place of the pairs that say the same in any form, or of all if it names another plugin.
 */
bool definition_merge(Definition *definition, Part part, const GPtrArray *changes, GError **error);

/* Checks each pair, and fixes what depends on here and now: relative paths, relative times, the local zone. */
bool definition_settle(Definition *definition, const char *lib_dir, GError **error);
