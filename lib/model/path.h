/* Paths of IoTDB's tree model, and patterns over them.
 *
 * Paths and measurement names are kept as IoTDB prints them: a node is in backquotes exactly when it must be. */
#pragma once

#include "base/error.h"

/* The length of the node that `path` starts with; a dot or the end follows it. */
size_t path_node_length(const char *path);

/* The nodes, backquotes included. */
GStrv path_split(const char *path);

/* Where the last node starts. */
const char *path_last_node(const char *path);

/* All but the last node; empty if there is only one. */
char *path_parent(const char *path);

/* The length of a pattern's nodes before the first that has a wildcard. */
size_t path_plain_length(const char *pattern);

/* Whether `path` is `prefix` or lies below it. */
bool path_is_within(const char *path, const char *prefix);

/* root.__system, root.__audit and all below them, which belong to the server. */
bool path_is_internal(const char *path);

/* A path as a user typed it, in IoTDB's own spelling; PIPE_ERROR_USAGE if it is none or has wildcards. */
char *path_parse(const char *text, GError **error);

/* One name in UTF-8, with or without backquotes, in IoTDB's own spelling. Dots and stars in it are only characters. */
char *path_spell_node(const char *typed);

/* A stored path or measurement name, quoted so that it stays a name in a statement whatever it holds. */
char *path_to_sql(const char *path);

typedef struct Pattern Pattern;

/* `*` is one node, `**` one or more, and a `*` inside an unquoted node any text. Errors are PIPE_ERROR_USAGE. */
Pattern *pattern_parse(const char *text, GError **error);
void pattern_free(Pattern *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pattern, pattern_free)

/* In IoTDB's own spelling. */
const char *pattern_text(const Pattern *pattern);

/* A pattern for a statement that matches at least the same series. */
char *pattern_to_sql(const Pattern *pattern);

/* Whether it matches the series `measurement` of the device at `path`. */
bool pattern_matches(const Pattern *pattern, const char *path, const char *measurement);

/* Whether it could match any series below `path`. */
bool pattern_reaches_below(const Pattern *pattern, const char *path);
