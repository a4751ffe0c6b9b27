/* Which devices of a table a deletion names. */
#pragma once

#include "model/device.h"

typedef struct Predicate Predicate;

/* NULL if it is malformed. One that is cut short only breaks the cursor. */
Predicate *predicate_read(Cursor *in);
void predicate_free(Predicate *predicate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Predicate, predicate_free)

bool predicate_matches(const Predicate *predicate, const Device *device);

/* Segment 0 is the table, and 1 the first tag. */
typedef struct {
    size_t segment;
    const char *value;
} TagValue;

/* Adds to `values` (of TagValue) some tags of which every matching device has one; false if there are no such. */
bool predicate_required_tags(const Predicate *predicate, GArray *values);
