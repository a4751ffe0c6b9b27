/* The values of parameters. */
#pragma once

#include "control/parameters.h"

/* Checks `*value`, and replaces it with a text that means the same anywhere and at any time. `zone` may be NULL. */
bool value_settle(const Parameter *parameter, char **value, const char *zone, GError **error);

/* The items of a list, without the blanks around them. A `separator` within one of the `quotes` parts nothing. */
GStrv value_split_at(const char *list, char separator, const char *quotes);

/* The items of a list of paths: a comma within backquotes parts nothing. */
GStrv value_split(const char *list);

/* The patterns for all series whose path starts with this text, which is how IoTDB reads the key `pattern`. */
GStrv prefix_patterns(const char *prefix);
