/* Reads tags and attributes as SHOW TIMESERIES prints them: {"key":"value",...}, with nothing escaped. */
#pragma once

#include "base/error.h"

/* The likeliest reading, as key, value, key, value...: keys hold no quote, and a value ends wherever a key can follow.
 * NULL if there is none. Sets `doubtful` if a value has a separator in it or a key comes twice. */
GStrv tags_split(const char *shown, bool *doubtful);

/* The reading of a text that has no other, else NULL. */
GStrv tags_sole_reading(const char *shown);

/* Whether a server would print these keys in this order. If not, they are a false reading. */
bool tags_are_in_printed_order(GStrv pairs);

/* Sets `holds` if the series has a tag with just this key and value. */
typedef bool (*TagOracle)(const char *key, const char *value, bool *holds, void *context, GError **error);

/* Finds the reading that the oracle confirms. `exact` is NULL if there is none, or it would take too many questions. */
bool tags_resolve(const char *shown, TagOracle oracle, void *context, GStrv *exact, GError **error);
