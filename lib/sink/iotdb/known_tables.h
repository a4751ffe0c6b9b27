/* The target's tables, as far as one thread knows. */
#pragma once

#include "sink/iotdb/adapt.h"

KnownTables *known_tables_new(Server *server);
void known_tables_free(KnownTables *tables);
void known_tables_forget(KnownTables *tables);

/* As adapt_points() for a table's device, whose tags it puts in the target's order. With `makes`, it first makes the
 * database, the table and the columns that are missing. Sets `ttl_ms` to the table's TTL. */
Points *known_tables_fit(KnownTables *tables, const Points *points, Adaptation adaptation, bool makes, int64_t *ttl_ms,
                         GError **error);

/* Gives a deletion the names, and the order of tags, that its points would have. In a view it gets no times. */
bool known_tables_place(KnownTables *tables, Deletion *deletion, GError **error);
