/* Summaries and points of the table model, by query. */
#pragma once

#include "source/query/table_roster.h"

/* Device lists that borrow the entries of another, by model. */
typedef struct {
    GPtrArray *tree;
    GPtrArray *tables; /* such a list for each table */
} Models;

Models models_split(const GPtrArray *devices);
void models_clear(Models *models);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Models, models_clear)

/* Some devices of one table. */
typedef struct {
    Server *server;
    const Change *table; /* NULL if there is none */
    size_t population;   /* how many devices it has in all; 0 if that is unknown */
    const GPtrArray *devices;
} TableShare;

/* As summarize_series() and read_series(). */
bool summarize_table(const TableShare *share, GError **error);
bool read_table(const TableShare *share, Receiver *receiver, uint64_t *counter, GError **error);

/* Whether so many devices are better had by asking for the whole table. */
static inline bool share_is_most(const TableShare *share, size_t devices)
{
    return share->population > 0 && 3 * devices >= 2 * share->population;
}
