/* Cuts a read into pieces that fit in memory and can be read independently. */
#pragma once

#include "source/source.h"

#define PIECE_POINTS 1000000

/* An estimate, which is 0 for a series that is not wanted. */
uint64_t series_expected_points(const Series *series);
uint64_t device_expected_points(const DeviceSeries *entry);

/* Takes over a device list. */
typedef bool (*PieceFunc)(GPtrArray *piece, void *context, GError **error);

/* Pieces come device by device, and those of one series in time order. */
bool pieces_cut(const GPtrArray *devices, PieceFunc take, void *context, GError **error);
