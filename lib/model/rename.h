/* Moves series from one path to another, and tables to other names and databases. */
#pragma once

#include "base/error.h"
#include "model/device.h"

/* Renames are a GPtrArray of paths: old, new, old, new... Of those whose old path holds a series, the longest applies,
 * and only that one. So their order does not matter, and two paths can swap. */

/* Reads OLD=NEW texts, a NULL-ended list or NULL. Errors are PIPE_ERROR_USAGE. */
GPtrArray *renames_parse(const char *const *texts, GError **error);

/* The same in two steps: one side, then both. */
char *rename_path_parse(const char *text, size_t length, GError **error);
bool renames_add(GPtrArray *renames, const char *old, const char *new, GError **error);

/* Where the series or device at `path` goes; NULL if it stays. */
char *renames_apply(const GPtrArray *renames, const char *path);

/* The old paths by their new ones, borrowed, for renames_origins(). */
GHashTable *renames_invert(const GPtrArray *renames);

/* Every path that ends up at `path`, itself too if it stays: a list of owned strings. */
GPtrArray *renames_origins(const GPtrArray *renames, GHashTable *inverse, const char *path);

/* As options, in a fixed order; many, by their digest. */
char *renames_describe(const GPtrArray *renames);

/* Renames of the table model are in the same array, under names that no path lies within. Those of databases and those
 * of tables apply independently. An empty OLD database stands for an unknown one. */
bool renames_add_tables(GPtrArray *renames, const char *const *databases, const char *const *tables, GError **error);

/* The new name, borrowed from `renames`; or the argument itself if it stays. `database` may be NULL. */
const char *renames_database(const GPtrArray *renames, const char *database);
const char *renames_table(const GPtrArray *renames, const char *table);

/* Where a device of the table model goes; NULL if it stays. */
Device *renames_table_device(const GPtrArray *renames, const Device *device);

/* As renames_origins(), but borrowed, and with NULL for an unknown database. */
GPtrArray *renames_database_origins(const GPtrArray *renames, const char *database);
GPtrArray *renames_table_origins(const GPtrArray *renames, const char *table);

/* A name of the table model as a user typed it, in lower case as IoTDB keeps it. Errors are PIPE_ERROR_USAGE. */
char *database_name_parse(const char *text, GError **error);

/* Adds the new names, borrowed, to the two lists. */
void renames_list_new_names(const GPtrArray *renames, GPtrArray *databases, GPtrArray *tables);
