/* Turns aligned points into non-aligned ones, and back. */
#pragma once

#include "model/points.h"

/* The same points in the other alignment. It decodes about a page of each column at a time. */
Points *realign(const Points *points, GError **error);
