/* A server does not list the tables on which a login has no right. */
#pragma once

#include "iotdb/server.h"
#include "model/selection.h"

/* Fails with PIPE_ERROR_DENIED if a selected table could be hidden from the login. */
bool tables_check_sight(Server *server, const Selection *selection, GError **error);
