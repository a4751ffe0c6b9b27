/* Joins small frames, since a page for every row of a live source would burden the target for good. */
#pragma once

#include "model/points.h"

/* `pieces` is a GPtrArray that frees its Points, oldest first: all of one aligned device, or of one other series, with
 * one type for each column. Replaces each run of small ones with one, in which the newest value wins. */
bool coalesce(GPtrArray *pieces, GError **error);
