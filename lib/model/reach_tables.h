/* reach_select() and reach_rename() for the table model. For reach.c alone. */
#pragma once

#include "model/reach.h"

bool reach_select_in_tables(const Selection *selection, const Change *change, GPtrArray *parts);
bool reach_rename_in_tables(const GPtrArray *renames, const Change *change, GPtrArray *parts);
