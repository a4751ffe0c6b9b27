#include "stage/match.h"

#include "model/reach.h"

bool header_is_partial(const Header *header)
{
    bool partial = header->following || header->run;
    for (size_t i = 0; i < header->steps->len; i++) {
        const char *step = header->steps->pdata[i];
        partial |= strstr(step, " --shard ") || strstr(step, " --repair");
    }
    return partial;
}

static void examine(Match *match, const Frame *frame)
{
    if (frame->kind == FRAME_HEADER) {
        match->settled = header_is_partial(frame->header);
    } else if (frame->kind == FRAME_POINTS) {
        const Points *points = frame->points;
        match->has_points = true;
        for (size_t i = 0; i < points->columns->len; i++)
            match->settled |= selection_has_series(&match->selection, points->device, points_column(points, i)->name);
    } else if (frame->kind == FRAME_CHANGE && frame->change &&
               (frame->change->kind == CHANGE_SERIES || frame->change->kind == CHANGE_TABLE)) {
        g_autoptr(GPtrArray) selected = change_list_new();
        reach_select(&match->selection, frame->change, selected);
        match->settled = selected->len > 0;
    }
}

static bool pass(Stage *self, Frame *frame, StreamWriter *out, GError **error)
{
    Match *match = (Match *)self;
    if (!match->settled)
        examine(match, frame);
    return match->inner->pass(match->inner, frame, out, error);
}

static bool end(Stage *self, StreamWriter *out, GError **error)
{
    Stage *inner = ((Match *)self)->inner;
    return !inner->end || inner->end(inner, out, error);
}

Match match_around(Stage *inner, const Selection *selection)
{
    return (Match){ .stage = { .pass = pass, .end = end },
                    .inner = inner,
                    .selection = selection_unsharded(selection),
                    .settled = !selection_has_patterns(selection) };
}

bool match_check(const Match *match, const char *input_name, GError **error)
{
    return match->settled || !match->has_points || selection_fail_unmatched(&match->selection, input_name, error);
}

bool stage_run_matching(Stage *stage, const Selection *selection, StreamReader *in, StreamWriter *out, GError **error)
{
    Match match = match_around(stage, selection);
    return stage_pass_all(&match.stage, in, out, NULL, error) && match_check(&match, "stdin", error) &&
           stream_write_end(out, error);
}
