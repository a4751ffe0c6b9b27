/* Room on disk for what does not fit in memory. */
#pragma once

#include "base/error.h"

/* What messages call it. */
#define SCRATCH_NAME "a temporary file (see TMPDIR)"

/* A file without a name in TMPDIR, or else in /var/tmp, since /tmp may be memory. -1 on failure. */
int scratch_open(GError **error);
