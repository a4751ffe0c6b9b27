/* The `.resource` file that a server puts beside a TsFile when it seals it. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

/* Tells whether the TsFile holds only what pipes wrote. */
bool resource_parse(Bytes contents, bool *from_pipe, GError **error);
