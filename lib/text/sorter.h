/* Takes single points in any order, and passes them to a spool as sorted pages whenever it holds many. */
#pragma once

#include "text/spool.h"

typedef struct Sorter Sorter;

/* Borrows the spool, which others may use only after a flush. No page will cross the border of a partition. */
Sorter *sorter_new(Spool *spool, Partitioning partitioning);
void sorter_free(Sorter *sorter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sorter, sorter_free)

/* Each returns a number for sorter_put(). The points of a lane are sorted together, and a later one replaces an earlier
 * one. Those of two lanes are so ordered only if a flush comes between them. */
uint32_t sorter_add_lane(Sorter *sorter, const Device *device, bool aligned);
uint32_t sorter_find_column(Sorter *sorter, const char *name, DataType type);

/* Copies text, and returns the cell that stands for it in the next point. */
Cell sorter_store_text(Sorter *sorter, Bytes text);

bool sorter_put(Sorter *sorter, uint32_t lane, int64_t time, uint32_t column, Cell cell, GError **error);
bool sorter_flush(Sorter *sorter, GError **error);

/* How many points were put. */
uint64_t sorter_count(const Sorter *sorter);
