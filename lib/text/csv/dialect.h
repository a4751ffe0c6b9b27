/* Where the header of a CSV file is, and how its cells are parted and quoted. */
#pragma once

#include "text/csv/file.h"

/* Sets `header` and `dialect` of an open file. */
bool csv_find_dialect(CsvFile *file, const CsvOptions *options, GError **error);
