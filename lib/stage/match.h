/* A pattern that matches nothing is most likely mistyped, and must not pass for a copy that succeeded. */
#pragma once

#include "model/selection.h"
#include "stage/stage.h"

/* Changes since a checkpoint, one shard and a repair each may well hold nothing of a series that exists. */
bool header_is_partial(const Header *header);

/* A stage that watches what goes into another. */
typedef struct {
    Stage stage;
    Stage *inner;
    Selection selection; /* of all shards */
    bool has_points;
    bool settled; /* something has matched, or need not */
} Match;

/* Borrows both. */
Match match_around(Stage *inner, const Selection *selection);

/* Fails with PIPE_ERROR_NO_INPUT if the input was a whole single pass that has points, and the selection's patterns
 * match none of its series. */
bool match_check(const Match *match, const char *input_name, GError **error);

/* As stage_run(), with that check before the last end. */
bool stage_run_matching(Stage *stage, const Selection *selection, StreamReader *in, StreamWriter *out, GError **error);
