/* The three parts of a pipe, each a list of key-value pairs. */
#pragma once

#include "base/error.h"

typedef enum {
    PART_SOURCE,
    PART_PROCESSOR,
    PART_SINK,
    PART_COUNT
} Part;

/* The spec's word for it, and IoTDB's older one. */
const char *part_name(Part part);
const char *part_old_name(Part part);

typedef struct {
    char *key; /* as typed, in lower case */
    char *value;
    char *place; /* where it was typed, for messages; NULL once stored */
} Pair;

/* A GPtrArray of Pair. */
GPtrArray *pairs_new(void);
void pairs_add(GPtrArray *pairs, const char *key, const char *value, const char *place);

/* Puts the pair's place before the message, and is always false. */
bool fail_at_pair(Part part, const Pair *pair, GError **error);

#define MASK "******"

/* Whether the key sounds like that of a secret. Plugins have keys of their own, so no list would do. */
bool pair_is_secret(const Pair *pair);

/* The value, or MASK in place of all that is secret in it. */
char *pair_shown_value(const Pair *pair);

/* {key=value, ...}, as SHOW PIPES has it. */
char *pairs_describe(const GPtrArray *pairs);
