/* A pattern that matches nothing is most likely mistyped, and must not pass for a copy that succeeded. */
#pragma once

#include "model/selection.h"
#include "stage/stage.h"

/* As stage_run(), but fails with PIPE_ERROR_NO_INPUT if the input is a whole single pass that has points, and the
 * selection's patterns match none of its series. */
bool stage_run_matching(Stage *stage, const Selection *selection, StreamReader *in, StreamWriter *out, GError **error);
