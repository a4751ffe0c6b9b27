/* What the target has of the table model, as one attempt has found it. For this folder alone. */
#pragma once

#include "iotdb/table_inventory.h"
#include "iotdb/table_sql.h"
#include "sink/iotdb/catalog/applier.h"

typedef struct {
    Applier *applier;
    Connection *tables;
    GHashTable *items;  /* from a name to a database or a table, with its TTL */
    GHashTable *listed; /* the databases whose tables are among those */
    GHashTable *views;  /* a set of the names that they would have as tables */
} Shelf;

/* Fills a zeroed one. */
bool shelf_open(Shelf *shelf, Applier *applier, GError **error);
void shelf_clear(Shelf *shelf);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Shelf, shelf_clear)

/* Sets `found` to the table that a change is about, with its columns; to the database if it names no table; or to NULL.
 */
bool shelf_find(Shelf *shelf, const Change *change, Change **found, GError **error);

/* Makes the database unless it is there. */
bool shelf_make_database(Shelf *shelf, const char *database, GError **error);

/* Makes the table, or what it lacks, and sets `found` to it; to NULL after a clash that does not end the run. */
bool shelf_make_table(Shelf *shelf, const Change *table, Change **found, GError **error);

bool shelf_run(const Shelf *shelf, const GString *sql, GError **error);

/* The changes at the start of `run` that are about one table, and `most` devices at most. */
Run run_in_table(Run run, size_t most);

/* Appends " WHERE " and a condition that just these devices of one table meet. */
void statement_append_devices(GString *sql, const GPtrArray *devices);

/* In any field of the table, or in just `column`. */
bool shelf_holds_points(const Shelf *shelf, const Change *table, const char *column, bool *holds, GError **error);

typedef struct {
    TimeRange times; /* of the rows, whichever fields they have */
    bool has_values;
    struct {
        uint64_t count;
        double sum;
    } columns[]; /* as in the table */
} RowTotals;

/* From the keys of those devices that have rows to their RowTotals. */
GHashTable *shelf_totals(const Shelf *shelf, const Change *table, const GPtrArray *devices, GError **error);
