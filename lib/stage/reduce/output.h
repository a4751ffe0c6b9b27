/* What a sampler or an aggregate writes. */
#pragma once

#include "stage/reduce/track.h"
#include "stream/writer.h"

/* Writes the output of the tracks and takes it from them. Neighbours of one device share a frame. */
bool tracks_write(Track *const *tracks, size_t count, Precision precision, StreamWriter *out, GError **error);

/* Writes a delete in a series as one in each series that is made of it. */
bool recipe_write_deletion(const Recipe *recipe, const Deletion *deletion, StreamWriter *out, GError **error);

/* Writes what an item of the catalogue is for the aggregates. */
bool aggregates_write_change(const Recipe *recipe, const Change *change, StreamWriter *out, GError **error);
