/* One look at a server's catalogue, and what it finds to be new or changed. For this folder alone. */
#pragma once

#include "iotdb/inventory.h"
#include "model/selection.h"
#include "source/schema/record.h"

typedef struct {
    Change *change;
    uint64_t stamp;
} Fresh;

typedef struct {
    /* What is asked. */
    const Selection *selection;
    Scopes scopes;
    const ServerFacts *facts;
    GHashTable *known;           /* as record_known(); each that is found gets `number` as its `seen` */
    GHashTable *told;            /* the warnings that this run has given */
    const char *const *patterns; /* of the series to list, for statements; NULL for none */
    bool devices;                /* whether to list those of the table model */
    const char *side;            /* "source" or "target" if the look is for a comparison; else NULL */
    unsigned number;

    /* What is found. */
    Connection *connection;
    Sight sight;
    GArray *fresh;        /* of Fresh */
    GPtrArray *databases; /* all that the login is shown, selected or not */
    GPtrArray *mounts;    /* the selected ones, changed or not */

    GHashTable *tables;      /* from the name of each selected table to it, in scope or not */
    GHashTable *denied;      /* a set of the names of those whose devices the login may not list */
    GPtrArray *table_rights; /* the login's, if any schema is in scope or it is for a comparison */
} Look;

/* Makes ready for an attempt, dropping what an earlier one found. */
void look_begin(Look *look, Connection *connection);
void look_clear(Look *look);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Look, look_clear)

/* Learns the sight, and fails with PIPE_ERROR_DENIED if that is too short for a scope. */
bool look_at_rights(Look *look, GError **error);
bool look_at_series(Look *look, GError **error);
bool look_at_the_rest(Look *look, GError **error);
bool look_at_devices(Look *look, GError **error); /* after the rest */

/* A part of the rest: adds the table model's databases, tables and TTLs to `items`. */
bool look_at_tables(Look *look, GPtrArray *items, GError **error);

/* Whether the look would have found an item, had it been there and in scope. `sight` and `table_rights` are the look's
 * own, or later ones. */
bool look_would_find(const Look *look, const Sight *sight, const GPtrArray *table_rights, const Change *item);

int64_t look_usual_partition_ms(const Look *look);
uint64_t look_stamp(const Change *item);

/* Notes that the item is there. False if the target has it as it is. */
bool look_finds_fresh(Look *look, const char *name, uint64_t stamp);

/* Takes the change over. */
void look_add_fresh(Look *look, Change *change, uint64_t stamp);

/* Warns, once in a run. */
void look_tell(const Look *look, const char *format, ...) G_GNUC_PRINTF(2, 3);
