/* The types that a server's series have now. Altering a type leaves the files as they are. */
#pragma once

#include "iotdb/server.h"
#include "source/source.h"

/* Those of the selected series of the tree model. */
GHashTable *server_types_list(Server *server, const Selection *selection, GError **error);

/* Gives each series of a device list its present type, if that could hold its values unchanged. */
void server_types_apply(GHashTable *types, const GPtrArray *devices);
