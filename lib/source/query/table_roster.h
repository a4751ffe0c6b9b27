/* The selected tables that a server has. Each FIELD column of each device is a series. */
#pragma once

#include "iotdb/table_query.h"
#include "source/query/roster.h"

typedef struct TableRoster TableRoster;

/* It adds its devices to the list of `roster`, and numbers its series along with those. A follower goes on without a
 * table that it may not read. */
TableRoster *table_roster_new(Roster *roster, bool following);
void table_roster_free(TableRoster *tables);

/* As roster_refresh() and roster_find_newest(). Both find new tables, columns and devices. */
bool table_roster_refresh(TableRoster *tables, Server *server, GError **error);
bool table_roster_find_newest(TableRoster *tables, Server *server, NewestVisit visit, void *context, GError **error);

/* The table of a device as last seen, with its TTL; or NULL. `devices` may be NULL, or is set to how many it has. */
const Change *table_roster_table(const TableRoster *tables, const Device *device, size_t *devices);
