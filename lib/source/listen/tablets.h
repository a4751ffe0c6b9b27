/* The rows in a pipe's tablet requests. */
#pragma once

#include "base/error.h"
#include "model/rows.h"

/* A GPtrArray of Rows, one for each device of each tablet, in the order in which they apply. `batch` and `named` say
 * whether the request holds several tablets, and whether a database follows each. */
GPtrArray *tablets_read(Bytes body, bool batch, bool named, GError **error);
