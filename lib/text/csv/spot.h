/* A cell that is kept for a message. */
#pragma once

#include "text/csv/records.h"

typedef struct {
    const char *file, *heading; /* borrowed */
    uint64_t line;              /* 0 while there is none */
    size_t column;              /* from 0 */
    Bytes text;
} Spot;

/* Keeps a copy of `spot` in `kept`, unless that has one. */
void spot_keep(Spot *kept, const Spot *spot);
void spot_clear(Spot *kept);

/* Fails with PIPE_ERROR_DATA and "FILE: line 7, column 3 (flow): 'TEXT' ...". */
#define fail_at(spot, error, ...) (spot_set_error(spot, error, __VA_ARGS__), false)
void spot_set_error(const Spot *spot, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
