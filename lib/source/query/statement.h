/* Asks about many series in few statements. */
#pragma once

#include "iotdb/query.h"
#include "source/source.h"

/* The server reserves memory for each series of a query, and refuses a query of many more. */
#define STATEMENT_SERIES 100

/* One series of a statement. */
typedef struct {
    const DeviceSeries *entry;
    Series *series;
    TimeRange range;
    /* A statement keeps to one slot. The series of an aligned device have a slot each, unless they cannot come out
     * stale (iotdb/overlap.h). */
    size_t slot;
    void *data; /* the caller's */
} Term;

/* What the statements of one source have in common. */
typedef struct {
    Server *server;
    bool alignment_unknown; /* so any device may be aligned */
    bool rough;             /* as SourceOptions.one_pass */
} Asker;

Term term_new(const Asker *asker, const DeviceSeries *entry, size_t index, TimeRange range);

/* Orders a GArray of Term so that those that can share a statement are neighbours. */
void terms_sort(GArray *terms);

/* The result's column for FUNCTION(series), or for the series itself if `function` is NULL; -1 if the server left it
 * out. `*hint` starts at 0 and makes a search in the statement's order cheap. */
int statement_find_column(const Query *query, const char *function, const Term *term, size_t *hint);

/* Fills in the summary of each series of a device list, where it is wanted. */
bool summarize_series(const Asker *asker, const GPtrArray *devices, GError **error);

/* As SourceOps.read; adds the points that it delivers to `counter`. */
bool read_series(const Asker *asker, const GPtrArray *devices, Receiver *receiver, uint64_t *counter, GError **error);

/* The same for one piece (source/query/pieces.h). */
bool read_piece(const Asker *asker, const GPtrArray *piece, Receiver *receiver, uint64_t *counter, GError **error);
