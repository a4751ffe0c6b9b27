/* The keys of a pipe whose source is csv:. */
#pragma once

#include "control/definition.h"
#include "control/invocation.h"

/* Gives pipe-extract the option NAME for each key csv.NAME. Those keys are refused with any other source. */
bool plan_add_csv_options(const Definition *definition, Invocation *stage, GError **error);
