/* An item of the catalogue as named values, in which two can be compared and shown. */
#pragma once

#include "diff/side.h"
#include "model/change.h"

/* What a target does when it is sent another value. It can always be given one that it lacks. */
typedef enum {
    ASPECT_FREE,     /* takes it, and can also lose it */
    ASPECT_LASTING,  /* takes it */
    ASPECT_FIXED,    /* keeps its own */
    ASPECT_CLASHING, /* refuses the whole item */
} AspectNature;

typedef struct {
    const char *what; /* "type", "tag", "column"... */
    char *key;        /* which tag or column; or NULL */
    AspectNature nature;
    char *values[SIDES]; /* NULL where a side has none */
} Aspect;

/* A GArray of the Aspects in which two items of one name differ. */
GArray *aspects_compare(const Change *source, const Change *target);
