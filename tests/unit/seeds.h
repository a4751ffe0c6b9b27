/* The inputs that the tests build are also where the fuzz targets start. */
#pragma once

#include "base/bytes.h"

/* Stores the input as $TSPIPE_SEEDS/TARGET/ITS-HASH, if that variable is set. */
void keep_seed(const char *target, Bytes input);
