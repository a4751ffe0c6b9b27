/* Which series and times a user asked for. */
#pragma once

#include "base/time.h"
#include "model/device.h"
#include "model/intervals.h"
#include "model/pattern_index.h"
#include "model/shard.h"

typedef struct {
    char *text;
    GRegex *regex;
} NamePattern;

typedef struct {
    /* Without paths, databases and tables, both models are selected whole. With any, a model that has none is not. */
    GPtrArray *paths, *excluded;   /* of Pattern */
    GPtrArray *databases, *tables; /* of NamePattern */
    Shard shard;                   /* of the devices that the patterns select */
    char *start, *end, *zone;      /* as typed, or NULL */
    Intervals intervals;           /* borrowed; if it has a length, the times are widened to whole intervals */
    bool strict;                   /* false lets whole pages through at the ends of the time range */
    int64_t made_at;               /* Unix microseconds: what relative times count from */

    PatternIndex *path_index, *excluded_index;
} Selection;

/* The lists may be NULL. Errors are PIPE_ERROR_USAGE. */
Selection *selection_new(const char *const *paths, const char *const *excluded, const char *start, const char *end,
                         const char *zone, GError **error);
/* Adds regular expressions for whole names of the table model, in any case. */
bool selection_add_tables(Selection *selection, const char *const *databases, const char *const *tables,
                          GError **error);
void selection_free(Selection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selection, selection_free)

/* The same for all shards together. It borrows the members. */
static inline Selection selection_unsharded(const Selection *selection)
{
    Selection whole = *selection;
    whole.shard = (Shard){ 0 };
    return whole;
}

/* False if it selects both models whole, but for the excluded paths. */
bool selection_has_patterns(const Selection *selection);

/* Whether anything of that model could be selected. */
bool selection_reaches_tree(const Selection *selection);
bool selection_reaches_tables(const Selection *selection);

/* Patterns for statements that match at least the selected series of the tree model; none if there are none. */
GStrv selection_sql_patterns(const Selection *selection);

/* Of the table model. A NULL database is an unknown one, which no pattern matches. */
bool database_is_internal(const char *database);
bool selection_reaches_database(const Selection *selection, const char *database);
bool selection_covers_database(const Selection *selection, const char *database);
bool selection_has_table(const Selection *selection, const char *database, const char *table);

/* Whether any series of the device, or below the tree path, could be selected. Internal paths never are. */
bool selection_reaches_device(const Selection *selection, const Device *device);
bool selection_reaches_below(const Selection *selection, const char *path);

bool selection_has_series(const Selection *selection, const Device *device, const char *measurement);
bool selection_has_path(const Selection *selection, const char *series_path);

/* The selected times; an unknown precision is taken as ms. PIPE_ERROR_USAGE if the start is after the end. */
bool selection_range(const Selection *selection, Precision precision, TimeRange *range, GError **error);

/* Whether selection_range() depends on the precision, as a date does and a plain integer does not. */
bool selection_needs_precision(const Selection *selection);

/* Fails with PIPE_ERROR_NO_INPUT, for a source in which its patterns match nothing. */
bool selection_fail_unmatched(const Selection *selection, const char *source, GError **error);

/* The patterns and the shard as options, in a fixed order; empty if there are none. */
char *selection_describe_paths(const Selection *selection);
