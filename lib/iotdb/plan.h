/* Plan nodes that make many series or devices in one REQUEST_PLAN_NODE. */
#pragma once

#include "base/bytes.h"
#include "model/change.h"

/* A node is begun in an empty `out`, takes its devices, each at most once, and is ended with their number. */
void plan_begin_series(GByteArray *out);
void plan_begin_activation(GByteArray *out);
void plan_end(size_t devices, GByteArray *out);

/* A series that is there already only gains the alias, tags and attributes, whatever its type. */
void plan_add_series(const char *device, bool aligned, const Change *const *series, size_t count, GByteArray *out);

/* Gives a device the series of the template that is set on it or above it. */
void plan_add_activation(const char *device, GByteArray *out);

/* A whole node, which makes devices of one table. Each has the target's tags, and gets a row of `values` for the
 * attributes in `names`; a NULL value removes one. 2.0.1 does not take it. */
void plan_table_devices(const GPtrArray *devices, const GPtrArray *names, const GPtrArray *values, GByteArray *out);
