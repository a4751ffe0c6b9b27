/* Reads tags and attributes as SHOW TIMESERIES prints them: {"key":"value",...}, with nothing escaped. */
#pragma once

#include "base/error.h"

/* The likeliest reading, as key, value, key, value...: keys hold no quote, and a value ends wherever a key can follow.
 * NULL if there is none. Sets `doubtful` if a value has a separator in it, so that the next may be a part of it too. */
GStrv tags_split(const char *shown, bool *doubtful);

/* Sets `holds` if the series has a tag with just this key and value. */
typedef bool (*TagOracle)(const char *key, const char *value, bool *holds, void *context, GError **error);

/* Lengthens each value of a reading until the oracle confirms it. `exact` is NULL if it never does. */
bool tags_resolve(GStrv likeliest, TagOracle oracle, void *context, GStrv *exact, GError **error);
