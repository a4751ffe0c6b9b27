#pragma once

#include "source/source.h"
#include "stream/frame.h"

/* The header of a stream of its points, with no steps yet. */
Header *source_header_new(const Source *source);
