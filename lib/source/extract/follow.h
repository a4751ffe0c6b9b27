/* Runs that go on until they are stopped or fail for good. */
#pragma once

#include "source/extract/tracker.h"

/* Polls a server for new rows, and sweeps it for other changes. `files`, unless NULL, are the same server's, and give
 * the history faster. */
bool follow_server(Tracker *tracker, Source *server, Source *files, GError **error);

/* Sweeps again and again. */
bool follow_files(Tracker *tracker, Source *files, GError **error);

/* The same where no points are carried. */
bool follow_catalog(Tracker *tracker, GError **error);
